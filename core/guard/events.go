package guard

import (
	"context"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
)

// watchShared subscribes to the files that belong to no one agent.
func (g *Guard) watchShared() {
	g.files.Set("hooks", func(path string) {
		if k := g.byToken(store.HookToken(path)); k != nil {
			k.poke.raise()
		}
	}, g.Store.HookDir())
	// An editor empties the file before it fills it, so the read waits for the writes to stop.
	reload := time.AfterFunc(time.Hour, func() {
		g.reloadConfig()
		g.board.setProblem("notify", "")
		g.chores.tick()
		g.pokeAll()
	})
	g.files.Set("config", func(string) { reload.Reset(100 * time.Millisecond) }, g.Home.Config)
	g.watchRegistry(claude.DirOf(g.Options.Env))
}

func (g *Guard) watchRegistry(dir claude.Dir) {
	g.files.Set(dir.Registry(), func(path string) {
		pid := claude.RegistryPID(path)
		if k := g.find(func(a *core.Agent) bool { return pid != 0 && a.Run.Body.PID() == pid }); k != nil {
			k.poke.raise()
			return
		}
		if path == dir.Registry() {
			g.pokeAll()
		}
		g.strays.raise()
	}, dir.Registry())
}

func (g *Guard) pokeWhere(is func(*core.Agent) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, k := range g.keepers {
		if is(&k.shared) {
			k.poke.raise()
		}
	}
}

func (g *Guard) claudeDirs() []claude.Dir {
	return claude.DirsOf(g.Options.Env, g.records().Installed())
}

// followStrays keeps track of the sessions that are not bodies, and tells the agents whose conversations they hold.
func (g *Guard) followStrays() {
	var before []core.Session
	for {
		agents := g.records().Installed()
		ours := map[int]bool{}
		for _, a := range agents {
			ours[a.Run.Body.PID()] = true
		}
		var now []core.Session
		for _, dir := range g.claudeDirs() {
			now = append(now, g.Sessions(dir, true)...)
		}
		now = slices.DeleteFunc(now, func(s core.Session) bool { return ours[s.Process.PID] })
		g.board.setSessions(observe.Strays(now, agents))
		for _, s := range slices.Concat(before, now) {
			if !slices.Contains(before, s) || !slices.Contains(now, s) {
				g.pokeWhere(func(a *core.Agent) bool { return a.Pin.ID == s.Conversation })
			}
		}
		before = now
		// A killed session leaves its file as it was, so its end is looked for while any is listed.
		var recheck <-chan time.Time
		if len(now) > 0 {
			recheck = time.After(5 * time.Second)
		}
		select {
		case <-g.ctx.Done():
			return
		case <-recheck:
		case <-g.strays:
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// watch subscribes to every event that could change the plan.
func (k *keeper) watch() {
	a := k.agent
	g := k.g
	var transcript string
	if k.seen.Traits.Native {
		transcript, _ = k.ob.Transcript()
		g.watchRegistry(claude.DirFor(a))
	}
	g.files.Set(k.id, func(string) { k.poke.raise() }, transcript, a.Spec.Doorbell)
	if a.Run.Body.Exists() && k.seen.Presence == core.Alive {
		g.layoutOf(a.Spec.Tmux).Watch(g.ctx)
		if k.seen.Traits.Polled {
			g.polls.raise()
		}
	}
	if k.seen.Traits.Native {
		k.watchKeys(a.Run.Body.Process)
	}
	wanted := map[core.Process]bool{a.Run.Body.Process: true, a.Todo.Handover.Caller: true}
	for _, h := range k.seen.Holders {
		wanted[h.Process] = true
	}
	k.await(wanted)
}

func (k *keeper) await(wanted map[core.Process]bool) {
	for p, stop := range k.awaited {
		if !wanted[p] {
			stop()
			delete(k.awaited, p)
		}
	}
	for p := range wanted {
		if p.PID == 0 || k.awaited[p] != nil {
			continue
		}
		ctx, stop := context.WithCancel(k.g.ctx)
		k.awaited[p] = stop
		go func() {
			// Where the kernel refuses a pidfd, as some sandboxes do, looking is all that is left.
			for proc.Wait(ctx, p) != nil && ctx.Err() == nil && proc.Alive(p) {
				time.Sleep(200 * time.Millisecond)
			}
			k.poke.raise()
		}()
	}
}
