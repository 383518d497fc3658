package control

import (
	"context"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/backup"
	"waterbear/core/claude"
)

// Repo is the history of the user's Claude Code folder.
func (c *Control) Repo() backup.Repo {
	return backup.Repo{Home: c.Home, Claude: c.Claude(), Env: c.Env, Remote: c.Settings().Backup.Remote}
}

// Amnesiacs lists the agents whose transcripts are missing or have lost turns.
func (c *Control) Amnesiacs() (names []string) {
	all, _ := c.LoadAll() // with no records there is nothing to restore
	for _, a := range all.Installed() {
		path, _ := claude.DirOf(a.Spec.Environ()).Locate(a.Spec.Dir, a.Pin.ID)
		if a.Spec.Kind == core.KindClaude && backup.Lacks(path, backup.CopyPath(c.Store, a.ID, a.Pin.ID)) {
			names = append(names, a.Name)
		}
	}
	return names
}

// RestoreTranscripts has the guard put transcripts back, since it is the one that keeps the copies.
func (c *Control) RestoreTranscripts(ctx context.Context, names []string) ([]api.Outcome, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return Call(ctx, c, api.Recover, api.Names{Names: names})
}
