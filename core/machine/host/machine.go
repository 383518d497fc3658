// Package host is the real machine under a guard: tmux, processes, files and the network.
package host

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"waterbear/core"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/home"
	"waterbear/core/machine/layout"
	"waterbear/core/machine/netprobe"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/store"
	"waterbear/core/machine/wake"
	"waterbear/core/machine/watch"
	"waterbear/systemd"
	"waterbear/tmux"
)

// Options say whose machine it is.
type Options struct {
	// Self is the path that launchers and hooks run this program by, and Service what runs the guard.
	Self, Service string
	// ShowSessions is given the sessions that no agent keeps, whenever they may have changed.
	ShowSessions func([]core.SessionView)
	// Problem reports, or with no text withdraws, a fault of the whole machine.
	Problem func(topic, text string)
}

// Machine is what the agents of one guard share.
type Machine struct {
	Options
	*observe.World
	Files *watch.Watcher

	ctx       context.Context //nolint:containedctx // it ends with the guard, and every watch with it
	terminals watch.Terminals
	ticks     int
	// sessionsChanged and pollWanted wake followSessions and pollScreens.
	sessionsChanged, pollWanted wake.Signal

	mu      sync.Mutex
	hosts   map[string]*Host
	servers map[core.Tmux]*layout.Server
}

// New watches a machine until ctx ends.
func New(ctx context.Context, w *observe.World, o Options) *Machine {
	files := watch.New(func(cause error) {
		o.Problem("watches", core.Describe("Files cannot be watched, so changes are noticed up to a second late. "+
			"Raise fs.inotify.max_user_watches and max_user_instances, and run `waterbear guard start`: ", cause))
	})
	m := &Machine{
		Options: o, World: w, Files: files, ctx: ctx, sessionsChanged: wake.New(), pollWanted: wake.New(),
		hosts: map[string]*Host{}, servers: map[core.Tmux]*layout.Server{},
	}
	w.OwnBodies = m.ownBodies
	w.Net = &netprobe.Monitor{Now: w.Now, Changed: m.pokeAll}
	context.AfterFunc(ctx, func() {
		m.terminals.Close()
		_ = files.Close()
	})
	_ = os.MkdirAll(w.Store.HookDir(), 0o700) // a hook makes it too
	files.Set("hooks", func(path string) {
		token := store.HookToken(path)
		if strings.HasPrefix(token, ".") { // one that is still being written
			return
		}
		m.pokeWhere(func(a *core.Agent) bool { return a.Run.Body.Token == token || path == w.Store.HookDir() })
	}, w.Store.HookDir())
	m.watchProgram()
	return m
}

// Follow begins to watch for what belongs to no one agent. Each agent must have been opened.
func (m *Machine) Follow() {
	m.watchRegistry(m.Kinds.Sessions().Accounts(nil)[0])
	parallel.Keep("following sessions", m.followSessions)
	parallel.Keep("reading screens", m.pollScreens)
}

// Tick catches what events missed. It starts no process.
func (m *Machine) Tick() {
	m.Files.Rearm()
	m.RefreshShared()
	tokens := map[string]bool{}
	const ticksForOldPins = 20
	m.ticks++
	for h, a := range m.agents() {
		tokens[a.Run.Body.Token] = true
		if m.ticks%ticksForOldPins == 1 {
			a.Earlier = m.Store.AllPins(a)
		}
		h.copyEarlier(a)
	}
	m.Store.SweepHooks(func(token string) bool { return tokens[token] })
	m.mu.Lock()
	servers := slices.Collect(maps.Values(m.servers))
	m.mu.Unlock()
	for _, s := range servers {
		parallel.Go("looking at tmux", func() { s.Tick(m.ctx) })
	}
	m.sessionsChanged.Raise()
}

// agents returns each host with the record that it was last given.
func (m *Machine) agents() map[*Host]core.Agent {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := make(map[*Host]core.Agent, len(m.hosts))
	for _, h := range m.hosts {
		all[h] = h.agent
	}
	return all
}

// pokeWhere reports whether any agent passed the test.
func (m *Machine) pokeWhere(is func(*core.Agent) bool) (found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, h := range m.hosts {
		if is(&h.agent) {
			h.poke()
			found = true
		}
	}
	return found
}

func (m *Machine) pokeAll() { m.pokeWhere(func(*core.Agent) bool { return true }) }

func (m *Machine) ownBodies() map[int]bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	pids := make(map[int]bool, len(m.hosts))
	for _, h := range m.hosts {
		if a := &h.agent; a.Want != core.WantUninstalled && a.Run.Body.Holds == a.Pin.ID {
			pids[a.Run.Body.PID()] = true
		}
	}
	return pids
}

func (m *Machine) wanted(id string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.hosts[id]
	return h != nil && h.agent.Want == core.WantRunning
}

// layoutOf returns the keeper of a tmux server's layout.
func (m *Machine) layoutOf(t core.Tmux) *layout.Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.servers[t] != nil {
		return m.servers[t]
	}
	var scopes [][]string
	if m.Service == core.ServiceSystemd {
		scopes = systemd.Scopes
	}
	m.servers[t] = &layout.Server{
		Client: m.Tmux(t), Scopes: scopes, File: m.Store.Path("layouts", home.Tag(t.Socket)+".json"), Wanted: m.wanted, Closed: func(pane tmux.Pane) { m.paneClosed(t, pane) },
		Looked: func(pane string) {
			m.pokeWhere(func(a *core.Agent) bool { return a.Run.Body.Pane == pane && a.Spec.Tmux == t })
		},
		Ended: func() { m.pokeWhere(func(a *core.Agent) bool { return a.Spec.Tmux == t }) },
	}
	return m.servers[t]
}

// watchServer follows a tmux server's layout, and mends its socket before another server can take the place.
func (m *Machine) watchServer(t core.Tmux) {
	server := m.layoutOf(t)
	server.Watch(m.ctx)
	m.Files.Set("tmux "+t.Socket, func(string) {
		parallel.Go("mending a tmux socket", func() {
			server.Tick(m.ctx)
			m.pokeWhere(func(a *core.Agent) bool { return a.Spec.Tmux == t && a.Run.Body.Health.Socket != home.Stamp(t.Socket) })
		})
	}, t.Socket)
}

// RefreshShared reads again what the kinds know of all conversations.
func (m *Machine) RefreshShared() { m.Kinds.Sessions().Refresh() }

// RetireBash unloads a job of the bash waterbear's.
func (m *Machine) RetireBash(ctx context.Context, job core.BashJob) error {
	return bashwb.Retire(ctx, job, m.Store.User, m.Env)
}

// RecordPath is the file of an agent's record.
func (m *Machine) RecordPath(name string) string { return m.Store.RecordPath(name) }

// CommandOf says what a text would do if it were typed into an agent as it is.
func (m *Machine) CommandOf(a core.Agent, text string) core.Command { return m.Kind(a).CommandOf(text) }
