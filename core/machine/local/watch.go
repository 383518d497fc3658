package local

import (
	"context"
	"errors"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/config"
)

// noGuard reports whether a request failed for want of a guard that answers.
func noGuard(err error) bool {
	return errors.Is(err, api.ErrNoGuard) || errors.Is(err, api.ErrGuardLost) || errors.Is(err, api.ErrGuardHung)
}

// Snapshot is the state of everything, from the guard or else from a look of our own.
func (m *Machine) Snapshot(ctx context.Context) (core.Snapshot, error) {
	s, failed := api.List.Call(ctx, m.Guard(), api.None{})
	if !noGuard(failed) {
		return s, failed
	}
	s, err := m.unguarded(ctx)
	if errors.Is(failed, api.ErrGuardHung) {
		s.Guard.Problems = append(s.Guard.Problems, failed.Error())
	}
	return s, err
}

func (m *Machine) unguarded(ctx context.Context) (core.Snapshot, error) {
	all, err := m.LoadAll()
	s := m.world().Snapshot(ctx, all)
	s.Guard = core.GuardView{Service: m.Service().Current(), Problems: []string{}}
	if _, bad := config.Load(m.Home); bad != nil {
		s.Guard.Problems = append(s.Guard.Problems, bad.Error())
	}
	return s, err
}

func (m *Machine) guardsView(ctx context.Context, name string) (core.AgentView, error) {
	return api.Wait.Within(api.List.Limit).Call(ctx, m.Guard(), api.Waiting{Name: name, Until: core.States})
}

// View is one agent's state, from the guard or else from a look of our own.
func (m *Machine) View(ctx context.Context, name string) (core.AgentView, error) {
	v, err := m.guardsView(ctx, name)
	if !noGuard(err) {
		return v, err
	}
	look, err := m.look(ctx, name, core.Also{})
	return look.Unguarded(), err
}

// Read returns an agent's last answer or its screen.
func (m *Machine) Read(ctx context.Context, r api.Reading) (api.Reply, error) {
	reply, err := api.Read.Call(ctx, m.Guard(), r)
	if !noGuard(err) {
		return reply, err
	}
	look, err := m.look(ctx, r.Name, core.Also{})
	if err != nil {
		return reply, err
	}
	text, err := m.world().Read(ctx, look.Agent, r.Screen)
	return api.Reply{Name: r.Name, State: look.View.State, Text: core.Text(text)}, err
}

// Wait waits for one of some states. It outlasts a guard that is restarted, and works without one.
func (m *Machine) Wait(ctx context.Context, w api.Waiting) (core.AgentView, error) {
	if err := w.Check(); err != nil {
		return core.AgentView{}, err
	}
	began := time.Now()
	limit := w.Timeout
	for {
		if limit > 0 {
			w.Timeout = max(limit-api.Seconds(time.Since(began).Seconds()), 0.001)
		}
		v, err := api.Wait.Call(ctx, m.Guard(), w)
		if !noGuard(err) {
			return v, err
		}
		v, err = m.View(ctx, w.Name)
		if err != nil {
			return v, err
		} else if w.Over(v) {
			return v, w.Outcome(v)
		}
		if limit > 0 && time.Since(began) > limit.Duration() {
			return v, w.TimedOut(v)
		}
		time.Sleep(250 * time.Millisecond)
	}
}
