package tmux

import (
	"context"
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

// NewSession creates a session, and the server if need be. The same call switches off the
// options with which a user's tmux.conf would destroy a session that nobody is attached to.
func (c Client) NewSession(ctx context.Context, name string, width, height int, n NewPane) (Pane, error) {
	if err := os.MkdirAll(filepath.Dir(c.Socket), 0o700); err != nil {
		return Pane{}, err
	}
	target := "=" + name + ":"
	commands := []command{
		append(command{"new-session", "-s", literal(name), "-x", strconv.Itoa(width), "-y", strconv.Itoa(height)}, n.args()...),
		{"set-option", "-t", target, "destroy-unattached", "off"},
		{"set-option", "-s", "exit-unattached", "off"},
	}
	if n.Mark != "" {
		commands = append(commands, own(target, n.Mark)...)
	}
	return onePane(c.exec(ctx, "", slices.Concat(c.Wrap, c.argv(commands...))))
}

// NewWindow adds a window to a session, at the next free index.
func (c Client) NewWindow(ctx context.Context, session string, n NewPane) (Pane, error) {
	return c.create(ctx, n, append(command{"new-window", "-t", "=" + session + ":"}, n.args()...))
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

// Arrange gives a window a layout: a preset's name, or what Pane.Layout held.
func (c Client) Arrange(ctx context.Context, window, layout string) error {
	_, err := c.run(ctx, command{"select-layout", "-t", window, layout})
	return err
}

// MoveWindow gives a window another index in its session.
func (c Client) MoveWindow(ctx context.Context, window, session string, index int) error {
	_, err := c.run(ctx, command{"move-window", "-d", "-s", window, "-t", "=" + session + ":" + strconv.Itoa(index)})
	return err
}

// NameWindow names a window.
func (c Client) NameWindow(ctx context.Context, window, name string) error {
	_, err := c.run(ctx, command{"rename-window", "-t", window, "--", literal(name)})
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
