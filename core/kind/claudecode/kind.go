// Package claudecode is the kind for Claude Code, which has every capability. Package claude has its files and formats.
package claudecode

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
	"waterbear/core/kind/prompt"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
	"waterbear/tmux"
	"waterbear/transcript"
)

// Kind is one user's Claude Code.
type Kind struct {
	store   store.Store
	env     core.Env
	desktop claude.Desktop
	chats   atomic.Pointer[[]core.DesktopChat]
}

var _ interface {
	kind.Kind
	kind.Transcripts
	kind.Sessions
	kind.Inbox
	kind.Menus
	kind.Checks
} = (*Kind)(nil)

// New returns the kind for a user with this environment.
func New(s store.Store, env core.Env) *Kind {
	return &Kind{store: s, env: env, desktop: claude.Desktop{Home: s.User}}
}

// Traits implements kind.Kind.
func (*Kind) Traits() core.Traits {
	return core.Traits{Resumes: true, Mints: true, Wakes: true, Hooks: true, Transcripts: true, Modes: true, Inbox: true, Remote: true, Drafts: true}
}

// Programs also finds a Claude Code that is started by an alias, or from a folder that only some shells have on their PATH.
func (*Kind) Programs(caller core.Session) []string {
	names := []string{"claude", "~/.local/bin/claude", "~/.claude/local/claude"}
	args, _, err := proc.Command(caller.Process.PID)
	if err == nil && filepath.IsAbs(args[0]) && filepath.Base(args[0]) == "claude" && core.SurfaceOf(caller.Entrypoint) == core.SurfaceCLI {
		names = append(names, args[0])
	}
	return names
}

// Inherits implements kind.Kind.
func (*Kind) Inherits(variable string, hosted bool) bool {
	if hosted && claude.Injected(variable) {
		return false
	}
	return claude.Configures(variable)
}

// Launch implements kind.Kind.
func (*Kind) Launch(a core.Agent, s core.Start, c kind.Callbacks) ([]string, core.Env, error) {
	settings, err := claude.BodySettings(a.Spec, claude.HookRunning(claude.Callback(c.Hook, c.Link)))
	if err == nil {
		settings, err = claude.WithStatusLine(settings, claude.Callback(c.Status, c.Link))
	}
	if err == nil {
		settings, err = claude.WithFolders(settings, a.Choices.Folders)
	}
	if err == nil {
		settings, err = claude.WithRemote(settings, s.Remote)
	}
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(c.Dir, "settings.json")
	var own core.Env
	if c.Teammate != "" && a.Spec.Environ().Get(teammateCommand) == "" {
		own = own.With(core.Var{Name: teammateCommand, Value: c.Teammate})
	}
	return claude.Args(a, s, file), own, errors.Join(home.Refresh(file, settings), claude.SourcesOf(a).Save(c.Dir))
}

// Stored implements kind.Kind.
func (*Kind) Stored(a core.Agent) core.Stored {
	path, found := claude.TranscriptOf(a, a.Pin)
	if !found {
		return core.NotStored
	}
	f, err := transcript.Open(path)
	if err != nil {
		return core.Resumable // it exists, so let the resume fail and say why
	}
	defer f.Close()
	stored := core.Blank
	if _, err := f.Rows(0, func(r *transcript.Row) bool {
		if r.IsMessage() || r.Subtype == "bridge_status" { // one that has only connected can be resumed too
			stored = core.Resumable
		}
		return stored == core.Blank
	}); err != nil {
		return core.Resumable
	}
	return stored
}

// Report implements kind.Kind.
func (*Kind) Report(_ context.Context, a core.Agent, _ core.Screen) core.Report {
	p := a.Run.Body.Process
	if inner, err := proc.Stat(a.Run.Body.Inner); a.Run.Body.Inner != 0 && err == nil {
		p = inner.Process
	}
	s, _ := claude.DirFor(a).Session(p)
	return s.Report
}

// Screen implements kind.Kind.
func (*Kind) Screen(s tmux.Screen) core.Screen { return claude.ReadScreen(s.Text) }

// Keys implements kind.Kind.
func (*Kind) Keys(a core.Agent) core.ComposerKeys { return claude.DirFor(a).ComposerKeys() }

// Text implements kind.Kind.
func (*Kind) Text(message string, command bool) string { return prompt.Text(message, command) }

// CommandOf implements kind.Kind.
func (*Kind) CommandOf(text string) core.Command { return prompt.CommandOf(text) }
