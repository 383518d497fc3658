package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/config"
	"waterbear/core/machine/observe"
)

// Snapshot is the state of everything, from the guard or else from a look of our own.
func (c *Control) Snapshot(ctx context.Context) (core.Snapshot, error) {
	s, err := api.List.Call(ctx, c.Guard(), api.None{})
	if errors.Is(err, api.ErrNoGuard) || errors.Is(err, api.ErrGuardLost) {
		return c.unguarded(ctx)
	}
	return s, err
}

func (c *Control) unguarded(ctx context.Context) (core.Snapshot, error) {
	all, err := c.LoadAll()
	s := c.world().Snapshot(ctx, all)
	s.Guard = core.GuardView{Service: c.Service().Current(), Problems: []string{}}
	if _, bad := config.Load(c.Home); bad != nil {
		s.Guard.Problems = append(s.Guard.Problems, bad.Error())
	}
	return s, err
}

// Watch passes on a snapshot at every change until ctx ends. While there is no guard it looks
// for itself every few seconds, and it reconnects when there is one again.
func (c *Control) Watch(ctx context.Context, show func(core.Snapshot)) {
	const redial, relook = 200 * time.Millisecond, 2 * time.Second
	for looked := (time.Time{}); ctx.Err() == nil; {
		agents := map[string]core.AgentView{}
		_ = api.Watch.Stream(ctx, c.Guard(), api.None{}, func(u api.Update) bool { // however it ends, we try again
			for _, name := range u.Removed {
				delete(agents, name)
			}
			for _, v := range u.Changed {
				agents[v.Name] = v
			}
			show(core.Snapshot{Guard: u.Guard, Agents: slices.Collect(maps.Values(agents)), Sessions: u.Sessions})
			looked = time.Time{}
			return true
		})
		if time.Since(looked) > relook && ctx.Err() == nil {
			s, err := c.unguarded(ctx)
			if err != nil {
				s.Guard.Problems = append(s.Guard.Problems, err.Error())
			}
			show(s)
			looked = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(redial):
		}
	}
}

// View is one agent's state, from the guard or else from a look of our own.
func (c *Control) View(ctx context.Context, name string) (core.AgentView, error) {
	v, err := api.Wait.Call(ctx, c.Guard(), api.Waiting{Name: name, Until: core.States})
	if errors.Is(err, api.ErrNoGuard) {
		sight, err := c.Look(ctx, name, observe.Also{})
		return sight.Unguarded(), err
	}
	return v, err
}

// Wait waits for one of some states. It outlasts a guard that is restarted, and works without one.
func (c *Control) Wait(ctx context.Context, w api.Waiting) (core.AgentView, error) {
	if err := w.Check(); err != nil {
		return core.AgentView{}, err
	}
	for began, limit := time.Now(), w.Timeout; ; time.Sleep(250 * time.Millisecond) {
		if limit > 0 {
			w.Timeout = max(limit-api.Seconds(time.Since(began).Seconds()), 0.001)
		}
		v, err := api.Wait.Call(ctx, c.Guard(), w)
		if !errors.Is(err, api.ErrNoGuard) && !errors.Is(err, api.ErrGuardLost) {
			return v, err
		}
		if v, err = c.View(ctx, w.Name); err != nil || w.Met(v) {
			return v, err
		}
		if limit > 0 && time.Since(began) > limit.Duration() {
			return v, w.TimedOut(v)
		}
	}
}
