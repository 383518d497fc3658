package guard

import (
	"slices"
	"sync"
	"time"
)

// gate lets one body start at a time, so that a boot neither swamps the machine nor has every
// agent refresh the same login at once.
type gate struct {
	mu     sync.Mutex
	holder *Keeper
	timer  *time.Timer
	queue  []*Keeper
}

// turn is the longest that a slow start holds up the next.
const turn = 3 * time.Second

// enter reports whether it is k's turn. If not, k is poked when it is.
func (g *gate) enter(k *Keeper) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holder == nil {
		g.admit(k)
	}
	if g.holder != k && !slices.Contains(g.queue, k) {
		g.queue = append(g.queue, k)
	}
	return g.holder == k
}

func (g *gate) admit(k *Keeper) {
	g.holder = k
	g.timer = time.AfterFunc(turn, func() { g.leave(k) })
}

// leave ends k's turn, if it has it.
func (g *gate) leave(k *Keeper) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holder != k {
		return
	}
	g.timer.Stop()
	g.holder = nil
	if len(g.queue) > 0 {
		g.admit(g.queue[0])
		g.queue = slices.Delete(g.queue, 0, 1)
		g.holder.Poke()
	}
}
