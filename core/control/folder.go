package control

import (
	"context"
	"io/fs"
	"os"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/journal"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
)

// Repo is the history of the user's Claude Code folder.
func (c *Control) Repo() backup.Repo {
	return backup.Repo{Home: c.Home, Claude: c.Claude(), Env: c.Env, Remote: c.Settings().Backup.Remote}
}

// Amnesiacs lists the agents whose transcripts are missing or have lost turns.
func (c *Control) Amnesiacs() (names []string) {
	all, _ := c.LoadAll() // with no records there is nothing to restore
	for _, a := range all.Installed() {
		path, _ := claude.TranscriptOf(a, a.Pin)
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

// Journal writes the notes of some transcripts, or of all.
func (c *Control) Journal(ctx context.Context, paths []string) ([]journal.Entry, error) {
	settings, err := config.Load(c.Home)
	if err != nil && settings.Journal.Folder == "" {
		return nil, err
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		all, _ := c.LoadAll() // they only add other Claude Code folders
		for _, dir := range claude.DirsOf(c.Env, all.Agents) {
			names, _ := fs.Glob(os.DirFS(dir.Projects()), "*/*.jsonl")
			for _, name := range names {
				paths = append(paths, dir.Path("projects", name))
			}
		}
	}
	return journal.Journal{Journal: settings.Journal, Home: c.Home, Env: c.Env}.Write(ctx, paths...)
}
