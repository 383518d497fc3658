// Package daemon is the one background process: a guard on the real machine, with its socket and its chores.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/chores"
	"waterbear/core/guard"
	"waterbear/core/guard/board"
	"waterbear/core/guard/requests"
	"waterbear/core/machine/config"
	"waterbear/core/machine/far"
	"waterbear/core/machine/home"
	"waterbear/core/machine/host"
	"waterbear/core/machine/notify"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
)

// Options say which guard to run.
type Options struct {
	Home home.Home
	Env  core.Env
	// Self is the path that launchers and hooks run this program by.
	Self, Version, Service string
	// rebuilt is set once the state folder has been deleted and written again.
	rebuilt bool
}

// daemon joins the parts. It implements requests.Machine.
type daemon struct {
	*host.Machine
	options Options
	started time.Time
	board   *board.Board
	guard   *guard.Guard
	chores  *chores.Chores
	hosts   *far.Watcher
	// lock identifies the lock file, and so the state folder, that the guard began with.
	lock   string
	ticks  int
	reload *time.Timer
}

// tick is the time between looks that no event asked for. An agent at rest gets every third.
const tick = 30 * time.Second

// Run keeps the agents alive until ctx ends. Their bodies outlive it.
func Run(ctx context.Context, o Options) error {
	err := run(ctx, o)
	for errors.Is(err, errRebuilt) && ctx.Err() == nil {
		o.rebuilt = true
		err = run(ctx, o)
	}
	return err
}

func run(ctx context.Context, o Options) error {
	if err := home.Private(o.Home.State); err != nil {
		return err
	}
	if err := awaitOwnFolder(ctx, o.Home); err != nil {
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

	// The keepers outlast the request to stop, so that they can still write a folder that was just deleted.
	asked := ctx
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	d := newDaemon(ctx, o)
	if o.Service == core.ServiceEmbedded {
		go service.KeepParent(ctx, o.Home, o.Self)
	} else if err := service.StartWatchdog(ctx, o.Home, o.Self); err != nil {
		slog.Warn("the watchdog did not start", "err", err)
	}
	// A launcher that finds the socket is answered as soon as serving begins.
	listener, err := api.Listen(ctx, api.Socket(o.Home.Socket()))
	if err != nil {
		return err
	}
	if err := d.start(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	err = d.serve(ctx, asked.Done(), listener)
	stop()
	d.guard.Wait()
	return err
}

func newDaemon(ctx context.Context, o Options) *daemon {
	world := observe.NewWorld(o.Home, o.Env, config.Default())
	world.Now = clock(o.Home)
	d := &daemon{options: o, started: time.Now(), lock: home.Stamp(o.Home.GuardLock()), chores: chores.New()}
	d.board = board.New(world.Now, func(e core.Event) {
		notify.Send(ctx, world.Config().Notify, e, func(err error) {
			d.board.SetProblem("notify", core.Describe("The last notification was not sent, since its command failed: ", err))
		})
	})
	d.board.SetGuard(func(v *core.GuardView) {
		v.Running = true
		v.PID = core.Number(os.Getpid())
		v.Service = o.Service
		v.Version = core.Text(o.Version)
		v.Build = core.Text(service.Build(o.Self))
		v.Reboot = o.Service != core.ServiceEmbedded
	})
	d.hosts = &far.Watcher{Self: far.Identity(o.Home), Options: far.Options{Env: o.Env, Version: o.Version}, Event: func(e core.Event) {
		if e.Type == core.EventAlert {
			d.board.Alert(e)
		}
	}}
	d.Machine = host.New(ctx, world, host.Options{Self: o.Self, Service: o.Service, ShowSessions: d.board.SetSessions, Problem: d.board.Problem})
	return d
}

func (d *daemon) start(ctx context.Context) (err error) {
	o := d.options
	d.ReloadConfig()
	d.board.Problem("folders", core.Describe("Guards of other state folders cannot find this one, and may start its conversations too: ", d.Store.Announce()))
	d.guard, err = guard.Start(ctx, guard.Options{
		Store: d.Store, Board: d.board, Now: d.Now, TurnEnded: d.chores.TurnEnded, Log: o.Home.GuardLog(),
		Open: func(a core.Agent, poke func()) guard.Machine { return d.Open(a, poke) },
	})
	if err != nil {
		return err
	}
	d.Follow()
	d.chores.Start(ctx, chores.Options{Home: o.Home, Env: o.Env, Now: d.Now, Config: d.Config, Records: d.guard.Records, Files: d.Files, Board: d.board})
	d.watchConfig(ctx)
	if o.rebuilt {
		d.board.Alert(core.Event{Text: core.Text(o.Home.State + " was deleted. The agents' records have been written again; their histories and the backups are gone.")})
	}
	go func() {
		unattended := service.Service{Home: o.Home, Env: o.Env}.Manager(o.Service).Unattended(ctx)
		d.board.SetGuard(func(v *core.GuardView) { v.Reboot = unattended })
	}()
	return nil
}

// Hosts is what is known of the other machines.
func (d *daemon) Hosts() []core.HostState { return d.hosts.States() }

// Health describes the guard's own process.
func (d *daemon) Health() api.Health {
	d.guard.ByID("") // a guard whose keepers have locked each other out must not look healthy
	self, _ := proc.Stat(os.Getpid())
	return api.Health{
		Socket: d.options.Home.Socket(), Since: core.At(d.started),
		Goroutines: core.Number(runtime.NumGoroutine()), Files: core.Number(proc.OpenCount()), Memory: core.Number(self.RSS),
	}
}

func (d *daemon) serve(ctx context.Context, stopping <-chan struct{}, listener net.Listener) error {
	h := d.options.Home
	deleted := d.watchFolder()
	server := requests.Server(d.guard, d)
	go server.Serve(ctx, listener)
	defer func() { _ = listener.Close() }()
	ticker := time.NewTicker(tickEvery())
	defer ticker.Stop()
	for {
		select {
		case <-stopping:
			_ = d.checkFolder(ctx) // it stops either way
			return nil
		case <-deleted:
			if err := d.checkFolder(ctx); err != nil {
				return err
			}
			continue
		case <-ticker.C:
		}
		if err := d.checkFolder(ctx); err != nil {
			return err
		}
		if !home.Exists(h.Socket()) {
			_ = listener.Close()
			again, err := api.Listen(ctx, api.Socket(h.Socket()))
			if err != nil {
				return err
			}
			listener = again
			go server.Serve(ctx, listener)
		}
		_ = parallel.Contain("the guard's tick", d.tick) // the fault is in the log
	}
}

// tick catches what events missed. It starts no process.
func (d *daemon) tick() {
	d.Tick()
	d.followConfig()
	d.chores.Tick()
	d.ticks++
	if d.ticks == 1 {
		_ = os.Remove(d.options.Home.GuardStopped()) // it is seldom there
	}
	all := d.ticks%3 == 1
	d.guard.Tick(all)
	if all { // a quiet guard would otherwise keep the memory of its busiest moment
		time.AfterFunc(2*chores.Quiet, debug.FreeOSMemory)
	}
}
