package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"

	"waterbear/core/machine/proc"
)

type request struct {
	Version int             `json:"v,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params,omitempty"`
}

type response[R any] struct {
	Version int             `json:"v"`
	ID      json.RawMessage `json:"id,omitempty"`
	Result  *R              `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

var (
	// ErrNoGuard means that nothing answered, so nothing was done.
	ErrNoGuard = errors.New("the guard is not running. Start it with: waterbear guard start")
	// ErrGuardLost means that the guard ended during a request.
	ErrGuardLost = errors.New("the guard went away before it answered. Look with `waterbear list`, and run this again if need be")
)

// Socket is the path of a guard's socket.
type Socket string

// Call makes a request and returns its result.
func (m Method[P, R]) Call(ctx context.Context, s Socket, params P) (result R, err error) {
	err = m.Stream(ctx, s, params, func(r R) bool { result = r; return false })
	return result, err
}

// Stream makes a request and passes on its results until each returns false.
func (m Method[P, R]) Stream(ctx context.Context, s Socket, params P, each func(R) bool) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", string(s))
	if err != nil {
		return ErrNoGuard
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := peerOf(conn); err != nil { // requests carry secrets, and /tmp is everybody's
		return fmt.Errorf("%s: %w", s, err)
	}
	// If the guard refuses the line before it has all been written, the reason is still there to read.
	_ = json.NewEncoder(conn).Encode(request{Version: Version, Method: m.Name, Params: encoded})
	for lines := json.NewDecoder(conn); ; {
		r := response[R]{Result: new(R)}
		switch err := lines.Decode(&r); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return ErrGuardLost
		case r.Error != nil:
			return r.Error
		case r.Result == nil:
			r.Result = new(R)
		}
		if !each(*r.Result) {
			return nil
		}
	}
}

// peerOf returns the process at the other end, which must be this user's.
func peerOf(conn net.Conn) (pid int, err error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	if failed := raw.Control(func(fd uintptr) { pid, uid, err = proc.Peer(int(fd)) }); failed != nil {
		return 0, failed
	}
	if err == nil && uid != os.Getuid() {
		err = errors.New("the other end belongs to another user")
	}
	return pid, err
}
