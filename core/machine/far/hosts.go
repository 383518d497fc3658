package far

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// Identity tells one user's waterbear on one running machine from every other.
func Identity(h home.Home) string {
	name, _ := os.Hostname() // the rest tells most machines apart
	return home.Tag(name + proc.Boot() + h.State)
}

// Hosts are the links of one client.
type Hosts struct {
	self  string
	links []*Link
}

// NewHosts dials nothing yet.
func NewHosts(h home.Home, names []string, o Options) *Hosts {
	hosts := &Hosts{self: Identity(h)}
	for _, name := range names {
		hosts.links = append(hosts.links, NewLink(name, o))
	}
	return hosts
}

// Self is this machine's identity.
func (h *Hosts) Self() string { return h.self }

// Find refuses a host that is not configured.
func (h *Hosts) Find(host string) (*Link, error) {
	if i := slices.IndexFunc(h.links, func(l *Link) bool { return l.host == host }); i >= 0 {
		return h.links[i], nil
	}
	return nil, api.Fail(api.NotFound, fmt.Sprintf("there is no host %q. Add it with: waterbear host add %[1]s", core.Excerpt(host, 80)))
}

// All lists the links.
func (h *Hosts) All() []*Link { return h.links }

// Close hangs up on every host.
func (h *Hosts) Close() {
	for _, l := range h.links {
		if session, _ := l.live(); session != nil {
			_ = session.Close()
		}
	}
}

// States looks at every host at once.
func (h *Hosts) States(ctx context.Context) []core.HostState {
	states := make([]core.HostState, len(h.links))
	var looking sync.WaitGroup
	for i, l := range h.links {
		looking.Go(func() { states[i] = l.State(ctx) })
	}
	looking.Wait()
	return states
}
