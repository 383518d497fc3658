package daemon

import (
	"context"
	"time"

	"waterbear/core/machine/config"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/watch"
)

// watchConfig follows config.toml and, if it is a link, its target: on macOS, a watch through a link
// is lost when an editor replaces that.
func (d *daemon) watchConfig(ctx context.Context) {
	d.hosts.Set(ctx, d.Config().Hosts)
	// An editor empties the file before it fills it, so the read waits for the writes to stop.
	reload := func() {
		d.ReloadConfig()
		d.hosts.Set(ctx, d.Config().Hosts)
		d.board.SetProblem("notify", "")
		d.chores.Tick()
		d.guard.Tick(true)
	}
	d.reload = time.AfterFunc(time.Hour, func() { parallel.Go("reading config.toml", reload) })
	d.followConfig()
}

// followConfig finds the link's target again, since a link can be pointed elsewhere without an event.
func (d *daemon) followConfig() {
	path := d.options.Home.Config
	d.Files.Set("config", func(string) { d.reload.Reset(100 * time.Millisecond) }, watch.WithTarget(path)...)
}

// ReloadConfig reads config.toml again.
func (d *daemon) ReloadConfig() {
	c, err := config.Adopt(d.options.Home)
	d.SetConfig(c)
	if err != nil {
		d.board.Problem("config", err.Error()+". The last good settings are still in force.")
	} else {
		d.board.Problem("config", "")
	}
}
