// Package local is this machine as a client sees it. What changes something goes through the
// guard, which is started if need be; what only reads works without it.
package local

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive"
	"waterbear/core/kind"
	"waterbear/core/machine/config"
	"waterbear/core/machine/far"
	"waterbear/core/machine/home"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
	"waterbear/core/machine/watch"
)

// Machine is one user's waterbear, seen from this process.
type Machine struct {
	store.Store
	Env     core.Env
	Version string
	// Terminal is set where ssh may ask its questions, and Serving where the requests come from another machine.
	Terminal, Serving bool
	// Far returns the links to the hosts.
	Far func() *far.Hosts

	// These are made on first use, since a request to the guard needs none of them.
	world func() *observe.World
	front func() *api.Server
	// actor is who runs this process.
	actor   func() core.Actor
	watcher func() *watch.Watcher
	// packed is the files of the last move that was packed.
	packed atomic.Pointer[[]kind.File]
	// restoring is the last plan of a restore, with the repository that it reads.
	restoring atomic.Pointer[plannedRestore]
	// counting lets git run in one checkout at a time.
	counting sync.Mutex
}

// New finds the state folder that an environment points to.
func New(env core.Env, version string) (*Machine, error) {
	h, err := home.Find(env)
	m := &Machine{Home: h, Env: env, Version: version}
	m.world = sync.OnceValue(func() *observe.World { return observe.NewWorld(h, env, m.Settings()) })
	m.front = sync.OnceValue(m.newFront)
	m.actor = sync.OnceValue(m.identify)
	m.Far = sync.OnceValue(m.newHosts)
	m.watcher = sync.OnceValue(func() *watch.Watcher { return watch.New(func(error) {}) })
	return m, err
}

// Settings returns config.toml or, if that has a mistake, the last good settings.
func (m *Machine) Settings() config.Config {
	settings, _ := config.Load(m.Home)
	return settings
}

// Archive is what the user has in Claude Code's folders.
func (m *Machine) Archive() archive.Archive { return archive.Archive{Store: m.Store, Env: m.Env} }

// Guard is the guard's socket.
func (m *Machine) Guard() api.Socket { return api.Socket(m.Socket()) }

// Service starts and stops the guard.
func (m *Machine) Service() service.Service {
	return service.Service{Home: m.Home, Env: m.Env, Forced: m.Settings().Service.Name}
}

// self is this process as the guard would see it.
func self() api.Peer { return proc.Ancestry(os.Getpid()) }

func (m *Machine) identify() core.Actor {
	all, _ := m.LoadAll() // without records, an agent is still known by its variables and as a session
	return m.world().Origin(self(), all.Agents).Actor
}

// Installed loads an agent's record, and refuses one that has been uninstalled.
func (m *Machine) Installed(name string) (core.Agent, error) {
	a, err := m.Load(name)
	removed := err == nil && !a.Installed()
	if removed || errors.Is(err, core.ErrNoAgent) {
		all, _ := m.LoadAll() // without records, no name is suggested
		return a, all.NoAgent(name)
	}
	return a, err
}

// Call makes a request about some agents. The guard is not started for a name that does not exist.
func Call[P, R any](ctx context.Context, m *Machine, method api.Method[P, R], params P, names ...string) (result R, err error) {
	for _, name := range names {
		if _, err := m.Installed(name); err != nil {
			return result, err
		}
	}
	if _, err := m.Service().Ensure(ctx, m.Version, false); err != nil {
		return result, err
	}
	return api.Ask(ctx, m.Guard(), m.Version, method, params)
}

// Order starts, stops, restarts or converges agents.
func (m *Machine) Order(ctx context.Context, method api.Method[api.Names, []api.Outcome], n api.Names) ([]api.Outcome, error) {
	if n.All {
		if all, err := m.LoadAll(); err != nil || all.Empty() {
			return []api.Outcome{}, err
		}
	}
	return Call(ctx, m, method, n, n.Names...)
}

// Rename renames an agent.
func (m *Machine) Rename(ctx context.Context, r api.Renaming) (api.Outcome, error) {
	if err := core.CheckName(r.New); err != nil {
		return api.Outcome{}, err
	}
	return Call(ctx, m, api.Rename, r, r.Old)
}

// Send speaks to an agent as its user.
func (m *Machine) Send(ctx context.Context, message api.Message) (api.Reply, error) {
	if err := api.CheckText(message.Text); err != nil {
		return api.Reply{}, err
	}
	return Call(ctx, m, api.Send, message, message.Name)
}
