// Package tmux is a typed client for one tmux server. Targets are always ids or exact
// names, and text reaches tmux only escaped or on standard input.
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// ErrNoServer means that nothing listens on the socket. Any other error proves nothing.
var ErrNoServer = errors.New("no tmux server is running")

// refusal is an error in tmux's own words.
type refusal string

func (r refusal) Error() string { return "tmux: " + string(r) }

const callTimeout = 10 * time.Second

// Client talks to the server on one socket.
type Client struct {
	Program string
	Socket  string
	// Env is the environment of each call, and so of a server that a call starts.
	Env []string
	// Wrap goes in front of a call.
	Wrap []string
}

// command is one tmux command with its arguments.
type command []string

// argv joins commands into one call. Without -u, tmux mangles non-ASCII output under LANG=C.
func (c Client) argv(commands ...command) []string {
	argv := []string{c.Program, "-u", "-S", c.Socket}
	for i, cmd := range commands {
		if i > 0 {
			argv = append(argv, ";")
		}
		for _, arg := range cmd {
			if before, ok := strings.CutSuffix(arg, ";"); ok {
				arg = before + `\;`
			}
			argv = append(argv, arg)
		}
	}
	return argv
}

func (c Client) process(ctx context.Context, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// A client hands its descriptors to the server, which may hold them after the client is killed.
	cmd.Env = c.Env
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	return cmd
}

func (c Client) run(ctx context.Context, commands ...command) (string, error) {
	return c.exec(ctx, "", c.argv(commands...))
}

func (c Client) exec(ctx context.Context, input string, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	cmd := c.process(ctx, argv)
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	err := cmd.Run()
	said := strings.TrimSpace(stderr.String())
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case strings.HasPrefix(said, "no server running"),
		strings.HasPrefix(said, "error connecting to") && strings.Contains(said, "No such file"):
		return "", ErrNoServer
	case said != "":
		return stdout.String(), refusal(said)
	}
	return "", fmt.Errorf("tmux: %w", err)
}

// literal protects an argument that tmux expands as a format, where #(…) would be run.
func literal(s string) string { return strings.ReplaceAll(s, "#", "##") }

// Version asks the program, not the server.
func (c Client) Version(ctx context.Context) (string, error) {
	out, err := c.exec(ctx, "", []string{c.Program, "-V"})
	return strings.TrimSpace(strings.TrimPrefix(out, "tmux")), err
}

// ServerVersion is empty where there is no server.
func (c Client) ServerVersion(ctx context.Context) (string, error) {
	if c.Socket == "" {
		return "", nil
	}
	out, err := c.run(ctx, command{"display-message", "-p", "#{version}"})
	if errors.Is(err, ErrNoServer) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// Option returns a global option, or "" if it is not set.
func (c Client) Option(ctx context.Context, name string) (string, error) {
	out, err := c.run(ctx, command{"show-options", "-gqv", name})
	return strings.TrimSpace(out), err
}

// Environment returns the server's global variables as NAME=VALUE.
func (c Client) Environment(ctx context.Context) ([]string, error) {
	out, err := c.run(ctx, command{"show-environment", "-g"})
	return strings.Split(out, "\n"), err
}

// Attach returns the command that shows a pane on the caller's terminal. inside is the
// socket that the caller runs in: a client of the same server switches, since tmux refuses to nest in itself.
func (c Client) Attach(pane, inside string) *exec.Cmd {
	last := command{"attach-session", "-t", pane}
	back := "To leave it running and come back: #{prefix}, then d"
	switch {
	case inside == c.Socket:
		last = command{"switch-client", "-t", pane}
		back = "To come back: #{prefix}, then L"
	case inside != "":
		back = "To leave it running and come back: #{prefix} twice, then d"
	}
	argv := c.argv(defuse(pane), command{"select-window", "-t", pane}, command{"select-pane", "-t", pane}, last, command{"display-message", "-d", "3000", back})
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // it lasts until the person detaches
	cmd.Env = c.Env
	return cmd
}
