package tmux

import (
	"context"
	"crypto/rand"
	"strings"
)

// Screen is what a pane shows, with its colours as escape sequences.
type Screen struct {
	Pane, Mark, Title string
	Text              string
}

const screenStart = "~screen~\t"

// Capture reads several panes in one call. history adds lines that have scrolled off the top.
func (c Client) Capture(ctx context.Context, history bool, panes ...string) (screens []Screen, err error) {
	// The separator is unguessable, so no pane can pass its own text off as another's.
	start := screenStart + rand.Text() + "\t"
	var commands []command
	for _, pane := range panes {
		capture := command{"capture-pane", "-p", "-e", "-t", pane}
		if history {
			capture = append(capture, "-S", "-10")
		}
		commands = append(commands, command{"display-message", "-p", "-t", pane, start + "#{pane_id}\t#{" + markOption + "}\t#{pane_title}"}, capture)
	}
	out, err := c.run(ctx, commands...)
	for part := range strings.SplitSeq(out, start) {
		head, text, _ := strings.Cut(part, "\n")
		if f := strings.SplitN(head, "\t", 3); len(f) == 3 {
			screens = append(screens, Screen{Pane: f[0], Mark: f[1], Title: f[2], Text: text})
		}
	}
	return screens, err
}

// Target is a pane, for as long as it has this mark. What is typed into one that has passed to
// another body, or whose body has died, is dropped.
type Target struct{ Pane, Mark string }

// Paste delivers text as a paste, which the program is told is not typing.
func (c Client) Paste(ctx context.Context, to Target, text string) error {
	return c.deliver(ctx, to, text, "-p")
}

// Type delivers text as if typed. Unlike keys, it is never copied to synchronized panes.
func (c Client) Type(ctx context.Context, to Target, text string) error {
	return c.deliver(ctx, to, text, "-r")
}

// deliver leaves copy mode first, in which tmux would not bracket a paste, and each newline would submit.
func (c Client) deliver(ctx context.Context, to Target, text, how string) error {
	buffer := "waterbear-" + rand.Text()
	marked := "#{?pane_dead,0,#{==:#{" + markOption + "}," + to.Mark + "}}"
	_, err := c.exec(ctx, text, c.argv(
		command{"load-buffer", "-b", buffer, "-"},
		command{"copy-mode", "-q", "-t", to.Pane},
		command{"if-shell", "-F", "-t", to.Pane, marked, "paste-buffer " + how + " -d -b " + buffer + " -t '" + to.Pane + "'", "delete-buffer -b " + buffer}))
	return err
}

// Press sends one named key, such as Down or Enter.
func (c Client) Press(ctx context.Context, pane, key string) error {
	_, err := c.run(ctx, command{"copy-mode", "-q", "-t", pane}, command{"send-keys", "-t", pane, "--", key})
	return err
}
