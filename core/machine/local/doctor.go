package local

import (
	"context"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/config"
	"waterbear/core/machine/doctor"
	"waterbear/core/machine/far"
)

// Doctor checks the machine and the named agents, or all.
func (m *Machine) Doctor(ctx context.Context, names []string) ([]core.Finding, error) {
	all, err := m.LoadAll()
	if err != nil {
		return nil, err
	}
	c := doctor.Checker{World: m.world(), Service: m.Service(), Records: all, Deletion: m.Archive().Repo().Alarm()}
	_, c.Config = config.Load(m.Home)
	c.Snapshot, err = m.Snapshot(ctx)
	if len(names) == 0 {
		c.Hosts = c.Snapshot.With(far.Identity(m.Home), m.HostStates(ctx))
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, known := c.Snapshot.Find(name); !known && !slices.Contains(m.Welcome().Bash, name) {
			return nil, all.NoAgent(name)
		}
	}
	return c.Check(ctx, names), nil
}

// Welcome looks for what is missing, and for agents to take over.
func (m *Machine) Welcome() api.Greeting {
	g := api.Greeting{Lacking: doctor.Lacking(m.world()), Home: m.User}
	for _, job := range doctor.Unclaimed(m.Store) {
		g.Bash = append(g.Bash, job.Name)
	}
	all, _ := m.LoadAll() // without records, nothing is remembered
	g.Folders, g.Arguments = all.Recent()
	return g
}
