package guard

import (
	"slices"
	"sync"
	"time"

	"waterbear/core"
)

// gate lets bodies start as core.Admit says.
type gate struct {
	mu       sync.Mutex
	starting map[*Keeper]turn
	queue    []waiter
	// proven is when a body last came up, for each login.
	proven map[string]time.Time
}

type waiter struct {
	keeper *Keeper
	login  string
}

type turn struct {
	login string
	timer *time.Timer
}

func newGate() *gate { return &gate{starting: map[*Keeper]turn{}, proven: map[string]time.Time{}} }

// enter reports whether it is k's turn. If not, k is poked when it is.
func (g *gate) enter(k *Keeper, login string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	queued := slices.ContainsFunc(g.queue, func(w waiter) bool { return w.keeper == k })
	if _, admitted := g.starting[k]; !admitted && !queued {
		g.queue = append(g.queue, waiter{k, login})
		g.admit(k)
	}
	_, admitted := g.starting[k]
	return admitted
}

// admit pokes those whom it lets in, but for the one that is asking.
func (g *gate) admit(asking *Keeper) {
	var starting, queue []core.Starter
	for _, t := range g.starting {
		starting = append(starting, core.Starter{Login: t.login})
	}
	for _, w := range g.queue {
		queue = append(queue, core.Starter{Login: w.login, Proven: g.proven[w.login]})
	}
	now := time.Now().Round(0)
	for _, i := range slices.Backward(core.Admit(starting, queue, now)) {
		k := g.queue[i].keeper
		g.starting[k] = turn{queue[i].Login, time.AfterFunc(queue[i].Turn(now), func() { g.leave(k, false) })}
		g.queue = slices.Delete(g.queue, i, i+1)
		if k != asking {
			k.Poke()
		}
	}
}

// leave ends k's turn, if it has one. up means that its body has come up.
func (g *gate) leave(k *Keeper, up bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t, admitted := g.starting[k]
	if !admitted {
		return
	}
	t.timer.Stop()
	delete(g.starting, k)
	if up {
		g.proven[t.login] = time.Now().Round(0)
	}
	g.admit(nil)
}
