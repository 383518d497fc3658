package api

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"waterbear/core"
)

// Snapshots passes on a machine's snapshot at every change, until the stream ends.
func Snapshots(ctx context.Context, d Dialer, show func(core.Snapshot)) error {
	agents := map[string]core.AgentView{}
	return Watch.Stream(ctx, d, None{}, func(u Update) bool {
		for _, name := range u.Removed {
			delete(agents, name)
		}
		for _, v := range u.Changed {
			agents[v.Name] = v
		}
		show(core.Snapshot{Guard: u.Guard, Agents: slices.Collect(maps.Values(agents)), Sessions: u.Sessions})
		return true
	})
}

// Watch passes on a snapshot of all machines at every change until ctx ends, and reconnects
// whenever it must. A far agent's folder is written as HOST:FOLDER, which is how to ask about it.
func (c Client) Watch(ctx context.Context, show func(core.Snapshot)) {
	const redial = 50 * time.Millisecond
	links := c.Hosts.Links()
	var mu sync.Mutex
	var here *core.Snapshot
	hosts := make([]core.HostState, len(links))
	change := func(edit func()) {
		mu.Lock()
		defer mu.Unlock()
		edit()
		if here != nil {
			show(here.With(c.Hosts.Self(), hosts))
		}
	}
	for i, link := range links {
		hosts[i].Name = link.Host()
	}
	for i, link := range links {
		go link.Follow(ctx, func(h core.HostState) { change(func() { hosts[i] = withFarFolders(h) }) }, nil)
	}
	var last core.Snapshot
	for ctx.Err() == nil {
		err := Snapshots(ctx, c.Transport, func(s core.Snapshot) {
			last = s
			change(func() { here = &s })
		})
		if errors.Is(err, ErrGuardHung) {
			change(func() { here = new(last.Silenced(err.Error())) })
		}
		select {
		case <-ctx.Done():
		case <-time.After(redial):
		}
	}
}

func withFarFolders(h core.HostState) core.HostState {
	h.Agents = slices.Clone(h.Agents)
	for i, v := range h.Agents {
		h.Agents[i].Dir = core.OnHost(h.Name, core.Abbreviate(v.Dir, h.Home))
	}
	return h
}
