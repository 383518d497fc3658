package tmux

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// A pane that keeps printing is captured once in frameTime. After a pause, a burst is captured at
// once, so that a key's echo never waits.
const (
	frameTime = 30 * time.Millisecond
	burst     = 10
)

// Picture is a pane's screen, with its colours as escape sequences, and its cursor.
type Picture struct {
	Text             string
	CursorX, CursorY int
	CursorShown      bool
}

// Follow calls show with a pane's screen, and again after it prints, until ctx ends or the
// pane's session closes. It holds one control-mode client, and starts no other process.
func (c Client) Follow(ctx context.Context, pane string, show func(Picture)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p, err := c.Pane(ctx, pane)
	if err != nil || p.ID == "" {
		return err
	}
	// The target is the session, since attaching to a pane would move the user's focus.
	// Without -E, attaching would unset the session's SSH_AUTH_SOCK.
	// A dead pane is not attached to: see Defuse.
	attach := "attach-session -E -f ignore-size -t '" + p.SessionID + "'"
	cmd := c.process(ctx, c.argv(command{"-C", "if-shell", "-F", "-t", p.SessionID + ":", "#{?pane_dead,0,1}", attach}))
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// A server waits for a killed control client's output to drain, so the client is asked to leave.
	cmd.Cancel = in.Close
	if err := cmd.Start(); err != nil {
		return err
	}
	dirty := make(chan struct{}, 1)
	dirty <- struct{}{}
	go func() {
		frames := rate.NewLimiter(rate.Every(frameTime), burst)
		for frames.Wait(ctx) == nil {
			select {
			case <-ctx.Done():
				return
			case <-dirty:
				_, _ = fmt.Fprintf(in, "display-message -p -t '%s' '%s' ; capture-pane -p -e -t '%[1]s'\n", pane, cursorMark+cursorFormat)
			}
		}
	}()
	readControl(out, pane, dirty, pictures(show))
	cancel()
	if err := cmd.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func readControl(out io.Reader, pane string, dirty chan<- struct{}, show func(string)) {
	var guard string
	var reply strings.Builder
	for lines := bufio.NewReader(out); ; {
		line, err := lines.ReadString('\n')
		exited := guard == "" && strings.HasPrefix(line, "%exit")
		switch {
		case err != nil || exited:
			return
		case guard == "" && strings.HasPrefix(line, "%begin "):
			guard = strings.TrimPrefix(line, "%begin ")
			reply.Reset()
		case guard == "":
			if strings.HasPrefix(line, "%output "+pane+" ") || strings.HasPrefix(line, "%layout-change") {
				select {
				case dirty <- struct{}{}:
				default:
				}
			}
		// Screen text is not escaped, so only the whole guard line ends a reply.
		case line == "%end "+guard || line == "%error "+guard:
			if line[:4] == "%end" && reply.Len() > 0 {
				show(reply.String())
			}
			guard = ""
		default:
			reply.WriteString(line)
		}
	}
}

// cursorMark opens the reply about the cursor. It is unguessable, so no screen can pass for that.
var cursorMark = rand.Text() + " "

const cursorFormat = "#{cursor_x} #{cursor_y} #{cursor_flag}"

// pictures pairs the replies to Follow's two commands.
func pictures(show func(Picture)) (reply func(string)) {
	var p Picture
	return func(text string) {
		if numbers, isCursor := strings.CutPrefix(text, cursorMark); isCursor {
			_, _ = fmt.Sscan(numbers, &p.CursorX, &p.CursorY, &p.CursorShown) // a pane that has gone has none
			return
		}
		p.Text = text
		show(p)
	}
}
