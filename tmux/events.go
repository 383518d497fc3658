package tmux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// hookSlot is our index in each hook's array, far from the ones that a user's own hooks take.
const hookSlot = "[7731]"

var changeHooks = []string{
	"window-layout-changed", "window-linked", "window-unlinked", "window-renamed", "window-pane-changed",
	"session-renamed", "session-closed", "session-window-changed", "pane-exited",
	"client-attached", "client-detached", "client-session-changed",
}

const changeChannel = "waterbear-changed"

// AnnounceChanges makes the server wake AwaitChange whenever panes, layouts or clients change.
func (c Client) AnnounceChanges(ctx context.Context) error {
	commands := make([]command, len(changeHooks))
	for i, hook := range changeHooks {
		commands[i] = command{"set-hook", "-g", hook + hookSlot, "wait-for -S " + changeChannel}
	}
	_, err := c.run(ctx, commands...)
	return err
}

// AwaitChange blocks until the next change, or until the server ends.
func (c Client) AwaitChange(ctx context.Context) error {
	return c.process(ctx, c.argv(command{"wait-for", changeChannel})).Run()
}

// frame is the least time between two captures of a pane that keeps printing.
const frame = 40 * time.Millisecond

// Follow calls show with a pane's screen, and again after it prints, until ctx ends or the
// pane's session closes. It holds one control-mode client, and starts no other process.
func (c Client) Follow(ctx context.Context, pane string, show func(screen string)) error {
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
		for {
			select {
			case <-ctx.Done():
				return
			case <-dirty:
				_, _ = fmt.Fprintf(in, "capture-pane -p -e -t '%s'\n", pane)
				time.Sleep(frame)
			}
		}
	}()
	readControl(out, pane, dirty, show)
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
