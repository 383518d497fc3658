package local

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/config"
	"waterbear/core/machine/far"
)

// hosts implements api.Hosts, and reads the settings only when a host is asked for.
type hosts struct{ m *Machine }

func (h hosts) Self() string { return far.Identity(h.m.Home) }

func (h hosts) Link(host string) (api.Link, error) { return h.m.Far().Find(host) }

func (h hosts) Links() (links []api.Link) {
	for _, link := range h.m.Far().All() {
		links = append(links, link)
	}
	return links
}

// Dialing is how this process dials a host.
func (m *Machine) Dialing() far.Options {
	actor := m.actor()
	return far.Options{Env: m.Env, Version: m.Version, Actor: actor, Interactive: m.Terminal && actor.Person}
}

func (m *Machine) newHosts() *far.Hosts {
	names := m.Settings().Hosts
	if len(names) == 0 {
		return far.NewHosts(m.Home, nil, far.Options{})
	}
	return far.NewHosts(m.Home, names, m.Dialing())
}

// Hello is what this machine says of itself.
func (m *Machine) Hello() api.Hello {
	name, _ := os.Hostname() // it is only shown
	return api.Hello{Protocol: api.Version, Version: m.Version, Machine: far.Identity(m.Home), Name: name, Home: m.User}
}

// HostStates is what the guard knows of the hosts. Without a guard, they get a moment to answer.
func (m *Machine) HostStates(ctx context.Context) []core.HostState {
	const moment = 2 * time.Second
	names := m.Settings().Hosts
	if len(names) == 0 {
		return nil
	}
	if states, err := api.FarStates.Call(ctx, m.Guard(), api.None{}); err == nil {
		return states
	}
	ctx, stop := context.WithTimeout(ctx, moment)
	defer stop()
	hosts := far.NewHosts(m.Home, names, far.Options{Env: m.Env, Version: m.Version})
	defer hosts.Close()
	return hosts.States(ctx)
}

// Everything is the state of this machine and of its hosts.
func (m *Machine) Everything(ctx context.Context) (core.Snapshot, error) {
	s, err := m.Snapshot(ctx)
	return s.With(far.Identity(m.Home), m.HostStates(ctx)), err
}

// addHost checks a host, lists it, and sees that both guards run.
func (m *Machine) addHost(ctx context.Context, n api.Name) (out api.Outcome, err error) {
	host := n.Name
	if err := core.CheckHost(host); err != nil {
		return out, err
	}
	link := far.NewLink(host, m.Dialing())
	defer link.Close() //nolint:errcheck // it only says why the link ended
	state := link.State(ctx)
	switch {
	case !state.Linked:
		return out, fmt.Errorf("%s was not added: %s", host, state.Problem)
	case state.Machine == far.Identity(m.Home):
		return out, fmt.Errorf("%s is this machine", host)
	case len(state.Agents) > 0 && !state.Guard.Running:
		if _, err := api.StartGuard.Call(ctx, link, api.None{}); err != nil {
			return out, link.Explain(err)
		}
	}
	err = config.EditHosts(m.Home, func(hosts []string) []string {
		if slices.Contains(hosts, host) {
			return hosts
		}
		return append(hosts, host)
	})
	if err != nil {
		return out, err
	}
	out = api.Outcome{Name: host, OK: true}
	out.Say(fmt.Sprintf("%s is a host, with %s. Name one as %[1]s:NAME.", host, core.Count(len(state.Agents), "agent")))
	advice, err := m.Service().Ensure(ctx, m.Version, false)
	out.Say(advice...)
	if problem := m.awaitHost(ctx, host); problem != "" && err == nil {
		out.Say("But the guard cannot reach it unattended, so `list` and alerts will lack it: " + string(problem))
		out.OK = false
	}
	return out, err
}

// awaitHost waits for the guard's own try at a host, which it makes once config.toml has changed.
func (m *Machine) awaitHost(ctx context.Context, host string) core.Text {
	const reload, longest = 300 * time.Millisecond, 15 * time.Second
	for began := time.Now(); time.Since(began) < longest && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		states, _ := api.FarStates.Call(ctx, m.Guard(), api.None{}) // it is asked again
		for _, s := range states {
			failedAnew := s.Problem != "" && time.Since(began) > reload
			tried := s.Linked || failedAnew
			if s.Name == host && tried {
				return s.Problem
			}
		}
	}
	return "it has not answered"
}

// removeHost forgets a host. Its agents carry on.
func (m *Machine) removeHost(ctx context.Context, n api.Name) (api.Outcome, error) {
	host := n.Name
	if _, err := m.Far().Find(host); err != nil {
		return api.Outcome{}, err
	}
	err := config.EditHosts(m.Home, func(hosts []string) []string {
		return slices.DeleteFunc(hosts, func(listed string) bool { return listed == host })
	})
	if err == nil {
		_, err = m.stopIfUnused(ctx)
	}
	return api.Outcome{Name: host, OK: true, Lines: []string{host + " is no longer a host. Its agents carry on there."}}, err
}

func (m *Machine) stopIfUnused(ctx context.Context) (stopped bool, err error) {
	return m.Service().StopIf(ctx, func() bool {
		all, err := m.LoadAll()
		return err == nil && all.Empty() && len(m.Settings().Hosts) == 0
	})
}
