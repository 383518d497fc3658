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
	NoRemote  bool
}

const (
	wakesPerHour = 6
	goOn         = "[waterbear] Your process ended in the middle of the last turn and has been restarted. " +
		"Check what was already done, then go on from there."
)

func startOf(a Agent, o Observation) Start {
	s := Start{Mode: cmp.Or(a.Todo.Mode, a.Run.Mode, a.Spec.Mode), NoRemote: a.Run.Link.Ended}
	stored := o.Stored == Resumable || o.Stored == Unchecked && a.Pin.Spoken
	s.Resume = stored && o.Traits.Resumes && (!a.Spec.NoResume || a.Todo.Resume)
	if s.Resume || o.Stored == NotStored && !a.Pin.Spoken || !o.Traits.Resumes && !o.Traits.Mints {
		s.Conversation = a.Pin.ID
	}
	if o.Traits.Native && (a.Todo.Resume && a.Todo.Mode == "" || s.Resume && s.Mode == "") {
		s.Mode = Narrower(a.Run.Mode, ResumedMode(ParseMode(o.Tail.Mode), o.Recorded.Mode, a.Todo.Parting))
	}
	if o.Traits.Wakes && (a.Todo.Asked || mayWake(a, o)) {
		s.Continues = s.Resume && within(a.Run.Turn.Cut, time.Hour, o.Now)
		s.Prompt = promptOf(a, s)
	}
	return s
}

// mayWake guards the user's quota against launches that nobody asked for.
func mayWake(a Agent, o Observation) bool {
	return !a.Run.Looping && !a.Run.Turn.Trouble.Holds(o) && len(recentWakes(a, o.Now)) < wakesPerHour
}

func recentWakes(a Agent, now time.Time) []time.Time {
	return slices.DeleteFunc(slices.Clone(a.Run.Wakes), func(t time.Time) bool { return !within(t, time.Hour, now) })
}

func promptOf(a Agent, s Start) string {
	var parts []string
	if s.Continues {
		parts = append(parts, goOn)
	}
	if a.Todo.Branches != "" {
		parts = append(parts, "[waterbear] This conversation went on in two places at once, and you may remember only one. "+
			"Both branches are saved in this file; read it: "+a.Todo.Branches)
	}
	wake := a.Spec.ResumeWake
	// A conversation that a person cleared is not a new agent, even when it cannot be resumed.
	if !s.Resume && (a.Spec.NoResume || a.Pin.ID == "" || a.Pin.Why == PinNew) {
		wake = a.Spec.Wake
	}
	if wake != "" {
		parts = append(parts, wake)
	}
	return strings.Join(parts, "\n\n")
}

// FailedToLaunch counts a launch that tmux refused as a crash, so that it backs off like one.
func (a *Agent) FailedToLaunch(cause string, now time.Time) Event {
	a.Run.Body = Body{}
	a.Run.Last = Ending{At: now, Cause: "it could not be launched: " + cause, Crash: true}
	a.Run.crashed(now)
	return a.Event(now, EventDied, a.Run.Last.Cause)
}

// Launched records a launch before it happens. s.Conversation must be final, and size is
// the length of the transcript that the body will load.
func (a *Agent) Launched(s Start, token string, o Observation, size int64) {
	why := PinNew
	if !a.Spec.NoResume && !a.Pin.Spoken {
		why = cmp.Or(a.Pin.Why, PinNew)
	}
	a.MovePin(s.Conversation, why, o.Now)
	a.Run.Body = Body{
		Token: token, Started: o.Now, Digest: a.Spec.Digest(), Dir: a.Spec.Dir, Mode: s.Mode,
		Holds: s.Conversation, Fresh: !s.Resume, Waking: s.Prompt != "",
	}
	a.Run.Sync = Sync{}
	if s.Resume {
		a.Run.Sync = Sync{Read: size, Own: o.Tail.LastPrompt}
	}
	if s.Prompt != "" && !a.Todo.Asked {
		a.Run.Wakes = append(recentWakes(*a, o.Now), o.Now)
	}
	if s.Resume || a.Run.Mode != "" {
		a.Run.Mode = s.Mode
	}
	a.Run.Turn.Continued = s.Continues
	a.Run.Launches++
	a.Todo.Restart = Restart{}
	a.Todo.Handover = Handover{}
	a.Todo.Asked = false // the rest holds until a body is ready
}
