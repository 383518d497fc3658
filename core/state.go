package core

import (
	"cmp"
	"slices"
	"time"
)

// State is what an agent is doing, as far as can be observed.
type State string

// The states.
const (
	Blocked    State = "blocked"
	NeedsLogin State = "needs-login"
	CrashLoop  State = "crash-loop"
	Broken     State = "broken"
	Failed     State = "failed"
	Stuck      State = "stuck"
	Done       State = "done"
	Working    State = "working"
	Starting   State = "starting"
	Limited    State = "limited"
	Waiting    State = "waiting"
	Idle       State = "idle"
	Unknown    State = "unknown"
	Stopped    State = "stopped"
)

// States lists every state, the most urgent first.
var States = []State{Blocked, NeedsLogin, CrashLoop, Broken, Failed, Stuck, Done, Working, Starting, Limited, Waiting, Idle, Unknown, Stopped}

// Rank orders states by urgency.
func (s State) Rank() int { return slices.Index(States, s) }

// NeedsPerson reports whether nothing may happen until a person acts.
func (s State) NeedsPerson() bool {
	return s == Blocked || s == NeedsLogin || s == CrashLoop || s == Broken || s == Failed || s == Stuck
}

// AtPrompt reports whether the agent is waiting for its next prompt.
func (s State) AtPrompt() bool { return s == Idle || s == Done }

// takesPrompt reports whether a prompt would be read now, though it may fail as the last did.
func (s State) takesPrompt() bool { return s.AtPrompt() || s == Failed }

// slowStart is how long a start may take before its state counts as unobservable.
const slowStart = 2 * time.Minute

// StateOf gives an agent's state, and a line about it.
func StateOf(a Agent, o Observation, step Step) (State, string) {
	b := a.Run.Body
	if step.State == Starting && a.Run.Looping {
		return CrashLoop, a.Run.Last.Words()
	}
	if step.State != "" {
		return step.State, step.Words(a, o)
	}
	if state, detail := stuck(a, o); state != "" {
		return state, detail
	}
	state, detail := activity(a, o)
	unproven := !b.WasReady() || within(b.Ready, steady, o.Now)
	if a.Run.Looping && state != Blocked && unproven {
		return CrashLoop, a.Run.Last.Words()
	}
	return state, detail
}

// activity is the state of a live body.
func activity(a Agent, o Observation) (State, string) {
	b := a.Run.Body
	t := a.Run.Turn
	if !b.WasReady() {
		switch {
		case o.Screen.Dialog != "":
			return Blocked, o.Screen.Dialog
		case within(b.Started, slowStart, o.Now):
			return Starting, ""
		}
		return Unknown, "it runs, but has not said that it is ready"
	}
	state := cmp.Or(o.Report.State, b.Said)
	if !o.Traits.Hooks {
		state = cmp.Or(b.Said, o.Report.State)
	}
	if lagging(a.Run, o) > 0 {
		return Working, ""
	}
	switch {
	case state == "":
		return Unknown, "it runs, but does not say what it is doing"
	case b.Dialog != "":
		return Blocked, b.Dialog
	case state == Blocked && o.Report.Menu:
		return Blocked, o.Report.Detail
	case state == Blocked:
		return Blocked, cmp.Or(t.Asking, o.Report.Detail)
	case state == Working && !o.Traits.Hooks:
		return Working, t.Asking
	case state == Working:
		return Working, withoutWrapping(o.Tail.Activity)
	case b.Waking:
		return Starting, ""
	case t.Trouble.Holds(o):
		return t.Trouble.State, t.Trouble.Words()
	case t.Unseen:
		return Done, o.Tail.Answer
	}
	return Idle, ""
}

// lagging is for how much longer the registry's idle is not believed in a turn that no hook has
// ended. A prompt's hook comes before the registry says busy, and a failure's after it says idle.
// Neither may come at all: not for a prompt that a hook blocks, nor on Esc.
func lagging(r Run, o Observation) time.Duration {
	switch t := r.Turn; {
	case !t.Open() || !o.Traits.Hooks || o.Report.State != Idle || !r.Body.Hooked || r.Body.Said == Idle:
		return 0
	case o.Report.Since.After(t.Began):
		return remaining(o.Report.Since, settle, o.Now)
	}
	return remaining(r.Turn.Began, 2*time.Second, o.Now)
}
