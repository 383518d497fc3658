package guard

import (
	"errors"
	"maps"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/store"
)

// add registers a keeper, which the caller then runs.
func (g *Guard) add(a core.Agent) *keeper {
	k := newKeeper(g, a)
	g.mu.Lock()
	g.keepers[a.ID] = k
	g.mu.Unlock()
	if a.Installed() {
		g.board.put(core.View(a, core.Observation{}, core.Step{State: core.Unknown, Why: "the guard has not looked yet"}))
	}
	return k
}

func (g *Guard) all() []*keeper {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.keepers))
}

func (g *Guard) pokeAll() {
	for _, k := range g.all() {
		k.poke.raise()
	}
}

// find returns the keeper whose shared record passes a test, or nil.
func (g *Guard) find(is func(*core.Agent) bool) *keeper {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, k := range g.keepers {
		if is(&k.shared) {
			return k
		}
	}
	return nil
}

func (g *Guard) byToken(token string) *keeper {
	return g.find(func(a *core.Agent) bool { return token != "" && a.Run.Body.Token == token })
}

// named returns an installed agent's keeper.
func (g *Guard) named(name string) (*keeper, error) {
	if k := g.find(func(a *core.Agent) bool { return a.Name == name && a.Installed() }); k != nil {
		return k, nil
	}
	if _, err := g.records().Find(name); err != nil {
		return nil, err
	}
	return nil, store.NoAgent(name)
}

// records is the store as the keepers last shared it.
func (g *Guard) records() store.Records {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := store.Records{Damaged: g.damaged}
	for _, k := range g.keepers {
		all.Agents = append(all.Agents, k.shared)
	}
	return all
}

// ownerLocked names the installed agent that pins a conversation. Pins are taken and
// shared under the same lock, so no two agents can have the same one.
func (g *Guard) ownerLocked(conversation string) string {
	for _, k := range g.keepers {
		if k.shared.Pin.ID == conversation && k.shared.Installed() && conversation != "" {
			return k.shared.Name
		}
	}
	return ""
}

func (g *Guard) atHome() map[int]bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	pids := make(map[int]bool, len(g.keepers))
	for _, k := range g.keepers {
		if a := &k.shared; a.Installed() && a.Run.Body.Holds == a.Pin.ID {
			pids[a.Run.Body.PID()] = true
		}
	}
	return pids
}

func (g *Guard) setDamaged(damaged []store.Damage) {
	g.mu.Lock()
	before := g.damaged
	g.damaged = damaged
	g.mu.Unlock()
	for _, d := range before {
		if !slices.ContainsFunc(damaged, func(now store.Damage) bool { return now.Name == d.Name }) {
			g.board.remove(d.Name)
		}
	}
	for _, d := range damaged {
		g.board.put(core.Damaged(d.Name, d))
		if !slices.ContainsFunc(before, func(was store.Damage) bool { return was.Name == d.Name }) {
			g.alert(core.Event{Agent: core.Text(d.Name), State: core.Broken, Text: core.Text(d.Error())})
		}
	}
}

// retryDamaged takes on records that a person has repaired.
func (g *Guard) retryDamaged() {
	g.repairing.Lock()
	defer g.repairing.Unlock()
	all := g.records()
	var still []store.Damage
	var repaired []*keeper
	for _, d := range all.Damaged {
		a, err := g.Store.Load(d.Name)
		switch {
		case errors.Is(err, store.ErrNoAgent):
		case err != nil || all.Owner(a.Pin.ID) != "" || g.find(func(b *core.Agent) bool { return b.ID == a.ID }) != nil:
			still = append(still, d)
		default:
			repaired = append(repaired, g.add(a))
		}
	}
	g.setDamaged(still)
	for _, k := range repaired {
		go k.run(func() {})
	}
}
