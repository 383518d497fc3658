package guard

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/backup"
	"waterbear/core/claude"
	"waterbear/core/home"
	"waterbear/core/journal"
	"waterbear/core/usage"
)

// chores is the guard's background work. Each kind has its own goroutine, so that a slow
// remote or summary command holds up nothing else.
type chores struct {
	g                        *Guard
	backups, notes, spending signal

	backedUp map[claude.Dir]*backedUp
	noted    map[string]string
	meter    *usage.Meter
}

type backedUp struct {
	// taken and pushed are the stamps of the tree when each was last done.
	taken, pushed string
	// next is the earliest that the tick scans again, and retry that a failed push is repeated.
	next, retry time.Time
	changed     signal
}

func newChores(g *Guard) *chores {
	return &chores{g: g, backups: newSignal(), notes: newSignal(), spending: newSignal(), backedUp: map[claude.Dir]*backedUp{}, noted: map[string]string{}}
}

// quiet lets a burst of changes finish before anything is done about it.
const quiet = time.Second

func (c *chores) run() {
	go c.repeat(c.backups, c.backUp)
	go c.repeat(c.notes, c.writeNotes)
	go c.repeat(c.spending, c.checkBudgets)
	c.tick()
}

func (c *chores) repeat(wake signal, work func()) {
	for {
		select {
		case <-c.g.ctx.Done():
			return
		case <-wake:
			time.Sleep(quiet)
			work()
		}
	}
}

func (c *chores) tick() {
	c.backups.raise()
	c.notes.raise()
}

func (c *chores) turnEnded() {
	c.notes.raise()
	c.spending.raise()
}

// mostWatched bounds the folders watched for a backup. The tick finds changes in the others.
// macOS spends a descriptor on each file in them.
var mostWatched = map[bool]int{true: 16, false: 128}[runtime.GOOS == "darwin"]

func (c *chores) backUp() {
	g, settings := c.g, c.g.Config().Backup
	for _, dir := range g.claudeDirs() {
		b := c.backedUp[dir]
		if b == nil {
			b = &backedUp{changed: newSignal()}
			c.backedUp[dir] = b
		}
		repo, key := backup.Repo{Home: g.Home, Claude: dir, Env: g.Options.Env, Remote: settings.Remote}, "backup "+string(dir)
		if !settings.Enabled {
			g.files.Set(key, nil)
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
	g, stamp := c.g, tree.Stamp()
	if len(tree.Files) == 0 && home.Stamp(repo.Dir()) == "" {
		return
	}
	if stamp != b.taken {
		_, err := repo.Take(g.ctx, tree)
		b.taken = stamp
		g.problem("backup", describe("The backup failed: ", err))
	}
	// Only one folder can have the mirror, and that is the user's main one.
	if stamp += repo.Remote; repo.Remote == "" || repo.Claude != claude.DirOf(g.Options.Env) || stamp == b.pushed || repo.Alarm() != "" || time.Now().Before(b.retry) {
		return
	}
	left, err := repo.Mirror(g.ctx, tree, false)
	if g.board.setProblem("mirror", describe("The mirror was not updated: ", err)); err != nil {
		b.retry = time.Now().Add(10 * time.Minute)
		return
	}
	b.pushed = stamp
	for _, file := range left {
		slog.Info("left out of the mirror", "path", file.Path, "why", file.Why)
	}
}

func describe(what string, err error) string {
	if err == nil {
		return ""
	}
	return what + err.Error()
}

// writeNotes covers bodies that were killed or never end, for which no hook marks the close.
func (c *chores) writeNotes() {
	g := c.g
	j := journal.Journal{Journal: g.Config().Journal, Home: g.Home, Env: g.Options.Env}
	if j.Folder == "" {
		return
	}
	var paths []string
	stamps := map[string]string{}
	for _, a := range g.records().Installed() {
		for _, pin := range append(slices.Clone(a.Earlier[max(len(a.Earlier)-1, 0):]), a.Pin) {
			if !pin.Spoken || a.Spec.Kind != core.KindClaude || pin.ID == a.Pin.ID && a.Run.Turn.Open && time.Since(a.Run.Turn.Began) < time.Hour {
				continue
			}
			path, _ := claude.DirOf(a.Spec.Environ()).Locate(a.Spec.Dir, pin.ID)
			if stamps[path] = j.Folder + home.Stamp(path); stamps[path] != c.noted[path] {
				paths = append(paths, path)
			}
		}
	}
	if c.noted = stamps; len(paths) > 0 {
		_, err := j.Write(g.ctx, paths...)
		g.board.setProblem("journal", describe("Journal: ", err))
	}
}

// warned is the budgets that a person has been told about today.
type warned struct {
	Day  time.Time `json:"day"`
	Keys []string  `json:"keys"`
}

func (c *chores) checkBudgets() {
	g, budget := c.g, c.g.Config().Budget
	if len(budget.Agents)+len(budget.Models) == 0 {
		c.meter = nil
		return
	}
	today := usage.Midnight(g.Now(), 0)
	if c.meter == nil || !c.meter.Since.Equal(today) {
		c.meter = &usage.Meter{Since: today}
	}
	for _, dir := range g.claudeDirs() {
		c.meter.Read(dir)
	}
	var told warned
	file := g.Home.Path("budgets.json")
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &told) != nil || !told.Day.Equal(today) {
		told = warned{Day: today}
	}
	for _, over := range usage.Exceeded(c.meter.Rows(g.records().Agents), budget) {
		if slices.Contains(told.Keys, over.Key) {
			continue
		}
		told.Keys = append(told.Keys, over.Key)
		data, _ := json.Marshal(told)
		if err := home.Write(file, data); err != nil {
			slog.Warn(fmt.Sprintf("%s was not saved, so this alert may be repeated", file), "err", err)
		}
		g.alert(core.Event{Agent: over.Agent, Text: core.Text(over.Text)})
	}
}
