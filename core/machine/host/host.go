package host

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// Host is one agent's part of the machine. It implements guard.Machine.
type Host struct {
	m    *Machine
	id   string
	poke func()
	// agent is the record as last given, for other goroutines, under m.mu.
	agent core.Agent

	observer observe.Observer
	copies   copies
	keys     keys
	polled   atomic.Pointer[polledScreen]
	closed   atomic.Pointer[tmux.Pane]
	// awaited ends the wait for each process whose exit would change the plan.
	awaited map[core.Process]context.CancelFunc
	// lastPane is that of its last body.
	lastPane string
	// branched is the divergence that was last saved.
	branched divergence

	handedMu sync.Mutex
	handed   map[string][]core.Hook
}

// Open returns an agent's host, which calls poke when its facts may have changed.
func (m *Machine) Open(a core.Agent, poke func()) *Host {
	h := &Host{m: m, id: a.ID, poke: poke, agent: a, awaited: map[core.Process]context.CancelFunc{}}
	h.Reset()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hosts[a.ID] = h
	return h
}

// Close ends the host's watches, and waits for its copies.
func (h *Host) Close() {
	h.m.mu.Lock()
	delete(h.m.hosts, h.id)
	h.m.mu.Unlock()
	h.await(nil)
	h.watchKeys(core.Process{})
	h.m.Files.Set(h.id, nil)
	h.copies.busy.Wait()
	h.m.sessionsChanged.Raise()
}

// share lets events find the agent by its newest record.
func (h *Host) share(a core.Agent) {
	h.m.mu.Lock()
	defer h.m.mu.Unlock()
	if a.Want != h.agent.Want || a.Pin.ID != h.agent.Pin.ID {
		h.m.sessionsChanged.Raise()
	}
	h.agent = a
}

// Reset forgets what has been read.
func (h *Host) Reset() {
	h.observer = observe.Observer{World: h.m.World, Began: h.m.Now(), Poke: h.poke, LoginWorked: func() {
		h.m.pokeWhere(func(a *core.Agent) bool { return a.Run.Turn.Trouble.State == core.NeedsLogin || a.MayRetry() })
	}}
}

// Observe looks at the agent.
func (h *Host) Observe(ctx context.Context, a core.Agent, also core.Also) core.Observation {
	h.share(a)
	h.lastPane = cmp.Or(a.Run.Body.Pane, h.lastPane)
	ob := &h.observer
	ob.Polled = core.Screen{}
	if polled := h.polled.Load(); polled != nil && polled.token == a.Run.Body.Token {
		ob.Polled = polled.screen
	}
	ob.ClosedBy = 0
	if closed := h.closed.Load(); closed != nil && closed.ID == a.Run.Body.Pane {
		ob.ClosedBy = closed.Server
	}
	ob.Keys = h.keys.typing()
	ob.Handed = append(ob.Handed, h.takeHanded(a.Run.Body.Token)...)
	server := h.m.layoutOf(a.Spec.Tmux)
	if also.Pulse {
		server.Tick(ctx) // which mends a deleted socket
	}
	ob.Viewed = server.Viewed(a.Run.Body.Pane)
	o := ob.Observe(ctx, a, also)
	o.BranchesSaved = h.branched == h.divergence(a)
	return o
}

// Learned notes that the record has absorbed the last observation.
func (h *Host) Learned() { h.observer.Learned() }

// Stored notes that the record is safe.
func (h *Host) Stored() { h.observer.Stored() }

// Card describes the agent's twin.
func (h *Host) Card(a core.Agent, o core.Observation) core.TwinCard { return h.observer.Card(a, o) }

// Hand keeps a hook that could not be stored until the next look.
func (h *Host) Hand(token string, hook core.Hook) {
	h.handedMu.Lock()
	defer h.handedMu.Unlock()
	if h.handed == nil {
		h.handed = map[string][]core.Hook{}
	}
	h.handed[token] = append(h.handed[token], hook)
}

func (h *Host) takeHanded(token string) []core.Hook {
	h.handedMu.Lock()
	defer h.handedMu.Unlock()
	hooks := h.handed[token]
	h.handed = nil
	return hooks
}

// Watch subscribes to every event that could change the plan, and keeps the conversation's copy current.
func (h *Host) Watch(a core.Agent, o core.Observation) {
	m := h.m
	h.share(a)
	paths := []string{h.observer.Transcript(), a.Spec.Doorbell}
	if sessions, ok := m.Kind(a).(kind.Sessions); ok {
		m.watchRegistry(sessions.Account(a))
		if a.Run.Turn.Trouble.State == core.NeedsLogin {
			paths = append(paths, sessions.LoginFile(a))
		}
	}
	m.Files.Set(h.id, func(string) { h.poke() }, paths...)
	if a.Run.Body.Exists() && o.Presence == core.Alive {
		m.watchServer(a.Spec.Tmux)
		if o.Traits.Polled {
			m.pollWanted.Raise()
		}
	}
	if o.Traits.Modes {
		h.watchKeys(a.Run.Body.Process)
	}
	wanted := map[core.Process]bool{a.Run.Body.Process: true, a.Todo.Handover.Caller: true}
	for _, holder := range o.Holders.Value {
		wanted[holder.Process] = true
	}
	for _, p := range o.Leftovers.Ours {
		wanted[p] = true
	}
	h.await(wanted)
	h.copyPinned(a)
}

func (h *Host) await(wanted map[core.Process]bool) {
	for p, stop := range h.awaited {
		if !wanted[p] {
			stop()
			delete(h.awaited, p)
		}
	}
	for p := range wanted {
		if p.PID == 0 || h.awaited[p] != nil {
			continue
		}
		ctx, stop := context.WithCancel(h.m.ctx)
		h.awaited[p] = stop
		go func() {
			// Where the kernel refuses a pidfd, as some sandboxes do, looking is all that is left.
			for proc.Wait(ctx, p) != nil && ctx.Err() == nil && proc.Alive(p) {
				time.Sleep(200 * time.Millisecond)
			}
			h.poke()
		}()
	}
}
