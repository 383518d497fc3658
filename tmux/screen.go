package tmux

import (
	"context"
	"crypto/rand"
	"strings"
)

// Screen is what a pane shows, with its colours as escape sequences.
type Screen struct {
	Mark, Title string
	Text        string
}

// Capture reads some panes. One that cannot be read has an empty screen.
func (c Client) Capture(ctx context.Context, panes ...string) []Screen {
	jobs := make([]job, len(panes))
	for i, pane := range panes {
		jobs[i] = job{{"display-message", "-p", "-t", pane, "#{" + markOption + "}\t#{pane_title}"}, {"capture-pane", "-p", "-e", "-t", pane}}
	}
	screens := make([]Screen, len(panes))
	for i, a := range c.runAll(ctx, jobs) {
		about, text, _ := strings.Cut(a.out, "\n")
		if mark, title, _ := strings.Cut(about, "\t"); a.err == nil {
			screens[i] = Screen{Mark: mark, Title: title, Text: text}
		}
	}
	return screens
}

// Remains describes a pane with the lines that its death has scrolled away. Its ID is empty if there is no such pane.
func (c Client) Remains(ctx context.Context, pane string) (Pane, Screen) {
	out, err := c.run(ctx, command{"display-message", "-p", "-t", pane, lifeFormat}, command{"capture-pane", "-p", "-e", "-S", "-10", "-t", pane})
	row, text, _ := strings.Cut(out, "\n")
	found, err := onePane(row, err)
	if err != nil || found.ID != pane {
		return Pane{}, Screen{}
	}
	// tmux 3.2 tells of a signal only in the line that it adds to the screen.
	const notice = "Pane is dead (signal "
	if at := strings.LastIndex(text, notice); found.Dead && !found.Reaped() && at >= 0 {
		name, _, _ := strings.Cut(text[at+len(notice):], ",")
		found.Signal = signal(name)
	}
	return found, Screen{Mark: found.Mark, Text: text}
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

// pastesRaw is true of a server before 3.7. Later ones spell out control characters, so that a key
// arrives as the text ^[[B, unless they are given -S, which earlier ones refuse.
const pastesRaw = "#{m/r:3[.][0-6][a-z]?$,#{version}}"

// deliver leaves copy mode first, in which tmux would not bracket a paste, and each newline would submit.
func (c Client) deliver(ctx context.Context, to Target, text, how string) error {
	buffer := "waterbear-" + rand.Text()
	marked := "#{?pane_dead,0,#{==:#{" + markOption + "}," + to.Mark + "}}"
	paste := "paste-buffer " + how + " -b " + buffer + " -t '" + to.Pane + "'"
	_, err := c.exec(ctx, text, c.argv(
		command{"load-buffer", "-b", buffer, "-"},
		command{"copy-mode", "-q", "-t", to.Pane},
		command{"if-shell", "-F", "-t", to.Pane, "#{?" + pastesRaw + "," + marked + ",0}", paste},
		command{"if-shell", "-F", "-t", to.Pane, "#{?" + pastesRaw + ",0," + marked + "}", paste + " -S"},
		command{"delete-buffer", "-b", buffer}))
	if err != nil {
		// tmux stops at the command that failed, and the person's next paste would be this text.
		_, _ = c.run(context.WithoutCancel(ctx), command{"delete-buffer", "-b", buffer})
	}
	return err
}

// Press sends one named key, such as Down or Enter.
func (c Client) Press(ctx context.Context, pane, key string) error {
	_, err := c.run(ctx, command{"copy-mode", "-q", "-t", pane}, command{"send-keys", "-t", pane, "--", key})
	return err
}
