package api

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net"
	"os"
	"reflect"
	"syscall"
	"time"

	"waterbear/core/codec"
	"waterbear/core/machine/proc"
)

type request struct {
	Version int            `json:"v,omitzero"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params,omitzero"`
}

type response[R any] struct {
	Version int            `json:"v"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  *R             `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
}

var (
	// ErrNoGuard means that nothing answered, so nothing was done.
	ErrNoGuard = errors.New("the guard is not running. Start it with: waterbear guard start")
	// ErrGuardHung means that a guard took the request, and shows no sign of life.
	ErrGuardHung = errors.New("the guard does not answer. It is replaced within half a minute, or now with: waterbear guard start")
	// ErrGuardLost means that the guard ended during a request.
	ErrGuardLost = errors.New("the guard went away before it answered. Look with `waterbear list`, and run this again if need be")
)

// Dialer opens a connection to whatever answers a method: a guard's socket, or a whole machine.
type Dialer interface {
	Dial(ctx context.Context, method string) (net.Conn, error)
}

// Socket is the path of a guard's socket.
type Socket string

// Dial implements Dialer.
func (s Socket) Dial(ctx context.Context, _ string) (net.Conn, error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", string(s))
	if errors.Is(err, syscall.EAGAIN) { // nothing has accepted a connection for a long time
		return nil, ErrGuardHung
	} else if err != nil {
		return nil, ErrNoGuard
	}
	if _, err := peerOf(conn); err != nil { // requests carry secrets, and /tmp is everybody's
		return nil, errors.Join(fmt.Errorf("%s: %w", s, err), conn.Close())
	}
	return conn, nil
}

// Call makes a request and returns its result.
func (m Method[P, R]) Call(ctx context.Context, d Dialer, params P) (result R, err error) {
	err = m.Stream(ctx, d, params, func(r R) bool {
		result = r
		return false
	})
	return result, err
}

// pulse is the time between checks that the other end of a long request is alive.
const pulse = 10 * time.Second

// untilPulse has all streams beat at the same moment, since waking costs more than asking.
func untilPulse() time.Duration { return time.Until(time.Now().Truncate(pulse).Add(pulse)) }

// Stream makes a request and passes on its results until each returns false.
func (m Method[P, R]) Stream(ctx context.Context, d Dialer, params P, each func(R) bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if m.Limit > 0 {
		defer time.AfterFunc(m.Limit, func() { cancel(ErrGuardHung) }).Stop()
	} else if !m.Unwatched {
		go watchPulse(ctx, route{d, m.Name}, cancel)
	}
	conn, err := d.Dial(ctx, m.Name)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return m.exchange(ctx, conn, params, each)
}

// route dials whatever answers one method, for any other.
type route struct {
	Dialer
	method string
}

func (r route) Dial(ctx context.Context, _ string) (net.Conn, error) {
	return r.Dialer.Dial(ctx, r.method)
}

// watchPulse asks for signs of life over a connection of its own, which costs far less than one for each.
func watchPulse(ctx context.Context, d Dialer, hung context.CancelCauseFunc) {
	const first = 500 * time.Millisecond // by when most requests are over
	wait := first
	beat := func() bool {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(cmp.Or(wait, untilPulse())):
			wait = 0
			return true
		}
	}
	for beat() {
		late := time.AfterFunc(quick, func() { hung(ErrGuardHung) })
		conn, err := d.Dial(ctx, Ping.Name)
		if errors.Is(err, ErrGuardHung) {
			hung(err)
		}
		if err == nil {
			keepAsking(ctx, conn, late, beat)
		}
		late.Stop()
	}
}

// keepAsking pings until the connection ends. late runs while an answer is awaited.
func keepAsking(ctx context.Context, conn net.Conn, late *time.Timer, beat func() bool) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		// Any answer will do, even that of a guard that does not know the method.
		err := Ping.exchange(ctx, conn, None{}, func(None) bool { return false })
		late.Stop()
		if errors.Is(err, ErrGuardLost) || !beat() {
			return
		}
		late.Reset(quick)
	}
}

func (m Method[P, R]) exchange(ctx context.Context, conn net.Conn, params P, each func(R) bool) error {
	encoded, err := codec.Marshal(params)
	if err != nil {
		return err
	}
	// If the guard refuses the line before it has all been written, the reason is still there to read.
	_ = codec.WriteLine(conn, request{Version: Version, Method: m.Name, Params: encoded})
	for lines := codec.NewDecoder(conn); ; {
		r := response[R]{Result: new(R)}
		err := json.UnmarshalDecode(lines, &r)
		if _, foreign := conn.(Foreign); foreign {
			scrub(reflect.ValueOf(&r))
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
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
