// Package board is what clients see of the guard: each agent's state, the machine's problems, and events.
package board

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/machine/wake"
)

// Board is written to without ever waiting for a reader.
type Board struct {
	now    func() time.Time
	notify func(core.Event)

	mu       sync.Mutex
	guard    core.GuardView
	problems map[string]string
	agents   map[string]core.AgentView
	sessions []core.SessionView
	watchers map[*watcher]struct{}
}

// New returns an empty board. notify is given each alert.
func New(now func() time.Time, notify func(core.Event)) *Board {
	return &Board{
		now: now, notify: notify, guard: core.GuardView{Problems: []string{}},
		problems: map[string]string{}, agents: map[string]core.AgentView{}, watchers: map[*watcher]struct{}{},
	}
}

// Guard is the guard's own view, with the number of its agents.
func (b *Board) Guard() (v core.GuardView, agents int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.guard, len(b.agents)
}

// watcher collects changes until its client is ready for them.
type watcher struct {
	wake    wake.Signal
	changed map[string]struct{}
	// only is the one agent that it cares about, if there is one.
	only string
	// events is nil for a watcher that wants only states.
	events chan core.Event
	lagged bool
}

// maxBacklog is how many events a client may fall behind before it is cut off.
const maxBacklog = 1024

func (b *Board) changedLocked(name string) {
	for w := range b.watchers {
		cares := w.only == "" || w.only == name
		if w.events == nil && cares {
			w.changed[name] = struct{}{}
			w.wake.Raise()
		}
	}
}

func stateEvent(v core.AgentView) core.Event {
	return core.Event{Time: v.Since, Agent: core.Text(v.Name), Type: core.EventState, State: v.State, Text: v.Detail}
}

// Put shows an agent.
func (b *Board) Put(v core.AgentView) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if old := b.agents[v.Name]; old != v {
		b.agents[v.Name] = v
		b.changedLocked(v.Name)
		if old.State != v.State {
			b.emitLocked(stateEvent(v))
		}
	}
}

// Remove takes an agent off the board.
func (b *Board) Remove(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, ok := b.agents[name]; ok {
		delete(b.agents, name)
		b.changedLocked(name)
	}
}

// SetGuard changes the guard's own view.
func (b *Board) SetGuard(change func(*core.GuardView)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.guard)
	b.changedLocked("")
}

// SetProblem sets or, with "", clears a problem of the whole machine. It reports whether that is news.
func (b *Board) SetProblem(key, text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.problems[key] == text {
		return false
	}
	b.problems[key] = text
	if text == "" {
		delete(b.problems, key)
	}
	b.guard.Problems = append([]string{}, slices.Sorted(maps.Values(b.problems))...)
	b.changedLocked("")
	return true
}

// SetSessions shows the sessions that no agent keeps.
func (b *Board) SetSessions(sessions []core.SessionView) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !reflect.DeepEqual(b.sessions, sessions) {
		b.sessions = sessions
		b.changedLocked("")
	}
}

// Emit passes an event to its subscribers.
func (b *Board) Emit(e core.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.emitLocked(e)
}

func (b *Board) emitLocked(e core.Event) {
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

// Snapshot is the state of everything.
func (b *Board) Snapshot() core.Snapshot {
	b.mu.Lock()
	s := core.Snapshot{Guard: b.guard, Agents: slices.AppendSeq([]core.AgentView{}, maps.Values(b.agents)), Sessions: append([]core.SessionView{}, b.sessions...)}
	b.mu.Unlock()
	core.SortByName(s.Agents)
	return s
}

// View is one agent's state.
func (b *Board) View(name string) (core.AgentView, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	v, ok := b.agents[name]
	return v, ok
}
