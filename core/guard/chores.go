package guard

import (
	"time"

	"waterbear/core/archive/usage"
	"waterbear/core/kind/claude"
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

func describe(what string, err error) string {
	if err == nil {
		return ""
	}
	return what + err.Error()
}
