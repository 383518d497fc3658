package chores

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"waterbear/core"
	"waterbear/core/machine/wake"

	"waterbear/core/archive/backup"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
)

type backedUp struct {
	settings config.Backup
	// taken and pushed are the stamps of the tree when each was last done.
	taken, pushed string
	// next is the earliest that the tick scans again, and retry that a failed push is repeated.
	next, retry time.Time
	changed     wake.Signal
}

// mostWatched bounds the folders watched for a backup. The tick finds changes in the others.
// macOS spends a descriptor on each file in them.
var mostWatched = map[bool]int{true: 16, false: 128}[runtime.GOOS == "darwin"]

func (c *Chores) backUp(ctx context.Context) {
	settings := c.Config().Backup
	for _, dir := range c.claudeDirs() {
		b := c.backedUp[dir]
		if b == nil {
			b = &backedUp{changed: wake.New()}
			c.backedUp[dir] = b
		}
		repo := backup.Repo{Home: c.Home, Claude: dir, Env: c.Env, Remote: settings.Remote}
		key := "backup " + string(dir)
		if b.settings != settings {
			*b = backedUp{settings: settings, changed: b.changed}
			c.Board.SetProblem("mirror", "")
		}
		if !settings.Enabled {
			c.Files.Set(key, nil)
			c.Board.SetProblem("backup", "")
			c.Board.SetProblem("deleted "+string(dir), "")
			continue
		}
		if b.changed.Taken() || time.Now().After(b.next) {
			began := time.Now()
			tree := backup.Scan(dir)
			b.next = began.Add(time.Since(began) * 10000) // so scanning a large folder takes 0.01% of a core
			c.Files.Set(key, func(string) { b.changed.Raise(); c.backups.Raise() }, append(tree.Folders[:min(len(tree.Folders), mostWatched)], repo.Dir())...)
			c.snapshot(ctx, repo, b, tree)
		}
		c.Board.Problem("deleted "+string(dir), repo.Alarm())
	}
}

func (c *Chores) snapshot(ctx context.Context, repo backup.Repo, b *backedUp, tree backup.Tree) {
	stamp := tree.Stamp()
	if len(tree.Files) == 0 && home.Stamp(repo.Dir()) == "" {
		return
	}
	if stamp != b.taken {
		_, err := repo.Take(ctx, tree)
		b.taken = stamp
		c.Board.Problem("backup", core.Describe("The backup failed: ", err))
	}
	// Only one folder can have the mirror, and that is the user's main one.
	if repo.Remote == "" || repo.Claude != claude.DirOf(c.Env) || stamp == b.pushed || repo.Alarm() != "" || time.Now().Before(b.retry) {
		return
	}
	left, err := repo.Mirror(ctx, tree, false)
	c.Board.SetProblem("mirror", core.Describe("The mirror was not updated: ", err))
	if err != nil {
		b.retry = time.Now().Add(2 * time.Minute)
		return
	}
	b.pushed = stamp
	for _, file := range left {
		slog.Info("left out of the mirror", "path", file.Path, "why", file.Why)
	}
}
