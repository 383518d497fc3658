package kind

import (
	"context"
	"errors"
	"path/filepath"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
	"waterbear/transcript"
)

type claudeCode struct{}

func (claudeCode) Traits() core.Traits {
	return core.Traits{Resumes: true, Mints: true, Native: true, Wakes: true}
}

func (claudeCode) Program() string { return "claude" }

func (claudeCode) Inherits(variable string) bool { return claude.Configures(variable) }

func (claudeCode) Launch(a core.Agent, s core.Start, h Hooks) ([]string, core.Env, error) {
	settings, err := claude.BodySettings(a.Spec, claude.HookFor(h.Command...))
	if err == nil {
		settings, err = claude.WithStatusLine(settings, h.Status)
	}
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(h.Dir, "settings.json")
	return claude.Args(a, s, file), nil, errors.Join(home.Refresh(file, settings), claude.SourcesOf(a).Save(h.Dir))
}

func (claudeCode) Stored(a core.Agent) core.Stored {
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
		if r.IsMessage() {
			stored = core.Resumable
		}
		return stored == core.Blank
	}); err != nil {
		return core.Resumable
	}
	return stored
}

func (claudeCode) Report(_ context.Context, a core.Agent, _ core.Screen) core.Report {
	p := a.Run.Body.Process
	if inner, err := proc.Stat(a.Run.Body.Inner); a.Run.Body.Inner != 0 && err == nil {
		p = inner.Process
	}
	s, _ := claude.DirFor(a).Session(p)
	return s.Report
}

func (claudeCode) Screen(s tmux.Screen) core.Screen { return claude.ReadScreen(s.Text) }
