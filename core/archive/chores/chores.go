// Package chores is the guard's background work on the archive: backups, the journal and budgets.
package chores

import (
	"context"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/wake"
	"waterbear/core/machine/watch"
)

// Board is where chores tell a person what went wrong.
type Board interface {
	Alert(core.Event)
	// Problem shows a fault until it is cleared with "", and alerts once. SetProblem only shows it.
	Problem(key, text string)
	SetProblem(key, text string) bool
}

// Options are what chores work on.
type Options struct {
	Home    home.Home
	Env     core.Env
	Now     func() time.Time
	Config  func() config.Config
	Records func() core.Records
	Files   *watch.Watcher
	Board   Board
}

// Chores gives each kind of work its own goroutine, so that a slow remote or summary command holds up nothing else.
type Chores struct {
	Options
	backups, notes, spending wake.Signal

	backedUp map[claude.Dir]*backedUp
	noted    map[string]noted
	meter    *usage.Meter
}

// New returns chores that have not begun.
func New() *Chores {
	return &Chores{backups: wake.New(), notes: wake.New(), spending: wake.New(), backedUp: map[claude.Dir]*backedUp{}}
}

// Quiet lets a burst of changes finish before anything is done about it.
const Quiet = time.Second

// Start does the chores until ctx ends.
func (c *Chores) Start(ctx context.Context, o Options) {
	c.Options = o
	go c.repeat(ctx, "The backup", c.backups, c.backUp)
	go c.repeat(ctx, "The journal", c.notes, c.writeNotes)
	go c.repeat(ctx, "The count of tokens", c.spending, c.checkBudgets)
	c.Tick()
}

// repeat does a chore whenever it is wanted. One that panics is shown as a problem, and tried again the next time.
func (c *Chores) repeat(ctx context.Context, name string, wanted wake.Signal, work func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-wanted:
			time.Sleep(Quiet)
			var problem string
			if parallel.Contain(name, func() { work(ctx) }) != nil {
				problem = name + " has met a fault in waterbear, and is being tried again. The details are in " + c.Home.GuardLog()
			}
			c.Board.Problem("fault: "+name, problem)
		}
	}
}

// Tick catches up on what no event has told of.
func (c *Chores) Tick() {
	c.backups.Raise()
	c.notes.Raise()
}

// TurnEnded notes that an agent has finished a turn.
func (c *Chores) TurnEnded() {
	c.notes.Raise()
	c.spending.Raise()
}

func (c *Chores) claudeDirs() []claude.Dir { return claude.DirsOf(c.Env, c.Records().Installed()) }
