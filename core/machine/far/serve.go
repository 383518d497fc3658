package far

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"waterbear/core/api"
	"waterbear/core/codec"
)

// Serve answers another machine's requests on the input and output of an ssh session.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, hello api.Hello, machine api.Dialer) error {
	text, err := codec.Marshal(hello)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "%s%s\n", greeting, text); err != nil {
		return err
	}
	// A client that has vanished would otherwise leave this running until TCP gives up.
	config := muxConfig()
	config.KeepAliveInterval = time.Minute
	config.ConnectionWriteTimeout = time.Minute
	gone := make(chan struct{})
	session, err := yamux.Server(pipes{in, out, sync.OnceValue(func() error { close(gone); return in.Close() })}, config)
	if err != nil {
		return err
	}
	go func() {
		for conn, err := session.Accept(); err == nil; conn, err = session.Accept() {
			go relay(ctx, conn, machine)
		}
	}()
	<-gone
	return nil
}

// relay joins a stream to whatever answers the method that it opens with.
func relay(ctx context.Context, conn net.Conn, machine api.Dialer) {
	defer conn.Close()
	requests := bufio.NewReader(conn)
	method, err := requests.ReadString('\n')
	if err != nil {
		return
	}
	answers, err := machine.Dial(ctx, strings.TrimSpace(method))
	if err != nil {
		_ = api.Refuse(conn, err) // the client may have gone
		return
	}
	go func() {
		_, _ = io.Copy(answers, requests) // either end may hang up
		_ = answers.Close()
	}()
	_, _ = io.Copy(conn, answers)
}
