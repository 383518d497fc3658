package tmux

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// markOption is the pane option that says whose a pane is. Names and positions prove nothing.
const markOption = "@waterbear"

// Pane is one pane, with the window and session that it is in.
type Pane struct {
	ID, Mark string
	PID      int
	Server   int
	Dead     bool
	// Status and Signal are -1 until tmux has collected one of them.
	Status, Signal int
	Active         bool
	Synchronized   bool
	// Dir is not looked up for a marked pane, whose folder is on record.
	Dir string

	Window, WindowName, Layout string
	WindowIndex                int
	Width, Height              int
	WindowActive, AutoName     bool
	Session, SessionID         string
}

// Reaped reports whether the pane is dead and tmux knows how it died.
func (p Pane) Reaped() bool { return p.Dead && max(p.Status, p.Signal) >= 0 }

// rowStart opens each row, since a folder's name may contain a newline.
const rowStart = "\n~pane~\t"

var paneFields = []string{
	"pane_id", markOption, "pane_pid", "pid", "pane_dead", "pane_dead_status", "pane_dead_signal", "pane_active",
	"pane_synchronized", "window_id", "window_name", "window_layout", "window_index", "window_width", "window_height",
	"window_active", "automatic-rename", "session_name", "session_id", "version", "?" + markOption + ",,#{pane_current_path}",
}

// lifeFields is how many of them say whose a pane is, and whether it lives.
const lifeFields = 7

func formatOf(fields []string) string {
	return rowStart[1:] + "#{" + strings.Join(fields, "}\t#{") + "}" + strings.Repeat("\t", len(paneFields)-len(fields))
}

var (
	paneFormat = formatOf(paneFields)
	lifeFormat = formatOf(paneFields[:lifeFields])
)

// Panes lists every pane, in order. A server that is not running has none.
func (c Client) Panes(ctx context.Context) ([]Pane, error) { return c.list(ctx, "1", paneFormat) }

// Marked lists the panes whose mark starts with a pattern.
// It leaves out their windows and sessions.
func (c Client) Marked(ctx context.Context, prefix string) ([]Pane, error) {
	return c.list(ctx, markStartsWith(prefix), lifeFormat)
}

func markStartsWith(prefix string) string { return "#{m:" + prefix + "*,#{" + markOption + "}}" }

func (c Client) list(ctx context.Context, filter, format string) ([]Pane, error) {
	out, err := c.run(ctx, command{"list-panes", "-a", "-f", filter, "-F", format})
	noSessions := err != nil && strings.Contains(err.Error(), "no current target")
	if errors.Is(err, ErrNoServer) || noSessions {
		return nil, nil
	}
	return parsePanes(out), err
}

// Pane describes one pane. Its ID is empty if there is no such pane.
func (c Client) Pane(ctx context.Context, id string) (Pane, error) {
	out, err := c.run(ctx, command{"display-message", "-p", "-t", id, paneFormat})
	if panes := parsePanes(out); len(panes) == 1 && panes[0].ID == id {
		return panes[0], nil
	}
	if errors.Is(err, ErrNoServer) {
		err = nil
	}
	return Pane{}, err
}

func parsePanes(out string) (panes []Pane) {
	for row := range strings.SplitSeq("\n"+strings.TrimSuffix(out, "\n"), rowStart) {
		f := strings.SplitN(row, "\t", len(paneFields))
		if len(f) < len(paneFields) {
			continue
		}
		panes = append(panes, Pane{
			ID: f[0], Mark: f[1], PID: number(f[2]), Server: number(f[3]), Dead: f[4] == "1",
			Status: number(f[5]), Signal: signal(f[6]), Active: f[7] == "1", Synchronized: f[8] == "1",
			Window: f[9], WindowName: asStored(f[10], f[19]), Layout: f[11], WindowIndex: number(f[12]), Width: number(f[13]), Height: number(f[14]),
			WindowActive: f[15] == "1", AutoName: f[16] == "1", Session: asStored(f[17], f[19]), SessionID: f[18], Dir: asStored(f[20], f[19]),
		})
	}
	return panes
}

func number(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil {
		return -1
	}
	return n
}

// Viewed lists the panes that a person's terminal is showing.
func (c Client) Viewed(ctx context.Context) (panes []string, err error) {
	out, err := c.run(ctx, command{"list-clients", "-F", "#{?client_control_mode,,#{pane_id}}"})
	return strings.Fields(out), err
}

// Process is a command to run in a pane. It must have two words or more: tmux gives one to a shell.
type Process []string

func own(pane, mark string) []command {
	return []command{
		{"set-option", "-p", "-t", pane, "remain-on-exit", "on"},
		{"set-option", "-p", "-t", pane, markOption, mark},
	}
}

// Mark claims a pane and makes it outlive its process.
func (c Client) Mark(ctx context.Context, pane, mark string) error {
	_, err := c.run(ctx, own(pane, mark)...)
	return err
}

// Release lets a marked pane close by itself when its process ends.
func (c Client) Release(ctx context.Context, pane string) error {
	_, err := c.run(ctx, command{"set-option", "-pu", "-t", pane, "remain-on-exit"})
	return err
}

// Unmark gives a marked pane back.
func (c Client) Unmark(ctx context.Context, pane string) error {
	_, err := c.run(ctx, command{"set-option", "-pu", "-t", pane, "remain-on-exit"}, command{"set-option", "-pu", "-t", pane, markOption})
	return err
}

// Launch is a process to run in a pane, in place of whatever does.
type Launch struct {
	Target
	Process Process
	// Variable is one NAME=VALUE for that process alone.
	Variable string
}

// Respawn carries out launches, and marks each pane in the same call.
func (c Client) Respawn(ctx context.Context, launches ...Launch) []Made {
	jobs := make([]job, len(launches))
	for i, l := range launches {
		jobs[i] = append(own(l.Pane, l.Mark),
			append(command{"respawn-pane", "-k", "-t", l.Pane, "-e", l.Variable, "--"}, l.Process...),
			command{"display-message", "-p", "-t", l.Pane, lifeFormat})
	}
	made := make([]Made, len(launches))
	for i, a := range c.runAll(ctx, jobs) {
		made[i].Pane, made[i].Err = onePane(a.out, a.err)
	}
	return made
}

var errClosed = errors.New("tmux: the pane was closed as it opened")

func onePane(out string, err error) (Pane, error) {
	if err != nil {
		return Pane{}, err
	}
	panes := parsePanes(out)
	if len(panes) == 0 || panes[0].ID == "" {
		return Pane{}, errClosed
	}
	return panes[0], nil
}

// Defuse resets a dead pane in tmux 3.3 and 3.4, whose server crashes if a client attaches while the
// pane still asks to hear of focus, as a killed Claude Code leaves it. That clears its screen.
func (c Client) Defuse(ctx context.Context, pane string) error {
	_, err := c.run(ctx, defuse(pane))
	return err
}

func defuse(pane string) command {
	return command{"if-shell", "-F", "-t", pane, "#{&&:#{pane_dead},#{m:3.[34]*,#{version}}}", "send-keys -R -t " + pane}
}

// Kill closes a pane if its mark starts with a prefix, and reports whether it did.
func (c Client) Kill(ctx context.Context, pane, prefix string) (killed bool, err error) {
	marked := markStartsWith(prefix)
	out, err := c.run(ctx, command{"display-message", "-p", "-t", pane, marked}, command{"if-shell", "-F", "-t", pane, marked, "kill-pane -t " + pane})
	return strings.TrimSpace(out) == "1", err
}

// signal reads a signal, which tmux gives by name where the C library has names for them.
func signal(s string) int {
	if n := unix.SignalNum("SIG" + strings.ToUpper(s)); n != 0 {
		return int(n)
	}
	return number(s)
}
