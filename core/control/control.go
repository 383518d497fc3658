// Package control is what the commands and the dashboard call. What changes something goes
// through the guard, which is started if need be; what only reads works without it.
package control

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/install"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
)

// Control is one user's waterbear, seen from this process.
type Control struct {
	store.Store
	Env     core.Env
	Version string

	// world is made on first use, since a request to the guard needs none of it.
	world func() *observe.World
}

// New finds the Home that an environment points to.
func New(env core.Env, version string) (*Control, error) {
	h, err := home.Find(env)
	c := &Control{Store: store.Store{Home: h}, Env: env, Version: version}
	c.world = sync.OnceValue(func() *observe.World { return observe.NewWorld(h, env, c.Settings()) })
	return c, err
}

// Settings returns config.toml or, if that has a mistake, the last good settings.
func (c *Control) Settings() config.Config {
	settings, _ := config.Load(c.Home)
	return settings
}

// Claude is the user's Claude Code folder.
func (c *Control) Claude() claude.Dir { return claude.DirOf(c.Env) }

// Guard is the guard's socket.
func (c *Control) Guard() api.Socket { return api.Socket(c.Socket()) }

// Service starts and stops the guard.
func (c *Control) Service() service.Service {
	return service.Service{Home: c.Home, Env: c.Env, Forced: c.Settings().Service.Name}
}

// self is this process as the guard would see it.
func self() api.Peer { return proc.Lineage(os.Getpid()) }

// Installed loads an agent's record, and refuses one that has been uninstalled.
func (c *Control) Installed(name string) (core.Agent, error) {
	a, err := c.Load(name)
	if err == nil && !a.Installed() {
		err = store.NoAgent(name)
	}
	return a, err
}

// Call makes a request about some agents. The guard is not started for a name that does not exist.
func Call[P, R any](ctx context.Context, c *Control, m api.Method[P, R], params P, names ...string) (result R, err error) {
	for _, name := range names {
		if _, err := c.Installed(name); err != nil {
			return result, err
		}
	}
	if _, err := c.Service().Ensure(ctx, c.Version, false); err != nil {
		return result, err
	}
	return m.Call(ctx, c.Guard(), params)
}

// Order starts, stops, restarts or converges agents.
func (c *Control) Order(ctx context.Context, m api.Method[api.Names, []api.Outcome], n api.Names) ([]api.Outcome, error) {
	if n.All {
		if all, err := c.LoadAll(); err != nil || len(all.Installed())+len(all.Damaged) == 0 {
			return []api.Outcome{}, err
		}
	}
	return Call(ctx, c, m, n, n.Names...)
}

// Rename renames an agent.
func (c *Control) Rename(ctx context.Context, r api.Renaming) (api.Outcome, error) {
	if err := core.CheckName(r.New); err != nil {
		return api.Outcome{}, err
	}
	return Call(ctx, c, api.Rename, r, r.Old)
}

// Send speaks to an agent as its user.
func (c *Control) Send(ctx context.Context, m api.Message) (api.Reply, error) {
	if err := api.CheckText(m.Text); err != nil {
		return api.Reply{}, err
	}
	return Call(ctx, c, api.Send, m, m.Name)
}

// Read returns an agent's last answer or its screen.
func (c *Control) Read(ctx context.Context, r api.Reading) (api.Reply, error) {
	reply, err := api.Read.Call(ctx, c.Guard(), r)
	if !errors.Is(err, api.ErrNoGuard) {
		return reply, err
	}
	sight, err := c.Look(ctx, r.Name, observe.Also{})
	if err != nil {
		return reply, err
	}
	text, err := c.world().Read(ctx, sight.Agent, r.Screen)
	return api.Reply{Name: r.Name, State: sight.View.State, Text: core.Text(text)}, err
}

// Dialog reads the question that an agent is asking.
func (c *Control) Dialog(ctx context.Context, name string) (core.Dialog, error) {
	return Call(ctx, c, api.Dialog, api.Name{Name: name}, name)
}

// Answer gives a person's choice to a dialog, if that one is still on the screen.
func (c *Control) Answer(ctx context.Context, choice api.Choice) (api.Outcome, error) {
	return api.Answer.Call(ctx, c.Guard(), choice)
}

// Seen marks an agent's last turn as looked at. Without a guard there is nothing to tell.
func (c *Control) Seen(ctx context.Context, name string) {
	_, _ = api.Seen.Call(ctx, c.Guard(), api.Name{Name: name})
}

// Screen follows an agent's pane until it closes or ctx ends.
func (c *Control) Screen(ctx context.Context, name string, show func(string)) error {
	return api.Screen.Stream(ctx, c.Guard(), api.Name{Name: name}, func(s string) bool { show(s); return true })
}

// Report leaves a program's own word about itself, as a hook does.
func (c *Control) Report(h core.Hook) error {
	token := c.Env.Get(install.LaunchVariable)
	if token == "" {
		return errors.New("report works only from inside a program that waterbear keeps alive")
	}
	if id := h.Conversation; len(id) > 200 || core.Line(id) != id || strings.HasPrefix(id, "-") {
		return errors.New("an id must be one short line, and cannot start with -")
	}
	h.At = time.Now()
	return c.PutHook(token, h)
}
