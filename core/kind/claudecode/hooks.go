package claudecode

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
	"waterbear/tmux"
)

// Call is one run of a hook or of the status line, inside a body.
type Call struct {
	payload []byte
	env     core.Env
	began   time.Time
}

// ReadCall reads what Claude Code hands to a command.
func ReadCall(input io.Reader, env core.Env) Call {
	began := time.Now()
	payload, _ := io.ReadAll(io.LimitReader(input, claude.MaxHook))
	_, _ = io.Copy(io.Discard, input)
	return Call{payload, env, began}
}

// Genuine reports whether Claude Code itself made the call. The agent's commands have the same
// environment, and could otherwise claim any mode or conversation.
func (c Call) Genuine() bool {
	session, _ := strconv.Atoi(cmp.Or(c.env.Get("CLAUDE_PID"), c.env.Get(core.PIDVariable))) // with neither, it is no body's
	parent := os.Getppid()
	above := []core.Process{{PID: parent}}
	if parent != session { // a shell prefix, or a shell that does not exec, is in between
		above = proc.Ancestry(parent).Processes
	}
	ancestors := make([]core.Ancestor, len(above))
	for i, p := range above {
		args, _, _ := proc.Command(p.PID)
		// A shell has its script as an argument. A session's arguments may quote anything.
		ancestors[i] = core.Ancestor{PID: p.PID, ToolShell: len(args) > 1 && args[1] == "-c" && claude.ToolShell(args)}
	}
	_, gone := proc.Stat(session)
	return core.RunBySession(ancestors, session, gone == nil)
}

// Hook is what the call tells the guard. One whose input was cut short stands for a lost hook.
func (c Call) Hook() core.Hook {
	h := claude.ParseHook(c.payload, c.env, c.began)
	h.Event = cmp.Or(h.Event, core.HookLost)
	return h
}

// Transcript is the file of the calling conversation.
func (c Call) Transcript() string { return claude.HookTranscript(c.payload) }

// Status is Hook for the status line, with the permission mode, which only the footer shows.
func (c Call) Status(ctx context.Context, tmuxProgram string) core.Hook {
	h := c.Hook()
	h.Event = core.HookStatus
	h.Shown = claude.ParseShown(c.payload)
	client := tmux.Client{Program: tmuxProgram, Socket: core.TmuxSocketOf(c.env), Env: c.env.Strings()}
	screen := client.Capture(ctx, c.env.Get("TMUX_PANE"))[0]
	shown := claude.ReadScreen(screen.Text)
	_, token := core.ParseMark(screen.Mark)
	if token == c.env.Get(core.LaunchVariable) { // otherwise another tmux server has taken the socket
		h.Mode = shown.Mode
		h.Drafted = shown.Composer == core.Draft
	}
	return h
}

// UsersStatusLine is the user's own status line, with the same input, or nil if they have none.
func (c Call) UsersStatusLine(ctx context.Context, s store.Store) *exec.Cmd {
	sources := claude.LoadSources(s.Files(c.env.Get(core.AgentVariable)))
	sources.Account = claude.DirOf(c.env)
	sources.Project = claude.ProjectOf(c.payload)
	command := sources.StatusLine()
	if command == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Stdin = bytes.NewReader(c.payload)
	return cmd
}
