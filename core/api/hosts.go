package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"waterbear/core"
)

// Hosts reaches the other machines.
type Hosts interface {
	// Self tells this machine from every other.
	Self() string
	// Link refuses a host that is not configured.
	Link(host string) (Link, error)
	Links() []Link
}

// Link is the way to one other machine.
type Link interface {
	Transport
	Host() string
	// Connect returns at once if the link is up.
	Connect(ctx context.Context) (Hello, error)
	// Follow keeps the link up until ctx ends, and passes on each change. From then on, Connect never dials.
	Follow(ctx context.Context, show func(core.HostState), event func(core.Event))
	// Explain words the failure of a request.
	Explain(err error) error
}

// Hello is what a machine first says of itself.
type Hello struct {
	Protocol int
	Version  string
	// Machine tells it from every other, for as long as it is up, and Name is what it calls itself.
	Machine, Name string
	Home          string
}

// At is the dialer for a host, or for this machine.
func (c Client) At(ctx context.Context, host string) (Transport, error) {
	if host == "" {
		return c.Transport, nil
	}
	link, err := c.Hosts.Link(host)
	if err != nil {
		return nil, err
	}
	if _, err := link.Connect(ctx); err != nil {
		return nil, fmt.Errorf("%s cannot be reached, so nothing was done: %w", host, err)
	}
	return link, nil
}

// AskAt makes a request of a host, or of this machine. It is never repeated.
func AskAt[P, R any](ctx context.Context, c Client, host string, m Method[P, R], params P) (result R, err error) {
	to, err := c.At(ctx, host)
	if err != nil {
		return result, err
	}
	link, far := to.(Link)
	if !far {
		return Ask(ctx, to, c.Version, m, params)
	}
	result, err = m.Call(ctx, to, params)
	if err != nil {
		return result, link.Explain(err)
	}
	readdress(&result, host)
	return result, nil
}

// About makes a request about an agent or a folder, of the machine that has it.
func About[P, R any](ctx context.Context, c Client, ref string, m Method[P, R], params func(bare string) P) (R, error) {
	host, bare := core.SplitHost(ref)
	return AskAt(ctx, c, host, m, params(bare))
}

// Each makes a request about some agents, of each machine that has one. With no names, it asks this
// machine. A machine that fails has its error worded as a result, unless it is the only one.
func Each[R any](ctx context.Context, c Client, m Method[Names, []R], n Names, failed func(error) R) ([]R, error) {
	names := core.ByHost(n.Names)
	hosts := slices.Sorted(maps.Keys(names))
	if len(hosts) == 0 {
		return AskAt(ctx, c, "", m, n)
	}
	results := make([][]R, len(hosts))
	errs := make([]error, len(hosts))
	var asking sync.WaitGroup
	for i, host := range hosts {
		own := n
		own.Names = names[host]
		asking.Go(func() { results[i], errs[i] = AskAt(ctx, c, host, m, own) })
	}
	asking.Wait()
	if len(hosts) == 1 || failed == nil {
		return append([]R{}, slices.Concat(results...)...), errors.Join(errs...)
	}
	for i, err := range errs {
		if err != nil {
			results[i] = []R{failed(err)}
		}
	}
	return slices.Concat(results...), nil
}

// readdress gives the agents in a host's answer the names that they have here.
func readdress[R any](result *R, host string) {
	switch r := any(result).(type) {
	case *core.AgentView:
		*r = r.On(host)
	case *Details:
		r.AgentView = r.On(host)
		r.Card.Name = r.Name
	case *Reply:
		r.Name = core.OnHost(host, r.Name)
	case *Outcome:
		r.on(host)
	case *[]Outcome:
		for i := range *r {
			(*r)[i].on(host)
		}
	case *[]core.TwinCard:
		for i, card := range *r {
			(*r)[i].Name = core.OnHost(host, card.Name)
		}
	case *[]core.Finding:
		for i, f := range *r {
			(*r)[i].Agent = core.Text(core.OnHost(host, string(f.Agent)))
			(*r)[i].Fix = core.Text(core.Readdress(string(f.Fix), host))
		}
	}
}

func (o *Outcome) on(host string) {
	o.Name = core.OnHost(host, o.Name)
	for _, lines := range [][]string{o.Lines, o.Brief} {
		for i, line := range lines {
			lines[i] = core.Readdress(line, host)
		}
		if len(lines) > 0 {
			lines[0] = host + ": " + lines[0]
		}
	}
}
