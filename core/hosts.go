package core

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// CallerVariable is set for what a host runs for an agent on another machine, to that agent's permission mode.
const CallerVariable = "WATERBEAR_FAR_AGENT"

// Here is the name of this machine where a host is asked for.
const Here = "here"

// SplitHost reads HOST:NAME or HOST:FOLDER. The host is empty for this machine.
func SplitHost(ref string) (host, rest string) {
	host, rest, far := strings.Cut(ref, ":")
	if !far || CheckHost(host) != nil {
		return "", ref
	}
	return host, rest
}

// ByHost groups the names in some references by their machine.
func ByHost(refs []string) map[string][]string {
	names := map[string][]string{}
	for _, ref := range refs {
		host, name := SplitHost(ref)
		names[host] = append(names[host], name)
	}
	return names
}

// OnHost is the reverse of SplitHost.
func OnHost(host, rest string) string {
	if host == "" {
		return rest
	}
	return host + ":" + rest
}

var hostPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.@-]{0,200}$`) })

// CheckHost refuses what ssh would take for an option, or what could not stand before a name.
func CheckHost(host string) error {
	if !hostPattern().MatchString(host) || host == Here {
		return fmt.Errorf("%q cannot be a host: use a name or USER@NAME. For a port or an IPv6 address, give it an alias in ~/.ssh/config", Excerpt(host, 80))
	}
	return nil
}

// HostView is another machine, as seen from this one.
type HostView struct {
	Name   string `json:"name"`
	Linked bool   `json:"linked"`
	// Problem is why it is not linked. There is none during the first try.
	Problem Text `json:"problem"`
	// SameAs is set for a second name of a machine.
	SameAs Text      `json:"same_as"`
	Guard  GuardView `json:"guard"`
	// Home is the user's home folder there, and Machine tells it from every other.
	Home    string `json:"home"`
	Machine string `json:"machine"`
}

// Problems words what is wrong with it.
func (h HostView) Problems(hasAgents bool) (problems []string) {
	switch {
	case h.Problem != "":
		return []string{h.Name + ": " + string(h.Problem)}
	case h.Linked && !h.Guard.Running && hasAgents:
		problems = append(problems, fmt.Sprintf("%s: the guard is not running, so nothing is brought back. Start it with: waterbear host add %[1]s", h.Name))
	}
	for _, problem := range h.Guard.Problems {
		problems = append(problems, h.Name+": "+problem)
	}
	return problems
}

// HostState is a host with what it last said of itself.
type HostState struct {
	HostView
	Agents   []AgentView
	Sessions []SessionView
}

// Heard takes in a host's own snapshot. An agent whose name could pass for something else is left out.
func (h HostState) Heard(s Snapshot) HostState {
	h.Linked = true
	h.Problem = ""
	h.Guard = s.Guard
	h.Agents = nil
	h.Sessions = nil
	for _, v := range s.Agents {
		if CheckName(v.Name) == nil {
			h.Agents = append(h.Agents, v.On(h.Name))
		}
	}
	for _, session := range s.Sessions {
		session.Host = Text(h.Name)
		h.Sessions = append(h.Sessions, session)
	}
	return h
}

// Lost is the host once nothing is known of it any more.
func (h HostState) Lost(why string) HostState {
	h.Linked = false
	h.Problem = Text(Line(why))
	h.Guard = GuardView{Problems: []string{}}
	h.Agents = Snapshot{Agents: h.Agents}.Silenced(why).Agents
	h.Sessions = nil
	for i := range h.Agents {
		h.Agents[i].Detail = h.Problem
		h.Agents[i].PID = 0
	}
	return h
}

// On is the view of a far agent, as this machine names it.
func (v AgentView) On(host string) AgentView {
	if v.Title == v.Name {
		v.Title = OnHost(host, v.Name)
	}
	v.Detail = Text(Line(Readdress(string(v.Detail), host)))
	v.Caution = Text(Readdress(string(v.Caution), host))
	v.Name = OnHost(host, v.Name)
	v.Host = Text(host)
	if v.State.Rank() < 0 { // a newer version's
		v.State = Unknown
	}
	return v
}

var namingCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(waterbear (?:attach|converge|doctor|install|logs|move|read|restart|ring|send|show|start|stop|uninstall) )(\w)`)
})

// Readdress makes the commands in a host's advice fit for typing here, where a bare name is another agent.
func Readdress(text, host string) string {
	return namingCommand().ReplaceAllString(text, "${1}"+host+":$2")
}

// With adds other machines to this one's snapshot. A machine with two names is shown under one.
func (s Snapshot) With(self string, hosts []HostState) Snapshot {
	names := map[string]string{self: Here}
	for _, h := range hosts {
		if h.Linked && names[h.Machine] == "" {
			names[h.Machine] = h.Name
		}
	}
	s.Agents = slices.Clip(s.Agents)
	s.Sessions = slices.Clip(s.Sessions)
	s.Hosts = []HostView{}
	for _, h := range hosts {
		if name := names[h.Machine]; name != "" && name != h.Name {
			s.Hosts = append(s.Hosts, HostView{Name: h.Name, Linked: h.Linked, SameAs: Text(name), Guard: GuardView{Problems: []string{}}})
			continue
		}
		s.Hosts = append(s.Hosts, h.HostView)
		s.Agents = append(s.Agents, h.Agents...)
		s.Sessions = append(s.Sessions, h.Sessions...)
	}
	return s
}

// Keeps reports whether a host, or this machine, has an agent.
func (s Snapshot) Keeps(host string) bool {
	return slices.ContainsFunc(s.Agents, func(v AgentView) bool { return string(v.Host) == host })
}

// GuardDown reports whether this machine has agents and no guard.
func (s Snapshot) GuardDown() bool { return !s.Guard.Running && s.Keeps("") }

// GuardOf is the guard that keeps an agent.
func (s Snapshot) GuardOf(v AgentView) GuardView {
	if i := slices.IndexFunc(s.Hosts, func(h HostView) bool { return h.Name == string(v.Host) }); i >= 0 {
		return s.Hosts[i].Guard
	}
	return s.Guard
}

// Problems are those of every machine.
func (s Snapshot) Problems() []string {
	problems := slices.Clone(s.Guard.Problems)
	for _, h := range s.Hosts {
		problems = append(problems, h.Problems(s.Keeps(h.Name))...)
	}
	return problems
}

// Missed lists the agents that came to need a person while their host was out of reach.
func Missed(before map[string]State, now []AgentView) (missed []AgentView) {
	for _, v := range now {
		if was, known := before[v.Name]; known && was != v.State && v.State.NeedsPerson() {
			missed = append(missed, v)
		}
	}
	return missed
}
