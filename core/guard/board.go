package guard

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/store"
)

// board is what clients see. Writing to it never waits for a reader.
type board struct {
	mu       sync.Mutex
	guard    core.GuardView
	problems map[string]string
	agents   map[string]core.AgentView
	sessions []core.SessionView
	watchers map[*watcher]struct{}
}

// watcher collects changes until its client is ready for them.
type watcher struct {
	wake    signal
	changed map[string]struct{}
	// only is the one agent that it cares about, if there is one.
	only string
	// events is nil for a watcher that wants only states.
	events chan core.Event
	lagged bool
}

// maxBacklog is how many events a client may fall behind before it is cut off.
const maxBacklog = 1024

func (b *board) changedLocked(name string) {
	for w := range b.watchers {
		if w.events == nil && (w.only == "" || w.only == name) {
			w.changed[name] = struct{}{}
			w.wake.raise()
		}
	}
}

func stateEvent(v core.AgentView) core.Event {
	return core.Event{Time: v.Since, Agent: core.Text(v.Name), Type: core.EventState, State: v.State, Text: v.Detail}
}

func (b *board) put(v core.AgentView) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.agents == nil {
		b.agents = map[string]core.AgentView{}
	}
	if old := b.agents[v.Name]; old != v {
		b.agents[v.Name] = v
		b.changedLocked(v.Name)
		if old.State != v.State {
			b.emitLocked(stateEvent(v))
		}
	}
}

func (b *board) remove(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, ok := b.agents[name]; ok {
		delete(b.agents, name)
		b.changedLocked(name)
	}
}

func (b *board) setGuard(change func(*core.GuardView)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.guard)
	b.changedLocked("")
}

// setProblem sets or, with "", clears a problem of the whole machine. It reports whether that is news.
func (b *board) setProblem(key, text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.problems[key] == text {
		return false
	}
	if b.problems == nil {
		b.problems = map[string]string{}
	}
	b.problems[key] = text
	if text == "" {
		delete(b.problems, key)
	}
	b.guard.Problems = append([]string{}, slices.Sorted(maps.Values(b.problems))...)
	b.changedLocked("")
	return true
}

func (b *board) setSessions(sessions []core.SessionView) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !reflect.DeepEqual(b.sessions, sessions) {
		b.sessions = sessions
		b.changedLocked("")
	}
}

func (b *board) emit(e core.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.emitLocked(e)
}

func (b *board) emitLocked(e core.Event) {
	for w := range b.watchers {
		if w.events == nil || w.lagged {
			continue
		}
		select {
		case w.events <- e:
		default:
			w.lagged = true
			close(w.events)
		}
	}
}

func (b *board) snapshot() core.Snapshot {
	b.mu.Lock()
	s := core.Snapshot{Guard: b.guard, Agents: slices.AppendSeq([]core.AgentView{}, maps.Values(b.agents)), Sessions: append([]core.SessionView{}, b.sessions...)}
	b.mu.Unlock()
	core.SortByName(s.Agents)
	return s
}

func (b *board) view(name string) (core.AgentView, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	v, ok := b.agents[name]
	return v, ok
}

// join adds a watcher, for which everything has changed, until ctx ends.
func (b *board) join(ctx context.Context, only string, events chan core.Event) *watcher {
	w := &watcher{wake: newSignal(), changed: map[string]struct{}{}, only: only, events: events}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watchers == nil {
		b.watchers = map[*watcher]struct{}{}
	}
	b.watchers[w] = struct{}{}
	if only == "" {
		for name := range b.agents {
			w.changed[name] = struct{}{}
		}
	}
	w.wake.raise()
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.watchers, w)
	})
	return w
}

// follow passes on each batch of changes until each returns false or ctx ends.
func (b *board) follow(ctx context.Context, only string, each func(api.Update) bool) error {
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

// await returns an agent's view once it passes a test, or the last one seen with ctx's error.
func (b *board) await(ctx context.Context, name string, is func(core.AgentView) bool) (v core.AgentView, err error) {
	v, exists := b.view(name)
	if exists && is(v) {
		return v, nil
	}
	err = b.follow(ctx, name, func(api.Update) bool {
		v, exists = b.view(name)
		return exists && !is(v)
	})
	if !exists {
		return v, store.NoAgent(name)
	}
	return v, err
}

// awaitBriefly is await for a second at most, for a caller that also depends on what raises no event.
func (b *board) awaitBriefly(ctx context.Context, name string, is func(core.AgentView) bool) (core.AgentView, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return b.await(ctx, name, is)
}

// stream passes on events until ctx ends. It opens with each agent's present state.
func (b *board) stream(ctx context.Context, emit func(core.Event) error) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	w := b.join(ctx, "", make(chan core.Event, maxBacklog))
	for _, v := range b.snapshot().Agents {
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
