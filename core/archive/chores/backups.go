package chores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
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
var mostWatched = map[bool]int{true: 16, false: 128}[runtime.GOOS == core.MacOS]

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
			tree := repo.Scan()
			b.next = began.Add(time.Since(began) * 10000) // so scanning a large folder takes 0.01% of a core
			c.watch(key, repo, b, tree)
			c.snapshot(ctx, repo, b, tree)
		}
		c.Board.Problem("deleted "+string(dir), repo.Alarm())
	}
}

func (c *Chores) snapshot(ctx context.Context, repo backup.Repo, b *backedUp, tree backup.Tree) {
	stamp := tree.Stamp()
	if len(tree.Files) == 0 && !home.Exists(repo.Dir()) {
		return
	}
	if stamp != b.taken {
		result, err := repo.Take(ctx, tree)
		c.Board.Problem("backup", core.Describe("The backup failed, and is being tried again: ", err))
		if err != nil {
			b.next = time.Time{}
			return
		}
		b.taken = stamp
		c.nameSkipped(repo, result.Skipped)
	}
	// Only one folder can have the mirror, and that is the user's main one.
	if repo.Remote == "" || repo.Claude != claude.DirOf(c.Env) || stamp == b.pushed || repo.Alarm() != "" || time.Now().Before(b.retry) {
		return
	}
	err := repo.Mirror(ctx, tree, false)
	switch {
	case errors.Is(err, backup.ErrNoKey):
		c.Board.Problem("mirror", core.Describe("The backup is only local: ", err))
		return
	case err != nil:
		b.retry = time.Now().Add(2 * time.Minute)
		b.next = b.retry
	default:
		b.pushed = stamp
	}
	c.Board.SetProblem("mirror", core.Describe("The mirror was not updated: ", err))
}

// nameSkipped tells a person, once, of something that they would expect to be backed up.
func (c *Chores) nameSkipped(repo backup.Repo, skipped []backup.Skipped) {
	file := filepath.Join(repo.Dir(), "waterbear-skipped")
	told, _ := os.ReadFile(file)
	var all, news []string
	for _, s := range skipped {
		if line := fmt.Sprintf("%s (%s)", core.Line(s.Path), s.Why); !s.Expected() && s.Why != backup.LinkedGit {
			all = append(all, line)
			if !slices.Contains(strings.Split(string(told), "\n"), line) {
				news = append(news, line)
			}
		}
	}
	if len(news) > 0 {
		c.Board.Alert(core.Event{Text: core.Text(core.Excerpt("Not backed up: "+strings.Join(news, ", "), 400))})
		_ = home.Refresh(file, []byte(strings.Join(all, "\n"))) // at worst, it is said again
	}
}

// watch ignores Claude Code's own data, which changes at every turn.
func (c *Chores) watch(key string, repo backup.Repo, b *backedUp, tree backup.Tree) {
	folders := slices.Clone(tree.Folders[:min(len(tree.Folders), mostWatched)])
	c.Files.Set(key, func(changed string) {
		if repo.Concerns(changed) {
			b.changed.Raise()
			c.backups.Raise()
		}
	}, append(folders, repo.Dir())...)
}
