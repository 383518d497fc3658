package far

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/hashicorp/yamux"

	"waterbear/core"
	"waterbear/core/api"
)

// machine answers in this process.
type machine struct{ *api.Server }

func (m machine) Dial(ctx context.Context, _ string) (net.Conn, error) {
	return m.Connect(ctx, api.Peer{}), nil
}

// linked is a link to a server in memory.
func linked(t *testing.T, s *api.Server, version string) *Link {
	near, there := net.Pipe()
	go func() { _ = Serve(t.Context(), there, there, api.Hello{Version: version}, machine{s}) }()
	l := NewLink("far", Options{Version: "1.2.0"})
	lines := bufio.NewReader(near)
	l.hello, _ = readHello(lines)
	l.session, _ = yamux.Client(pipes{lines, near, near.Close}, muxConfig())
	l.ended = func() error { return core.LinkFault{Said: "Broken pipe"} }
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestWhatAHostSendsIsData(t *testing.T) {
	const odd = "a\x1b]52;c;eA==\a\x1b[2J\u009b\r\x1b[31mb"
	s := &api.Server{Identify: func(api.Peer) core.Actor { return core.Actor{Person: true} }}
	api.Show.Handle(s, func(context.Context, api.Peer, api.Name) (api.Details, error) {
		return api.Details{Title: odd, Folders: []string{odd}}, nil
	})
	api.Screen.Handle(s, func(context.Context, api.Peer, api.Name) (core.Frame, error) { return core.Frame{Text: odd}, nil })
	api.Seen.Handle(s, func(context.Context, api.Peer, api.Name) (api.None, error) { return api.None{}, errors.New(odd) })
	l := linked(t, s, "1.2.0")
	d, _ := api.Show.Call(t.Context(), l, api.Name{})
	frame, _ := api.Screen.Call(t.Context(), l, api.Name{})
	_, err := api.Seen.Call(t.Context(), l, api.Name{})
	if got := fmt.Sprintf("%s %s %v %q", d.Title, d.Folders, err, frame.Text); got != `ab [ab] ab "\x1b[0ma\x1b[31mb\x1b[m"` {
		t.Errorf("got %q", got)
	}
}

func TestAnOlderHostIsToBeUpgraded(t *testing.T) {
	l := linked(t, &api.Server{}, "1.1.0")
	_, err := api.Diff.Call(t.Context(), l, api.Folder{})
	if got := l.Explain(err).Error(); !strings.Contains(got, "Upgrade waterbear on far") {
		t.Errorf("got %s", got)
	}
}

func TestALostReplyIsNotAskedForAgain(t *testing.T) {
	s := &api.Server{}
	asked := make(chan struct{}, 2)
	api.Stop.Handle(s, func(ctx context.Context, _ api.Peer, _ api.Names) ([]api.Outcome, error) {
		asked <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	})
	l := linked(t, s, "1.2.0")
	go func() {
		<-asked
		_ = l.session.Close()
	}()
	_, err := api.Stop.Call(t.Context(), l, api.Names{})
	if got := l.Explain(err).Error(); !strings.Contains(got, "may or may not have been done: Broken pipe") || len(asked) > 0 {
		t.Errorf("got %s", got)
	}
}
