// Package guard is the one background process that keeps every agent's body alive.
// Each agent has a keeper, which observes, plans and applies on its own goroutine.
package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/layout"
	"waterbear/core/machine/netprobe"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
	"waterbear/core/machine/watch"
	"waterbear/systemd"
)

// Options say which guard to run.
type Options struct {
	Home home.Home
	Env  core.Env
	// Self is the path that launchers and hooks run this program by.
	Self, Version, Service string
}

// Guard is a running guard.
type Guard struct {
	Options
	*observe.World
	// ctx ends with the guard. Work on an agent uses it, so that a client that goes away cannot cut it short.
	ctx       context.Context //nolint:containedctx // see above
	started   time.Time
	files     *watch.Watcher
	terminals watch.Terminals
	board     board
	gate      gate
	chores    *chores
	// strays and polls wake the goroutines of the same names.
	strays, polls signal

	names nameLocks
	// repairing is held while damaged records are read again.
	repairing sync.Mutex

	// mu is never held during I/O, and is taken after a keeper's own.
	mu      sync.Mutex
	keepers map[string]*keeper
	damaged []store.Damage
	servers map[string]*layout.Server
}

// signal is a wake-up that is never lost and never piles up.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// taken lowers the signal, and reports whether it was raised.
func (s signal) taken() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

// tick is the time between looks that no event asked for.
const tick = 30 * time.Second

// Run keeps the agents alive until ctx ends. Their bodies outlive it.
func Run(ctx context.Context, o Options) error {
	if err := home.Private(o.Home.State); err != nil {
		return err
	}
	lock, err := proc.Lock(o.Home.GuardLock())
	if errors.Is(err, proc.ErrLocked) {
		return errors.New("another guard is running. See it with: waterbear guard status")
	} else if err != nil {
		return err
	}
	defer lock.Close()
	slog.SetDefault(slog.New(slog.NewTextHandler(store.Log(o.Home.GuardLog()), nil)))
	slog.Info("the guard started", "pid", os.Getpid(), "version", o.Version, "service", o.Service)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	g, err := newGuard(ctx, o)
	if err != nil {
		return err
	}
	defer g.files.Close()
	defer g.terminals.Close()
	if o.Service == core.ServiceEmbedded {
		go service.KeepParent(ctx, o.Home, o.Self)
	}
	// A launcher that finds the socket is answered as soon as Serve begins.
	listener, err := api.Listen(ctx, api.Socket(o.Home.Socket()))
	if err != nil {
		return err
	}
	if err := g.load(); err != nil {
		return errors.Join(err, listener.Close())
	}
	err = g.serve(listener, home.Stamp(o.Home.GuardLock()))
	stop()
	g.quiesce()
	return err
}

func newGuard(ctx context.Context, o Options) (*Guard, error) {
	files, err := watch.New()
	if err != nil {
		return nil, fmt.Errorf("files cannot be watched: %w", err)
	}
	g := &Guard{
		Options: o, World: observe.NewWorld(o.Home, o.Env, config.Default()), ctx: ctx, started: time.Now(), files: files,
		strays: newSignal(), polls: newSignal(), keepers: map[string]*keeper{}, servers: map[string]*layout.Server{},
	}
	g.Now = clock(o.Home)
	g.AtHome = g.atHome
	g.Net = &netprobe.Monitor{Now: g.Now, Changed: g.pokeAll}
	g.chores = newChores(g)
	g.board.setGuard(func(v *core.GuardView) {
		*v = core.GuardView{Running: true, PID: core.Number(os.Getpid()), Service: o.Service, Version: core.Text(o.Version), Problems: []string{}}
		v.Reboot = o.Service != core.ServiceEmbedded
	})
	g.reloadConfig()
	return g, nil
}

// load starts a keeper for every record, and returns when each has had its first look.
func (g *Guard) load() error {
	all, err := g.Store.LoadAll()
	if err != nil {
		return err
	}
	g.problem("folders", describe("Guards of other state folders cannot find this one, and may start its conversations too: ", g.Store.Announce()))
	_ = os.MkdirAll(g.Store.HookDir(), 0o700) // a hook makes it too
	g.setDamaged(all.Damaged)
	for _, a := range all.Agents {
		g.add(a)
	}
	var first sync.WaitGroup
	for _, k := range g.all() {
		first.Add(1)
		go k.run(first.Done)
	}
	looked := make(chan struct{})
	go func() { first.Wait(); close(looked) }()
	select {
	case <-looked:
	case <-time.After(time.Second): // a slow agent shows as unknown meanwhile
	}
	g.watchShared()
	go g.followStrays()
	go g.pollScreens()
	g.chores.run()
	go g.checkReboot()
	return nil
}

func (g *Guard) serve(listener net.Listener, lockStamp string) error {
	server := g.server()
	go server.Serve(g.ctx, listener)
	defer func() { _ = listener.Close() }()
	ticker := time.NewTicker(tickEvery())
	defer ticker.Stop()
	for last := g.Now(); ; {
		select {
		case <-g.ctx.Done():
			return nil
		case <-ticker.C:
		}
		// The ticker stops during sleep, and the wall clock does not.
		if gap := g.Now().Sub(last); gap > 2*tick {
			slog.Info("the machine slept", "for", gap)
			g.NoteSleep(gap)
		}
		last = g.Now()
		if home.Stamp(g.Home.GuardLock()) != lockStamp {
			return errors.New("the state folder was removed, so the guard stops")
		}
		if home.Stamp(g.Home.Socket()) == "" {
			_ = listener.Close()
			again, err := api.Listen(g.ctx, api.Socket(g.Home.Socket()))
			if err != nil {
				return err
			}
			listener = again
			go server.Serve(g.ctx, listener)
		}
		g.tick()
	}
}

// tick catches what events missed. It starts no process.
func (g *Guard) tick() {
	time.AfterFunc(2*quiet, debug.FreeOSMemory) // a quiet guard would otherwise keep the memory of its busiest moment
	g.files.Rearm()
	g.RefreshChats()
	g.retryDamaged()
	g.Store.SweepHooks(func(token string) bool { return g.byToken(token) != nil })
	g.mu.Lock()
	servers := slices.Collect(maps.Values(g.servers))
	g.mu.Unlock()
	for _, s := range servers {
		go s.Tick()
	}
	for _, a := range g.records().Agents {
		if k := g.find(func(b *core.Agent) bool { return b.ID == a.ID }); k != nil && len(a.Earlier) > 0 {
			k.copyEarlier(a)
		}
	}
	g.strays.raise()
	g.chores.tick()
	g.pokeAll()
}

// quiesce lets work in hand reach the disk, but does not wait for a keeper that is stuck.
func (g *Guard) quiesce() {
	done := make(chan struct{})
	go func() {
		for _, k := range g.all() {
			k.mu.Lock()
			k.gone = true
			k.mu.Unlock()
		}
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Second):
	}
}

func (g *Guard) reloadConfig() {
	c, err := config.Adopt(g.Home)
	g.SetConfig(c)
	if err != nil {
		g.problem("config", err.Error()+". The last good settings are still in force.")
	} else {
		g.problem("config", "")
	}
}

func (g *Guard) checkReboot() {
	unattended := service.Service{Home: g.Home, Env: g.Options.Env}.Manager(g.Service).Unattended(g.ctx)
	g.board.setGuard(func(v *core.GuardView) { v.Reboot = unattended })
}

// layoutOf returns the keeper of an agent's tmux server.
func (g *Guard) layoutOf(t core.Tmux) *layout.Server {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := t.Program + "\x00" + t.Socket
	if g.servers[key] == nil {
		client := g.Tmux(t)
		if g.Service == core.ServiceSystemd {
			client.Wrap = systemd.Scope
		}
		g.servers[key] = &layout.Server{
			Client: client, File: g.Home.Path("layouts", home.Tag(t.Socket)+".json"),
			Wanted: func(id string) bool {
				return g.find(func(a *core.Agent) bool { return a.ID == id && a.Want == core.WantRunning }) != nil
			},
			Looked: func(pane string) {
				if k := g.find(func(a *core.Agent) bool { return a.Run.Body.Pane == pane && a.Spec.Tmux == t }); k != nil {
					k.poke.raise()
				}
			},
		}
	}
	return g.servers[key]
}
