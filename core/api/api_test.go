package api

import (
	"context"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/codec"
)

func serve(t testing.TB, s *Server) Socket {
	dir, err := os.MkdirTemp("/tmp", "api")
	if err != nil {
		t.Fatal(err)
	}
	socket := Socket(dir + "/s")
	listener, err := Listen(t.Context(), socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = listener.Close()
		_ = os.RemoveAll(dir)
	})
	go s.Serve(t.Context(), listener)
	return socket
}

func TestARequestEndsWhenItsClientGoes(t *testing.T) {
	s := &Server{}
	ended := make(chan Peer)
	ctx, leave := context.WithCancel(t.Context())
	Wait.Handle(s, func(ctx context.Context, peer Peer, _ Waiting) (v core.AgentView, _ error) {
		leave()
		<-ctx.Done()
		ended <- peer
		return v, ctx.Err()
	})
	_, _ = Wait.Call(ctx, serve(t, s), Waiting{})
	if peer := <-ended; peer.Processes[0].PID != os.Getpid() {
		t.Errorf("the peer is %v", peer)
	}
}

func FuzzSocket(f *testing.F) {
	s := &Server{}
	Ring.Handle(s, func(_ context.Context, _ Peer, m Message) (Reply, error) {
		return Reply{Name: m.Name}, CheckText(m.Text)
	})
	socket := serve(f, s)
	f.Add(`{"id":[1],"method":"ring","params":{"name":"a","text":"b"}}`)
	f.Add("{\"method\":\"ring\",\"params\":null}\r\n\n[]\n{\"v\":\"1\"}{}\n\xff")
	f.Fuzz(func(t *testing.T, input string) {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "unix", string(socket))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		go func() { _, _ = io.WriteString(conn, input); _ = conn.(*net.UnixConn).CloseWrite() }()
		out, _ := io.ReadAll(conn)
		unanswered := 0
		for line := range strings.Lines(input) {
			if strings.TrimSpace(line) != "" {
				unanswered++
			}
		}
		for line := range strings.Lines(string(out)) {
			var r response[Reply]
			unanswered--
			if codec.Unmarshal([]byte(line), &r) != nil || (r.Result == nil) == (r.Error == nil) {
				t.Errorf("a bad reply: %s", line)
			}
		}
		if unanswered != 0 {
			t.Errorf("%d requests had no reply", unanswered)
		}
	})
}
