package local

import (
	"context"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/far"
)

// Events passes on the events of some agents until a machine that has one of them goes away. With
// no names it is those of every machine, and hosts may come and go.
func (m *Machine) Events(ctx context.Context, refs []string, event func(core.Event)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if len(refs) == 0 {
		hosts := far.Watcher{Self: far.Identity(m.Home), Options: far.Options{Env: m.Env, Version: m.Version}, Event: event}
		hosts.Set(ctx, m.Settings().Hosts)
		return m.eventsOf(ctx, "", nil, event)
	}
	names := core.ByHost(refs)
	ended := make(chan error, len(names))
	for host, own := range names {
		go func() { ended <- m.eventsOf(ctx, host, own, event) }()
	}
	return <-ended
}

func (m *Machine) eventsOf(ctx context.Context, host string, names []string, event func(core.Event)) error {
	if host == "" {
		return api.Events.Stream(ctx, m.Guard(), api.Names{Names: names}, func(e core.Event) bool {
			event(e)
			return true
		})
	}
	link, err := m.Far().Find(host)
	if err != nil {
		return err
	}
	if _, err := link.Connect(ctx); err != nil {
		return fmt.Errorf("%s cannot be reached: %w", host, err)
	}
	return link.Events(ctx, names, event)
}
