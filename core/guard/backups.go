package guard

import (
	"log/slog"
	"runtime"
	"time"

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
	changed     signal
}

// mostWatched bounds the folders watched for a backup. The tick finds changes in the others.
// macOS spends a descriptor on each file in them.
var mostWatched = map[bool]int{true: 16, false: 128}[runtime.GOOS == "darwin"]

func (c *chores) backUp() {
	g := c.g
	settings := c.g.Config().Backup
	for _, dir := range g.claudeDirs() {
		b := c.backedUp[dir]
		if b == nil {
			b = &backedUp{changed: newSignal()}
			c.backedUp[dir] = b
		}
		repo := backup.Repo{Home: g.Home, Claude: dir, Env: g.Options.Env, Remote: settings.Remote}
		key := "backup " + string(dir)
		if b.settings != settings {
			*b = backedUp{settings: settings, changed: b.changed}
			g.board.setProblem("mirror", "")
		}
		if !settings.Enabled {
			g.files.Set(key, nil)
			g.board.setProblem("backup", "")
			g.board.setProblem("deleted "+string(dir), "")
			continue
		}
		if b.changed.taken() || time.Now().After(b.next) {
			began := time.Now()
			tree := backup.Scan(dir)
			b.next = began.Add(time.Since(began) * 10000) // so scanning a large folder takes 0.01% of a core
			g.files.Set(key, func(string) { b.changed.raise(); c.backups.raise() }, append(tree.Folders[:min(len(tree.Folders), mostWatched)], repo.Dir())...)
			c.snapshot(repo, b, tree)
		}
		g.problem("deleted "+string(dir), repo.Alarm())
	}
}

func (c *chores) snapshot(repo backup.Repo, b *backedUp, tree backup.Tree) {
	g := c.g
	stamp := tree.Stamp()
	if len(tree.Files) == 0 && home.Stamp(repo.Dir()) == "" {
		return
	}
	if stamp != b.taken {
		_, err := repo.Take(g.ctx, tree)
		b.taken = stamp
		g.problem("backup", describe("The backup failed: ", err))
	}
	// Only one folder can have the mirror, and that is the user's main one.
	if repo.Remote == "" || repo.Claude != claude.DirOf(g.Options.Env) || stamp == b.pushed || repo.Alarm() != "" || time.Now().Before(b.retry) {
		return
	}
	left, err := repo.Mirror(g.ctx, tree, false)
	g.board.setProblem("mirror", describe("The mirror was not updated: ", err))
	if err != nil {
		b.retry = time.Now().Add(2 * time.Minute)
		return
	}
	b.pushed = stamp
	for _, file := range left {
		slog.Info("left out of the mirror", "path", file.Path, "why", file.Why)
	}
}
