// Package guard carries out core's decisions. Each agent has a keeper, which observes, plans and
// applies on a goroutine of its own, so that a slow one holds up no other.
package guard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/guard/board"
	"waterbear/core/machine/parallel"
)

// Options are what a guard runs on.
type Options struct {
	Store Store
	Board *board.Board
	// Open gives an agent its view of the machine, which calls poke when that may have changed.
	Open func(a core.Agent, poke func()) Machine
	Now  func() time.Time
	// TurnEnded is called when any agent finishes a turn.
	TurnEnded func()
	// Log is where the details of a fault are.
	Log string
}

// Guard gives every record a keeper.
type Guard struct {
	Options
	Roster
	// ctx ends with the guard. Work on an agent uses it, so that a client that goes away cannot cut it short.
	ctx  context.Context //nolint:containedctx // see above
	gate *gate
	// Looked is closed once every agent has had its first look, or after a second.
	Looked chan struct{}
	// repairing is held while damaged records are read again.
	repairing sync.Mutex
}

// Start keeps every stored agent until ctx ends.
func Start(ctx context.Context, o Options) (*Guard, error) {
	g := &Guard{Options: o, ctx: ctx, gate: newGate(), Looked: make(chan struct{})}
	all, err := g.Store.LoadAll()
	if err != nil {
		return nil, err
	}
	g.setDamaged(all.Damaged)
	keepers := make([]*Keeper, len(all.Agents))
	parallel.Each(len(keepers), func(i int) { keepers[i] = g.add(all.Agents[i]) })
	go g.begin(keepers)
	return g, nil
}

// begin sets the keepers going a few at a time, which leaves the guard free to answer, and after a second all the rest.
func (g *Guard) begin(keepers []*Keeper) {
	const atOnce = 16
	late, cancel := context.WithTimeout(g.ctx, time.Second) // a slow agent shows as unknown meanwhile
	defer cancel()
	defer close(g.Looked)
	parallel.Wide(len(keepers), atOnce, func(i int) {
		go keepers[i].run()
		select {
		case <-keepers[i].looked:
		case <-late.Done():
		}
	})
}

func (g *Guard) add(a core.Agent) *Keeper {
	k := newKeeper(g, a)
	g.enrol(k, a)
	if a.Installed() {
		g.Board.Put(core.Unobserved(a, "the guard has not looked yet"))
	}
	return k
}

// Create returns a keeper for an agent that is about to be installed.
func (g *Guard) Create(id, name string) *Keeper {
	k := g.add(core.Agent{ID: id, Name: name, Want: core.WantUninstalled})
	go k.run()
	return k
}

// Tick has agents looked at, in case an event was missed: all, or those that are not at rest.
func (g *Guard) Tick(all bool) {
	g.RetryDamaged()
	for _, k := range g.all() {
		k.checkProgress()
		if all || !k.Sight().View.AtRest() {
			k.Poke()
		}
	}
}

// StoreAgain writes every record to a state folder that has been deleted.
func (g *Guard) StoreAgain(ctx context.Context) (err error) {
	for _, k := range g.all() {
		err = errors.Join(err, k.Do(ctx, (*Loop).StoreAgain))
	}
	return err
}

// Wait lets work in hand reach the disk once ctx has ended, but does not wait for a keeper that is stuck.
func (g *Guard) Wait() {
	timeout := time.NewTimer(2 * time.Second)
	defer timeout.Stop()
	for _, k := range g.all() {
		select {
		case <-k.gone:
		case <-timeout.C:
			return
		}
	}
}

// RetryDamaged takes on records that a person has repaired.
func (g *Guard) RetryDamaged() {
	g.repairing.Lock()
	defer g.repairing.Unlock()
	var still []core.Damage
	var repaired []*Keeper
	for _, d := range g.damagedNow() {
		a, err := g.Store.Load(d.Name)
		switch {
		case errors.Is(err, core.ErrNoAgent):
		case err != nil || g.Records().Owner(a.Pin.ID) != "" || g.ByID(a.ID) != nil:
			still = append(still, d)
		default:
			repaired = append(repaired, g.add(a))
		}
	}
	g.setDamaged(still)
	for _, k := range repaired {
		go k.run()
	}
}

func (g *Guard) setDamaged(damaged []core.Damage) {
	before := g.swapDamaged(damaged)
	lists := func(list []core.Damage, name string) bool {
		return slices.ContainsFunc(list, func(d core.Damage) bool { return d.Name == name })
	}
	for _, d := range before {
		if !lists(damaged, d.Name) {
			g.Board.Remove(d.Name)
		}
	}
	for _, d := range damaged {
		g.Board.Put(core.Damaged(d.Name, d))
		if !lists(before, d.Name) {
			g.Board.Alert(core.Event{Agent: core.Text(d.Name), State: core.Broken, Text: core.Text(d.Error())})
		}
	}
}
