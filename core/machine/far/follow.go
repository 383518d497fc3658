package far

import (
	"context"
	"errors"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/parallel"
)

// Follow implements api.Link. event may be nil.
func (l *Link) Follow(ctx context.Context, show func(core.HostState), event func(core.Event)) {
	const steady = time.Minute
	l.followed.Store(true)
	tried := sync.OnceFunc(func() { close(l.tried) })
	defer tried()
	state := core.HostState{Name: l.host}
	for failures := 0; ; failures++ {
		began := time.Now()
		hello, err := l.connect(ctx)
		if err == nil {
			tried()
			state.Machine = hello.Machine
			state.Home = hello.Home
			l.listen(ctx, &state, show, event)
			err = l.Close()
		}
		if ctx.Err() != nil {
			return
		}
		l.mu.Lock()
		l.down = err
		l.mu.Unlock()
		tried()
		state = state.Lost(err.Error())
		show(state)
		if time.Since(began) > steady {
			failures = 0
		}
		fault, _ := errors.AsType[core.LinkFault](err)
		if !pause(ctx, fault.Retry(failures)) {
			return
		}
	}
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// listen lasts as long as the link does, through any number of the host's guards.
func (l *Link) listen(ctx context.Context, state *core.HostState, show func(core.HostState), event func(core.Event)) {
	for session, _ := l.live(); session != nil; session, _ = l.live() {
		guard, stop := context.WithCancel(ctx)
		subscribed := event == nil
		err := api.Snapshots(guard, l, func(s core.Snapshot) {
			*state = state.Heard(s)
			show(*state)
			if !subscribed && s.Guard.Running {
				subscribed = true
				parallel.Go("following a host's events", func() { _ = l.Events(guard, nil, event) }) // it ends with the guard, as this stream does
			}
		})
		stop()
		if errors.Is(err, api.ErrGuardHung) {
			*state = state.Lost("it does not answer")
			show(*state)
			// Either its guard hangs, or the link is silent and must be dialled again.
			if _, err := session.Ping(); err != nil {
				return
			}
		}
		if !pause(ctx, 100*time.Millisecond) {
			return
		}
	}
}

// Events passes on the events of some of the host's agents, or of all, under the names that they have here.
func (l *Link) Events(ctx context.Context, names []string, event func(core.Event)) error {
	events := api.Events
	events.Unwatched = true // the link has a pulse of its own
	return events.Stream(ctx, l, api.Names{Names: names}, func(e core.Event) bool {
		e.Host = core.Text(l.host)
		e.Agent = core.Text(core.OnHost(l.host, core.Line(string(e.Agent))))
		e.Text = core.Text(core.Readdress(string(e.Text), l.host))
		event(e)
		return true
	})
}

// State dials the host and looks at it once.
func (l *Link) State(ctx context.Context) core.HostState {
	hello, err := l.Connect(ctx)
	state := core.HostState{Name: l.host, Machine: hello.Machine, Home: hello.Home}
	if err != nil {
		return state.Lost(err.Error())
	}
	u, err := api.Watch.Call(ctx, l, api.None{})
	if err != nil {
		return state.Lost(err.Error())
	}
	core.SortByName(u.Changed)
	return state.Heard(core.Snapshot{Guard: u.Guard, Agents: u.Changed, Sessions: u.Sessions})
}
