package local

import (
	"cmp"
	"context"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/integration"
	"waterbear/core/archive/skill"
	"waterbear/core/machine/service"
)

func (m *Machine) handleArchive(s *api.Server) {
	handle(s, api.Backup, func(ctx context.Context, _ api.None) (api.BackedUp, error) { return m.backUp(ctx, false) })
	handle(s, api.AcceptFiles, func(ctx context.Context, _ api.None) (api.BackedUp, error) { return m.backUp(ctx, true) })
	handle(s, api.SetKey, m.setKey)
	handle(s, api.PreviewRestore, func(ctx context.Context, r api.Restoring) (api.RestorePlan, error) {
		return m.planRestore(ctx, api.Restoring{Path: r.Path, At: r.At, Servers: r.Servers})
	})
	handle(s, api.PlanRestore, m.planRestore)
	handle(s, api.Restore, m.restore)
	handle(s, api.Recover, guarded(m, api.Recover))
	handle(s, api.Integrate, m.integrate)
	handle(s, api.InstallSkill, m.installSkill)
	handle(s, api.Journal, m.journal)
}

func (m *Machine) backUp(ctx context.Context, accept bool) (r api.BackedUp, err error) {
	repo := m.Archive().Repo()
	tree := repo.Scan()
	r.Result, err = repo.Take(ctx, tree)
	if err != nil {
		return r, err
	}
	if accept {
		r.Lost = ""
		err = repo.Accept()
	}
	if err == nil && repo.Remote != "" && r.Lost == "" {
		err = repo.Mirror(ctx, tree, accept)
		r.Mirrored = err == nil
	}
	r.Failure = core.Describe("", err)
	return r, nil
}

func (m *Machine) setKey(_ context.Context, k api.MirrorKey) (api.None, error) {
	if k.Key != "" {
		return api.None{}, m.Archive().Repo().UseKey(k.Key)
	}
	return api.None{}, m.Archive().Repo().UsePassphrase(string(k.Passphrase))
}

type plannedRestore struct {
	repo backup.Repo
	plan backup.Plan
}

func (m *Machine) planRestore(ctx context.Context, r api.Restoring) (api.RestorePlan, error) {
	repo := m.Archive().Repo()
	repo.Remote = cmp.Or(r.Remote, repo.Remote)
	secret := backup.Secret{KeyFile: r.KeyFile, Passphrase: func() (string, error) {
		if len(r.Passphrase) == 0 {
			return "", api.Fail(api.NeedsPassphrase, "the mirror needs its passphrase")
		}
		return string(r.Passphrase), nil
	}}
	plan, err := repo.Plan(ctx, backup.Request{Path: r.Path, At: r.At, Remote: r.Mirror, Servers: r.Servers, Secret: secret})
	if err == nil {
		m.restoring.Store(&plannedRestore{repo, plan})
	}
	return api.RestorePlan{Plan: plan, Writes: !plan.Empty()}, err
}

func (m *Machine) restore(ctx context.Context, _ api.None) (api.None, error) {
	planned := m.restoring.Swap(nil)
	if planned == nil {
		return api.None{}, api.Fail(api.BadRequest, "no restore has been planned")
	}
	return api.None{}, planned.repo.Restore(ctx, planned.plan)
}

// Integration is the user's settings.json, as far as our hooks go.
func (m *Machine) Integration() (integration.Settings, error) {
	self, err := service.Executable()
	return integration.Settings{Path: m.Archive().Folder().Path("settings.json"), Self: self}, err
}

func (m *Machine) integrate(_ context.Context, w api.Wiring) (changed bool, err error) {
	settings, err := m.Integration()
	if err != nil {
		return false, err
	}
	return settings.Set(w.Wired)
}

func (m *Machine) installSkill(context.Context, api.None) (api.Outcome, error) {
	path, changed, err := skill.Install(m.Archive().Folder())
	line := "The skill is already up to date: " + path
	if changed {
		line = "Installed the skill: " + path + `. Now tell any Claude Code session: "waterbear yourself".`
	}
	return api.Outcome{OK: true, Lines: []string{line}}, err
}

func (m *Machine) journal(ctx context.Context, t api.Transcripts) (api.Journaled, error) {
	entries, err := m.Archive().Journal(ctx, t.Paths)
	if entries == nil {
		return api.Journaled{}, err
	}
	return api.Journaled{Entries: entries, Failure: core.Describe("", err)}, nil
}
