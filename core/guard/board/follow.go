package board

import (
	"context"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/wake"
)

// join adds a watcher, for which everything has changed, until ctx ends.
func (b *Board) join(ctx context.Context, only string, events chan core.Event) *watcher {
	w := &watcher{wake: wake.New(), changed: map[string]struct{}{}, only: only, events: events}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watchers[w] = struct{}{}
	if only == "" {
		for name := range b.agents {
			w.changed[name] = struct{}{}
		}
	}
	w.wake.Raise()
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.watchers, w)
	})
	return w
}

// Follow passes on each batch of changes until each returns false or ctx ends.
func (b *Board) Follow(ctx context.Context, only string, each func(api.Update) bool) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	for w := b.join(ctx, only, nil); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.wake:
		}
		b.mu.Lock()
		u := api.Update{Guard: b.guard, Sessions: b.sessions}
		for name := range w.changed {
			if v, ok := b.agents[name]; ok {
				u.Changed = append(u.Changed, v)
			} else if name != "" {
				u.Removed = append(u.Removed, name)
			}
		}
		clear(w.changed)
		b.mu.Unlock()
		if !each(u) {
			return nil
		}
	}
}

// Await returns an agent's view once it passes a test, or the last one seen with ctx's error.
func (b *Board) Await(ctx context.Context, name string, is func(core.AgentView) bool) (v core.AgentView, err error) {
	v, exists := b.View(name)
	if exists && is(v) {
		return v, nil
	}
	err = b.Follow(ctx, name, func(api.Update) bool {
		v, exists = b.View(name)
		return exists && !is(v)
	})
	if !exists {
		return v, core.NoAgent(name)
	}
	return v, err
}

// AwaitBriefly is await for a second at most, for a caller that also depends on what raises no event.
func (b *Board) AwaitBriefly(ctx context.Context, name string, is func(core.AgentView) bool) (core.AgentView, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return b.Await(ctx, name, is)
}

// Stream passes on events until ctx ends. It opens with each agent's present state.
func (b *Board) Stream(ctx context.Context, emit func(core.Event) error) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	w := b.join(ctx, "", make(chan core.Event, maxBacklog))
	for _, v := range b.Snapshot().Agents {
		if err := emit(stateEvent(v)); err != nil {
			return err
		}
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case e, ok := <-w.events:
			if !ok {
				return api.Fail(api.Lagged, "events were read too slowly, and some were dropped; subscribe again")
			}
			if err := emit(e); err != nil {
				return err
			}
		}
	}
}
