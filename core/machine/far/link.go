// Package far carries the API to other machines, over the user's own ssh.
package far

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
)

// Link is one ssh to one host, which carries any number of requests at once. It implements api.Link.
type Link struct {
	ssh
	// Start returns the process whose input and output are the far program's.
	Start func() *exec.Cmd

	dialing sync.Mutex
	mu      sync.Mutex
	session *yamux.Session
	hello   api.Hello
	// ended waits for the process of the last session, and says why that ended.
	ended func() error
	// followed is set once Follow decides when to dial, and down is then its last failure.
	followed atomic.Bool
	down     error
	// tried is closed after Follow's first dial.
	tried chan struct{}
}

const (
	// helloTime bounds a dial that no person is answering.
	helloTime = 12 * time.Second
	// A link is silent once a ping has gone unanswered for silence. One that is not followed is pinged every beat.
	beat    = 4 * time.Second
	silence = 8 * time.Second
	// greeting opens the far program's first line. What a login script prints before it is passed over.
	greeting = "waterbear-host "
)

func muxConfig() *yamux.Config {
	c := yamux.DefaultConfig()
	c.KeepAliveInterval = beat
	c.ConnectionWriteTimeout = silence
	c.MaxStreamWindowSize = 1 << 20
	c.LogOutput = io.Discard
	return c
}

// Host implements api.Link.
func (l *Link) Host() string { return l.host }

func (l *Link) live() (*yamux.Session, api.Hello) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil || l.session.IsClosed() {
		return nil, l.hello
	}
	return l.session, l.hello
}

// Connect implements api.Link.
func (l *Link) Connect(ctx context.Context) (api.Hello, error) {
	if !l.followed.Load() {
		return l.connect(ctx)
	}
	select {
	case <-l.tried:
	case <-ctx.Done():
		return api.Hello{}, ctx.Err()
	}
	session, hello := l.live()
	if session != nil {
		return hello, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return hello, cmp.Or(l.down, errors.New("its link has just broken"))
}

// pipes joins a process's output and input.
type pipes struct {
	io.Reader
	io.Writer
	close func() error
}

func (p pipes) Close() error { return p.close() }

// lastWords keeps the end of what ssh prints.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	const most = 4096
	w.text = append(w.text, p...)
	w.text = w.text[max(len(w.text)-most, 0):]
	return len(p), nil
}

func (l *Link) connect(ctx context.Context) (api.Hello, error) {
	l.dialing.Lock()
	defer l.dialing.Unlock()
	if session, hello := l.live(); session != nil {
		return hello, nil
	}
	p, ended, err := l.spawn()
	if err != nil {
		return api.Hello{}, core.LinkFault{Said: err.Error(), Advice: "Install ssh on this machine."}
	}
	if !l.Interactive {
		var stop func()
		ctx, stop = context.WithTimeout(ctx, helloTime)
		defer stop()
	}
	keep := context.AfterFunc(ctx, func() { _ = p.Close() })
	lines := bufio.NewReader(p.Reader)
	p.Reader = lines
	hello, err := readHello(lines)
	timely := keep()
	l.shunMaster = !timely
	switch {
	case err != nil || !timely:
		return hello, ended()
	case hello.Protocol != api.Version:
		_ = ended()
		return hello, core.LinkFault{Said: "Its waterbear speaks another protocol.", Advice: l.upgrade(hello)}
	}
	config := muxConfig()
	config.EnableKeepAlive = !l.followed.Load() // Follow's stream has a pulse, and pings when that stops
	session, err := yamux.Client(p, config)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session = session
	l.hello = hello
	l.ended = ended
	return hello, err
}

// spawn starts ssh. ended stops it if need be, and gives its reason.
func (l *Link) spawn() (p pipes, ended func() error, err error) {
	cmd := l.Start()
	var said lastWords
	cmd.Stderr = &said
	cmd.WaitDelay = time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return p, nil, err
	}
	if err := cmd.Start(); err != nil {
		return p, nil, err
	}
	p = pipes{out, in, func() error {
		time.AfterFunc(200*time.Millisecond, func() { _ = cmd.Process.Kill() }) // one that is leaving has time to say why
		return errors.Join(in.Close(), out.Close())
	}}
	return p, sync.OnceValue(func() error {
		_ = p.Close()
		_ = cmd.Wait() // its status is read below
		status := cmd.ProcessState.ExitCode()
		if len(bytes.TrimSpace(said.text)) == 0 {
			return core.FaultOf(l.host, "it does not answer", status)
		}
		return core.FaultOf(l.host, string(said.text), status)
	}), nil
}

func readHello(lines *bufio.Reader) (hello api.Hello, err error) {
	for {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return hello, err
		}
		if _, text, found := bytes.Cut(line, []byte(greeting)); found {
			err := codec.Unmarshal(text, &hello)
			return api.Hello{Protocol: hello.Protocol, Version: core.Line(hello.Version), Machine: core.Line(hello.Machine), Name: core.Line(hello.Name), Home: core.Line(hello.Home)}, err
		}
	}
}

// stream can be closed under a read, which a bare one would go on with.
type stream struct{ *yamux.Stream }

func (s stream) Close() error { return errors.Join(s.SetDeadline(time.Now()), s.Stream.Close()) }

// Dial implements api.Dialer. It never dials the host anew, so that no request can be made twice.
func (l *Link) Dial(_ context.Context, method string) (net.Conn, error) {
	session, _ := l.live()
	if session == nil {
		return nil, api.ErrGuardLost
	}
	s, err := session.OpenStream()
	if err == nil {
		_, err = io.WriteString(s, method+"\n")
	}
	if err != nil {
		return nil, api.ErrGuardLost
	}
	return api.Foreign{Conn: stream{s}}, nil
}

// Close hangs up, and says why the link had ended if it had.
func (l *Link) Close() error {
	l.mu.Lock()
	session := l.session
	ended := l.ended
	l.mu.Unlock()
	if session == nil {
		return nil
	}
	_ = session.Close()
	return ended()
}

// Explain implements api.Link.
func (l *Link) Explain(err error) error {
	session, hello := l.live()
	failed, fromHost := errors.AsType[*api.Error](err)
	switch {
	case fromHost && failed.Code == api.BadRequest && hello.Version != l.Version:
		return api.Fail(failed.Code, fmt.Sprintf("%s: %s. %s", l.host, failed.Message, l.upgrade(hello)))
	case fromHost:
		return api.Fail(failed.Code, l.host+": "+core.Readdress(failed.Message, l.host))
	case session == nil:
		err = l.Close()
	case errors.Is(err, api.ErrGuardHung):
		err = errors.New("it does not answer")
	}
	return fmt.Errorf("no reply came from %s, so this may or may not have been done: %w", l.host, err)
}

func (l *Link) upgrade(hello api.Hello) string {
	switch {
	case core.Older(l.Version, hello.Version):
		return fmt.Sprintf("Upgrade this waterbear, which is %s, to %s.", l.Version, hello.Version)
	case core.Older(hello.Version, l.Version):
		return fmt.Sprintf("Upgrade waterbear on %s, which is %s, to %s.", l.host, hello.Version, l.Version)
	}
	return fmt.Sprintf("This waterbear is %s and that on %s is %s: upgrade the older.", l.Version, l.host, hello.Version)
}
