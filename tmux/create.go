package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// NewPane says what a new pane runs. Without a process it is the user's shell.
type NewPane struct {
	Dir     string
	Process Process
	Mark    string
}

func (n NewPane) args() command {
	args := command{"-d", "-P", "-F", paneFormat}
	if n.Dir != "" {
		args = append(args, "-c", literal(n.Dir))
	}
	return append(append(args, "--"), n.Process...)
}

// Session is a session to be made, with its first pane. Its name is as tmux would print it.
type Session struct {
	Name          string
	Width, Height int
	First         NewPane
}

// commands also switch off the options with which a user's tmux.conf would destroy a session that
// nobody is attached to. A session has no id to target yet, so an odd name is given to it last.
func (s Session) commands() []command {
	name := s.Name
	if !plainName(name) {
		name = "waterbear-" + rand.Text()
	}
	target := "=" + name + ":"
	size := []string{"-x", strconv.Itoa(s.Width), "-y", strconv.Itoa(s.Height)}
	commands := []command{
		slices.Concat(command{"new-session", "-s", name}, size, s.First.args()),
		{"set-option", "-t", target, "destroy-unattached", "off"},
		{"set-option", "-s", "exit-unattached", "off"},
	}
	if s.First.Mark != "" {
		commands = append(commands, own(target, s.First.Mark)...)
	}
	if name != s.Name {
		commands = append(commands, command{"rename-session", "-t", target, "--", literal(unescaped(s.Name))})
	}
	return commands
}

// Made is a pane, or the reason for there being none.
type Made struct {
	Pane
	Err error
}

// NewSessions creates sessions, and the server if need be. It returns the first pane of each.
func (c Client) NewSessions(ctx context.Context, sessions ...Session) []Made {
	_ = os.MkdirAll(filepath.Dir(c.Socket), 0o700) // without it, tmux says what is wrong
	jobs := make([]job, len(sessions))
	for i, s := range sessions {
		jobs[i] = s.commands()
	}
	made := make([]Made, len(sessions))
	for i, a := range c.runAll(ctx, jobs) {
		pane, err := onePane(a.out, nil) // one whose name was taken meanwhile still has its pane
		if err != nil {
			made[i].Err = cmp.Or(a.err, err)
			continue
		}
		pane.Session = sessions[i].Name
		made[i].Pane = pane
		c.enlarge(ctx, pane, sessions[i])
	}
	return made
}

// enlarge gives a new window its size, which tmux 3.2 ignores. It still follows a client that attaches.
func (c Client) enlarge(ctx context.Context, pane Pane, s Session) {
	if pane.Width >= s.Width {
		return
	}
	_, _ = c.run(ctx, // a narrow pane still works
		command{"resize-window", "-t", pane.Window, "-x", strconv.Itoa(s.Width), "-y", strconv.Itoa(s.Height)},
		command{"set-option", "-wu", "-t", pane.Window, "window-size"})
}

// NewWindow adds a window to the session with an id, at the next free index.
func (c Client) NewWindow(ctx context.Context, session string, n NewPane) (Pane, error) {
	return c.create(ctx, n, append(command{"new-window", "-t", session + ":"}, n.args()...))
}

// Split adds a pane next to another.
func (c Client) Split(ctx context.Context, pane string, before bool, n NewPane) (Pane, error) {
	split := command{"split-window", "-t", pane}
	if before {
		split = append(split, "-b")
	}
	return c.create(ctx, n, append(split, n.args()...))
}

func (c Client) create(ctx context.Context, n NewPane, cmd command) (Pane, error) {
	pane, err := onePane(c.run(ctx, cmd))
	if err == nil && n.Mark != "" {
		err = c.Mark(ctx, pane.ID, n.Mark)
	}
	return pane, err
}

// Arrange gives a window a layout: a preset's name, or a Tiling's.
func (c Client) Arrange(ctx context.Context, window, layout string) error {
	_, err := c.run(ctx, command{"select-layout", "-t", window, layout})
	return err
}

// MoveWindow gives a window another index in its session.
func (c Client) MoveWindow(ctx context.Context, window, session string, index int) error {
	_, err := c.run(ctx, command{"move-window", "-d", "-s", window, "-t", session + ":" + strconv.Itoa(index)})
	return err
}

// NameWindow gives a window a name, as tmux would print it.
func (c Client) NameWindow(ctx context.Context, window, name string) error {
	_, err := c.run(ctx, command{"rename-window", "-t", window, "--", literal(unescaped(name))})
	return err
}

// NameSession names the session that a pane is in.
func (c Client) NameSession(ctx context.Context, pane, name string) error {
	_, err := c.run(ctx, command{"rename-session", "-t", pane, "--", literal(name)})
	return err
}

// Focus makes a pane its window's active one, and the window its session's.
func (c Client) Focus(ctx context.Context, pane string) error {
	_, err := c.run(ctx, command{"select-pane", "-t", pane}, command{"select-window", "-t", pane})
	return err
}
