package local

import (
	"context"
	"errors"
	"os"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
)

func (m *Machine) fromHere(req core.Installation) core.Installation {
	req.Cwd, _ = os.Getwd() // if it is gone, that matters only when it is the default folder
	req.Far = m.Serving
	req.Environ = m.Env
	return req
}

// Resolve works out an install, and changes nothing.
func (m *Machine) Resolve(ctx context.Context, req core.Installation) (core.Resolution, error) {
	all, err := m.LoadAll()
	if err != nil {
		return core.Resolution{}, err
	}
	if req.Worktree {
		w, r, err := m.worktreeFor(ctx, req)
		r.Agent.Spec.Dir = w.Dir
		r.Notes = []string{w.Words()}
		return r, err
	}
	req = m.fromHere(req)
	m.world().SetConfig(m.Settings())
	return core.Resolve(req, m.world().InstallFacts(ctx, req, self(), all))
}

// Install creates or repairs an agent. One that is refused does not even start the guard.
func (m *Machine) Install(ctx context.Context, req core.Installation) (api.Outcome, error) {
	if req.Worktree {
		req, w, err := m.intoWorktree(ctx, req)
		if err != nil {
			return api.Outcome{}, err
		}
		out, err := m.Install(ctx, req)
		out.Lines = slices.Insert(out.Lines, min(len(out.Lines), 1), w.Words())
		return out, err
	}
	if _, err := api.Status.Call(ctx, m.Guard(), api.None{}); err != nil {
		if _, err := m.Resolve(ctx, req); err != nil {
			return api.Outcome{}, err
		}
	}
	advice, err := m.Service().Ensure(ctx, m.Version, false)
	if err != nil {
		return api.Outcome{}, err
	}
	out, err := api.Ask(ctx, m.Guard(), m.Version, api.Install, m.fromHere(req))
	out.Lines = slices.Insert(out.Lines, min(len(out.Lines), 1), advice...)
	return out, err
}

// DryInstall says what an install would do.
func (m *Machine) DryInstall(ctx context.Context, req core.Installation) (api.Outcome, error) {
	r, err := m.Resolve(ctx, req)
	if err != nil {
		return api.Outcome{}, err
	}
	out := api.Outcome{Name: r.Agent.Name, OK: true, Lines: r.DryRun(m.RecordPath(r.Agent.Name))}
	if !req.Worktree { // its folder is not there to be looked at
		out.Say(m.dryConverge(ctx, r.Agent, m.owner))
	}
	out.Say("Nothing was changed.")
	return out, nil
}

// DryConverge says what converging would do.
func (m *Machine) DryConverge(ctx context.Context, names []string) ([]api.Outcome, error) {
	agents, all, err := m.Select(names)
	outcomes := []api.Outcome{}
	for _, a := range agents {
		outcomes = append(outcomes, api.Outcome{Name: a.Name, OK: true, Lines: []string{m.dryConverge(ctx, a, all.Owner)}})
	}
	return outcomes, err
}

func (m *Machine) dryConverge(ctx context.Context, a core.Agent, owner core.Owner) string {
	if a.Want == core.WantRunning {
		a.Ask()
	}
	return core.DryRun(m.world().Look(ctx, a, owner, core.Also{Lineage: true}).Sight)
}

// Uninstall removes an agent and, with the last one, the service.
func (m *Machine) Uninstall(ctx context.Context, r core.Removal) (api.Outcome, error) {
	a, err := m.removable(r)
	if err != nil {
		return api.Outcome{}, err
	}
	if r.DryRun {
		return api.Outcome{Name: r.Name, OK: true, Lines: r.Lines(a)}, nil
	}
	out, err := Call(ctx, m, api.Uninstall, r)
	if err != nil {
		return out, err
	}
	stopped, err := m.stopIfUnused(ctx)
	if stopped {
		out.Say("That was the last agent, so the guard has stopped and its service is removed.")
	}
	return out, err
}

// removable refuses, before any guard is started, what the guard would.
func (m *Machine) removable(r core.Removal) (core.Agent, error) {
	all, err := m.LoadAll()
	if err != nil {
		return core.Agent{}, err
	}
	a, err := all.Find(r.Name)
	if _, damaged := errors.AsType[core.Damage](err); damaged && r.Forget {
		a = core.Agent{Name: r.Name}
	} else if err != nil {
		return a, err
	}
	return a, core.Authorize(m.actor(), core.Request{Act: core.ActUninstall, Target: a, Removal: r})
}

func (m *Machine) resolvedConfig(ctx context.Context, req core.Installation) ([]core.Field, error) {
	r, err := m.Resolve(ctx, req)
	return r.Config(m.RecordPath(r.Agent.Name)), err
}
