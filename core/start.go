package core

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Start says how the next body is launched.
type Start struct {
	// Conversation is empty when a new id must be minted, or when the kind picks its own.
	Conversation string
	Resume       bool
	Mode         Mode
	Prompt       string
	// Continues marks a prompt that asks the agent to go on with a turn that was cut off.
	Continues bool
	Remote    RemoteStart
}

// RemoteStart says what a launch does about Remote Control.
type RemoteStart int

// A resume reconnects unless it is forbidden to, or the link was closed in the session.
const (
	RemoteOn RemoteStart = iota
	RemoteLeftOff
	RemoteForbidden
)

func remoteStart(a Agent) RemoteStart {
	switch {
	case a.Todo.Reclaim || !a.Run.Link.Ended():
		return RemoteOn
	case a.Run.Link.Drop.Cause == DropClosed:
		return RemoteLeftOff
	}
	return RemoteForbidden
}

const wakesPerHour = 6

func startOf(a Agent, o Observation) Start {
	s := Start{Remote: remoteStart(a)}
	takenOnTrust := o.Stored == Unchecked && a.Pin.Spoken
	stored := o.Stored == Resumable || takenOnTrust
	wanted := !a.Spec.NoResume || a.Todo.Takeover != NoTakeover
	s.Resume = stored && wanted && o.Traits.Resumes

	neverUsed := o.Stored == NotStored && !a.Pin.Spoken
	ownsItsID := !o.Traits.Resumes && !o.Traits.Mints
	if s.Resume || neverUsed || ownsItsID {
		s.Conversation = a.Pin.ID
	}
	s.Mode = startMode(a, o, s.Resume)
	allowed := a.Todo.Asked || mayWake(a, o)
	if o.Traits.Wakes && allowed {
		// With more to tell, all of it goes in one ring.
		s.Continues = s.Resume && !a.Run.Turn.Cut.IsZero() && !a.Run.Lost.untold()
		s.Prompt = promptOf(a, s, o.Now)
	}
	return s
}

func startMode(a Agent, o Observation, resume bool) Mode {
	p := a.Permission
	known := cmp.Or(p.Next, p.Mode, a.Spec.Mode)
	anothers := a.Todo.Takeover == TakeoverPinned && p.Next == ""
	unknown := resume && known == ""
	fromTranscript := anothers || unknown
	if !o.Traits.Modes || !fromTranscript {
		return known
	}
	return Narrower(p.Mode, ResumedMode(ParseMode(o.Tail.Mode), o.Recorded.Mode, a.Todo.Handover.Mode))
}

// mayWake guards the user's quota against launches that nobody asked for.
func mayWake(a Agent, o Observation) bool {
	return !a.Run.Looping && !a.Run.Turn.Trouble.Bars(o) && len(recentWakes(a, o.Now)) < wakesPerHour
}

func recentWakes(a Agent, now time.Time) []time.Time {
	return slices.DeleteFunc(slices.Clone(a.Run.Wakes), func(t time.Time) bool { return !within(t, time.Hour, now) })
}

func promptOf(a Agent, s Start, now time.Time) string {
	var parts []string
	if s.Continues {
		parts = append(parts, cutNotice(a.Run.Turn, now))
	}
	if a.Todo.Branches != "" {
		parts = append(parts, ownPrefix+"This conversation went on in two places at once, and you may remember only one. "+
			"Both branches are saved in this file; read it: "+a.Todo.Branches)
	}
	wake := a.Spec.ResumeWake
	// A conversation that a person cleared is not a new agent, even when it cannot be resumed.
	isNew := a.Spec.NoResume || a.Pin.ID == "" || a.Pin.Why == PinNew
	unprompted := !a.Pin.Spoken && a.Run.Turn.Prompts == 0 && a.Todo.Takeover == NoTakeover
	first := !s.Resume || unprompted
	if first && isNew {
		wake = a.Spec.Wake
	}
	if wake != "" {
		parts = append(parts, wake)
	}
	return strings.Join(parts, "\n\n")
}

// Exec is what a pane's launcher turns into.
type Exec struct {
	Dir  string
	Argv []string
	Env  Env
}
