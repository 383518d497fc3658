package claudecode

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/store"
	"waterbear/tmux"
)

// Call is one run of a hook or of the status line, inside a body.
type Call struct {
	payload []byte
	env     core.Env
}

// ReadCall reads what Claude Code hands to a command.
func ReadCall(input io.Reader, env core.Env) Call {
	payload, _ := io.ReadAll(io.LimitReader(input, claude.MaxHook))
	_, _ = io.Copy(io.Discard, input)
	return Call{payload, env}
}

// Hook is what the call tells the guard.
func (c Call) Hook() core.Hook { return claude.ParseHook(c.payload, c.env, time.Now()) }

// Transcript is the file of the calling conversation.
func (c Call) Transcript() string { return claude.HookTranscript(c.payload) }

// Status is Hook for the status line, with the permission mode, which only the footer shows.
func (c Call) Status(ctx context.Context, tmuxProgram string) core.Hook {
	h := c.Hook()
	h.Event = core.HookStatus
	h.Shown = claude.ParseShown(c.payload)
	client := tmux.Client{Program: tmuxProgram, Socket: core.TmuxSocketOf(c.env), Env: c.env.Strings()}
	screen := client.Capture(ctx, c.env.Get("TMUX_PANE"))[0]
	h.Mode = claude.ReadScreen(screen.Text).Mode
	_, token := core.ParseMark(screen.Mark)
	if token != c.env.Get(core.LaunchVariable) { // another tmux server has taken the socket
		h.Mode = ""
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
