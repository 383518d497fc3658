package far

import (
	"context"
	"slices"
	"sync"

	"waterbear/core"
	"waterbear/core/machine/parallel"
)

// Watcher follows hosts for as long as it lives, and passes on their events, each machine's once.
type Watcher struct {
	Self    string
	Options Options
	Event   func(core.Event)

	mu    sync.Mutex
	hosts []*watched
}

type watched struct {
	state core.HostState
	stop  context.CancelFunc
	// heard has each agent's state when the host last spoke.
	heard map[string]core.State
}

// Set follows these hosts and no others. One that is down is tried again at once.
func (w *Watcher) Set(ctx context.Context, names []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.hosts
	w.hosts = nil
	for _, name := range names {
		h := &watched{state: core.HostState{HostView: core.HostView{Name: name}}}
		if i := slices.IndexFunc(old, func(h *watched) bool { return h.state.Name == name }); i >= 0 {
			h = old[i]
			old = slices.Delete(old, i, i+1)
		}
		w.hosts = append(w.hosts, h)
		if h.stop == nil || h.state.Problem != "" {
			w.follow(ctx, h)
		}
	}
	for _, h := range old {
		h.stop()
	}
}

func (w *Watcher) follow(ctx context.Context, h *watched) {
	if h.stop != nil {
		h.stop()
	}
	ctx, h.stop = context.WithCancel(ctx)
	h.state.Problem = ""
	name := h.state.Name
	parallel.Keep("following a host", func() {
		NewLink(name, w.Options).Follow(ctx, func(s core.HostState) { w.note(h, s) }, func(e core.Event) { w.pass(h, e) })
	})
}

func (w *Watcher) note(h *watched, now core.HostState) {
	var missed []core.AgentView
	w.mu.Lock()
	heardMeanwhile := slices.ContainsFunc(w.hosts, func(other *watched) bool { return other.state.Linked && other.state.Machine == now.Machine })
	if now.Linked && !heardMeanwhile && now.Machine != w.Self {
		missed = core.Missed(h.heard, now.Agents)
	}
	if now.Linked {
		h.heard = map[string]core.State{}
		for _, v := range now.Agents {
			h.heard[v.Name] = v.State
		}
	} else {
		now.Agents = core.HostState{Agents: h.state.Agents}.Lost(string(now.Problem)).Agents
	}
	h.state = now
	w.mu.Unlock()
	for _, v := range missed {
		w.Event(core.Event{Time: v.Since, Agent: core.Text(v.Name), Host: v.Host, Type: core.EventAlert, State: v.State, Text: v.Detail})
	}
}

func (w *Watcher) pass(from *watched, e core.Event) {
	w.mu.Lock()
	machine := from.state.Machine
	first := slices.IndexFunc(w.hosts, func(h *watched) bool { return h.state.Linked && h.state.Machine == machine })
	own := first >= 0 && w.hosts[first] == from && machine != w.Self
	w.mu.Unlock()
	if own {
		w.Event(e)
	}
}

// States is what is known now.
func (w *Watcher) States() []core.HostState {
	w.mu.Lock()
	defer w.mu.Unlock()
	states := []core.HostState{}
	for _, h := range w.hosts {
		state := h.state
		state.Agents = slices.Clone(state.Agents)
		core.SortByName(state.Agents)
		states = append(states, state)
	}
	return states
}
