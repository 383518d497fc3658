package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Remains is a dead body whose commands and teammates may still run.
type Remains struct {
	// Token is in their environment, and Group is the process group of the body's pane.
	Token string `json:"token"`
	Group int    `json:"group"`
	// Known are those that have been asked to exit, at Signalled. They are remembered, since
	// one that outlives its shell can no longer be told from one that was detached.
	Known     []Process `json:"known,omitempty"`
	Signalled time.Time `json:"signalled,omitzero"`
	Killed    time.Time `json:"killed,omitzero"`
}

// Running is one process on the machine.
type Running struct {
	Process
	Parent, Group int
	// Token and Agent are the launch and the agent that its environment names.
	Token, Agent string
	// Helper marks a tool's shell or a teammate, which the agent's program ends when it exits.
	Helper bool
}

// Leftovers is what still runs of a dead body.
type Leftovers struct {
	// Token is the body that was looked for.
	Token string
	// Ours would have ended with it in an orderly exit. Detached were set apart on purpose.
	Ours     []Process
	Detached []int
}

// Begot reports whether a process whose environment names this launch and agent came from the agent.
// Any launch of it counts, since on a full disk the last one may not be on record.
func (a Agent) Begot(token, agent string) bool { return token == a.Todo.Remains.Token || agent == a.ID }

// LeftoversOf picks what an orderly exit ends: the pane's own processes, and each helper with its
// process group and descendants. What a finished command left in the background is not among them.
func LeftoversOf(a Agent, all []Running) Leftovers {
	r := a.Todo.Remains
	inherited := map[int]bool{}
	for _, p := range all {
		inherited[p.PID] = a.Begot(p.Token, p.Agent)
	}
	ours := map[int]bool{}
	groups := map[int]bool{}
	for _, p := range all {
		// A helper with a live parent belongs to a session that the agent started and detached.
		orphan := p.Helper && !inherited[p.Parent]
		attached := orphan || p.Group == r.Group
		if inherited[p.PID] && attached {
			groups[p.Group] = true
		}
		ours[p.PID] = slices.Contains(r.Known, p.Process)
	}
	for grew := true; grew; {
		grew = false
		for _, p := range all {
			belongs := groups[p.Group] || ours[p.Parent]
			if belongs && !ours[p.PID] {
				ours[p.PID] = true
				groups[p.Group] = groups[p.Group] || p.Helper
				grew = true
			}
		}
	}
	left := Leftovers{Token: r.Token}
	for _, p := range all {
		if ours[p.PID] {
			left.Ours = append(left.Ours, p.Process)
		} else if p.Agent == a.ID {
			left.Detached = append(left.Detached, p.PID)
		}
	}
	return left
}

const (
	// remainsTime is how long they get to exit. unkillable is how long one may hold up the next body.
	remainsTime = 2 * time.Second
	unkillable  = 15 * time.Second
)

func (l *learner) remains() {
	r := l.Todo.Remains
	left := l.o.Leftovers
	if r.Token == "" || left.Token != r.Token {
		return
	}
	givenUp := !r.Killed.IsZero() && !within(r.Killed, unkillable, l.o.Now)
	switch {
	case len(left.Ours) > 0 && !givenUp:
		return
	case len(left.Ours) > 0:
		l.alert(fmt.Sprintf("process %d of its last body cannot be ended", left.Ours[0].PID))
	case len(r.Known) > 0:
		l.tell(EventNote, fmt.Sprintf("ended what its last body left running: %d in all", len(r.Known)))
	}
	l.Run.Last.Detached = left.Detached
	l.Todo.Remains = Remains{}
}

// planRemains ends a dead body's commands before the next body can run them again.
func planRemains(r Remains, o Observation) Step {
	const check = 100 * time.Millisecond
	step := Step{State: Starting, Wait: WaitRemains, Again: check}
	if r.Signalled.IsZero() {
		step.Do = EndRemains
	} else if !within(r.Signalled, remainsTime, o.Now) {
		step.Do = KillRemains
	}
	return step
}

// SignalledRemains records that a dead body's processes are being asked to exit.
func (a *Agent) SignalledRemains(o Observation) {
	a.Todo.Remains.Known = o.Leftovers.Ours
	a.Todo.Remains.Signalled = o.Now
}

// KilledRemains records that they have been killed.
func (a *Agent) KilledRemains(now time.Time) {
	a.Todo.Remains.Killed = cmp.Or(a.Todo.Remains.Killed, now)
}
