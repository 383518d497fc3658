package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// Peer is the process that made a request, followed by its ancestors.
type Peer = core.Ancestry

// Server answers requests.
type Server struct {
	// Before, if set, is called ahead of each request, and may hold it up.
	Before func(method string)
	// Identify says who a peer is. Without it, nobody is a person.
	Identify func(Peer) core.Actor
	handlers map[string]handler
}

type handler struct {
	access Access
	answer func(*exchange) error
}

// Methods lists what the server answers, with who may call each.
func (s *Server) Methods() map[string]Access {
	methods := map[string]Access{}
	for name, h := range s.handlers {
		methods[name] = h.access
	}
	return methods
}

// admit is the one gate that every request passes.
func (s *Server) admit(x *exchange, access Access) error {
	if access != PersonsOnly {
		return nil
	}
	var actor core.Actor
	if s.Identify != nil {
		actor = s.Identify(x.peer)
	}
	return actor.PersonsOnly("do that")
}

// exchange is one request in progress.
type exchange struct {
	ctx  context.Context //nolint:containedctx // it is the request's own
	conn net.Conn
	peer Peer
	request
}

// writeTime is how long a client may leave a reply unread before it is dropped.
const writeTime = 30 * time.Second

func reply[R any](x *exchange, r response[R]) error {
	r.Version = Version
	r.ID = x.ID
	return errors.Join(x.conn.SetWriteDeadline(time.Now().Add(writeTime)), codec.WriteLine(x.conn, r), x.conn.SetWriteDeadline(time.Time{}))
}

// Handle serves a method that has one result.
func (m Method[P, R]) Handle(s *Server, handle func(context.Context, Peer, P) (R, error)) {
	m.HandleStream(s, func(ctx context.Context, peer Peer, params P, emit func(R) error) error {
		result, err := handle(ctx, peer, params)
		if err != nil {
			return err
		}
		return emit(result)
	})
}

// HandleStream serves a method that has many. Its context ends when the client goes away.
func (m Method[P, R]) HandleStream(s *Server, handle func(context.Context, Peer, P, func(R) error) error) {
	if s.handlers == nil {
		s.handlers = map[string]handler{}
	}
	answer := func(x *exchange) error {
		var params P
		if len(x.Params) > 0 {
			if err := decodeStrictly(x.Params, &params); err != nil {
				return Fail(BadRequest, "bad params for "+m.Name+": "+err.Error())
			}
		}
		return handle(x.ctx, x.peer, params, func(r R) error { return reply(x, response[R]{Result: &r}) })
	}
	s.handlers[m.Name] = handler{m.Access, answer}
}

// decodeStrictly refuses unknown fields, so that a misspelt option is not silently ignored.
func decodeStrictly[T any](data []byte, into *T) error {
	err := codec.Unmarshal(data, into, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.Err
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := wrong.JSONPointer.LastToken()
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown field %q", field)
	}
	return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(field, "it"), kindNames[wrong.JSONKind])
}

var kindNames = map[jsontext.Kind]string{'"': "string", '0': "number", 't': "bool", 'f': "bool", 'n': "null", '{': "object", '[': "array"}

// Listen opens a socket that only its owner can reach. The caller must hold the guard's lock.
func Listen(ctx context.Context, s Socket) (net.Listener, error) {
	path := string(s)
	if err := home.Private(filepath.Dir(path)); err != nil {
		return nil, err
	}
	_ = os.Remove(path)
	listener, err := (&net.ListenConfig{}).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(path, 0o600)
}

// Serve answers requests until the listener is closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			continue
		}
		go s.accept(ctx, conn)
	}
}

func (s *Server) accept(ctx context.Context, conn net.Conn) {
	pid, err := peerOf(conn)
	if err != nil {
		_ = conn.Close()
		return
	}
	// The ancestry is taken at once, while the peer's parents are still its parents.
	s.converse(ctx, conn, proc.Ancestry(pid))
}

// Connect returns a connection to the server within this process, for a peer.
func (s *Server) Connect(ctx context.Context, peer Peer) net.Conn {
	ours, theirs := net.Pipe()
	go s.converse(ctx, ours, peer)
	return theirs
}

func (s *Server) converse(ctx context.Context, conn net.Conn, peer Peer) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan []byte)
	go read(ctx, cancel, conn, lines)
	for line := range lines {
		x := &exchange{ctx: ctx, conn: conn, peer: peer}
		if err := s.answer(x, line); err != nil && reply(x, response[None]{Error: classify(err)}) != nil {
			return
		}
	}
}

// read passes on request lines, with nil for one that is too long, and then waits for the client
// to go. A shell client closes only its writing end, which an empty write tells from a real close.
func read(ctx context.Context, gone context.CancelFunc, conn net.Conn, lines chan<- []byte) {
	defer gone()
	pass := func(line []byte) {
		select {
		case lines <- line:
		case <-ctx.Done():
		}
	}
	scanner := bufio.NewScanner(conn)
	scanner.Buffer(nil, MaxRequest)
	for ctx.Err() == nil && scanner.Scan() {
		if line := bytes.TrimSpace(scanner.Bytes()); len(line) > 0 {
			pass(bytes.Clone(line))
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		pass(nil)
	}
	close(lines)
	for ctx.Err() == nil {
		if _, err := conn.Write(nil); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (s *Server) answer(x *exchange, line []byte) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a request failed", "method", x.Method, "fault", fault, "stack", string(debug.Stack()))
			err = errors.New("the guard failed on this request; its log has the details")
		}
	}()
	if line == nil {
		return Fail(BadRequest, fmt.Sprintf("the request is longer than the limit of %d MB", MaxRequest>>20))
	}
	if err := decodeStrictly(line, &x.request); err != nil {
		return Fail(BadRequest, "the line is not a request: "+err.Error())
	}
	if x.Version != 0 && x.Version != Version {
		return Fail(BadRequest, fmt.Sprintf("this guard speaks version %d, not %d", Version, x.Version))
	}
	if x.Method == Ping.Name {
		return reply(x, response[None]{})
	}
	h, ok := s.handlers[x.Method]
	if !ok {
		return Fail(BadRequest, fmt.Sprintf("there is no method %q", core.Excerpt(x.Method, 40)))
	}
	if err := s.admit(x, h.access); err != nil {
		return err
	}
	if s.Before != nil {
		s.Before(x.Method)
	}
	return h.answer(x)
}
