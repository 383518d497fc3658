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
	// Deferred is what would have been its prompt, had no message from a person been waiting.
	Deferred Deferred
	// WithoutFlags leaves the permission flags out of its arguments.
	WithoutFlags bool
}

// RemoteStart says what a launch does about Remote Control.
type RemoteStart int

// A resume reconnects unless it is forbidden to, or the link was closed in the session.
const (
	RemoteOn RemoteStart = iota
	RemoteLeftOff
	RemoteForbidden
	// RemoteLent is forbidden only for as long as another body has the conversation's remote session.
	RemoteLent
)

// Forbidden reports whether the body must be kept from connecting.
func (r RemoteStart) Forbidden() bool { return r == RemoteForbidden || r == RemoteLent }

func remoteStart(a Agent, o Observation) RemoteStart {
	switch {
	case o.LinkLent && !a.Run.Link.Ended():
		return RemoteLent
	case a.Todo.Reclaim || !a.Run.Link.Ended():
		return RemoteOn
	case a.Run.Link.Drop.Cause == DropClosed:
		return RemoteLeftOff
	}
	return RemoteForbidden
}

const wakesPerHour = 6

func startOf(a Agent, o Observation) Start {
	s := Start{Remote: remoteStart(a, o)}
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
	s.WithoutFlags = s.Resume && !a.Permission.GiveFlags
	allowed := a.Todo.Asked || mayWake(a, o)
	if !o.Traits.Wakes || !allowed || a.Run.Caution.Holds() {
		return s
	}
	if s.Resume && o.Mail.Words+o.Mail.Senders > 0 {
		s.Deferred = Deferred{Cut: a.Run.Turn.Cut, Wake: a.Spec.ResumeWake != ""}
		return s
	}
	// With more to tell, all of it goes in one ring.
	s.Continues = s.Resume && !a.Run.Turn.Cut.IsZero() && !a.Run.Lost.untold()
	s.Prompt = promptOf(a, s, o.Now)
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
	mode := Narrower(p.Mode, ResumedMode(ParseMode(o.Tail.Mode), o.Recorded.Mode, a.Todo.Handover.Mode))
	if seen := a.Todo.Handover.Mode == ModePlan; mode == ModePlan && !seen {
		return mode.inDoubt(o.BypassAllowed)
	}
	return mode
}

// mayWake guards the user's quota, and their limits, against prompts that nobody asked for.
func mayWake(a Agent, o Observation) bool {
	return !a.Run.Looping && !a.Run.Caution.Holds() && !a.Run.Turn.Trouble.Bars(o) && len(recentWakes(a, o.Now)) < wakesPerHour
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
