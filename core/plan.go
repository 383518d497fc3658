package core

import (
	"fmt"
	"time"
)

// Action is one thing that converging can do.
type Action int

// The actions. EndCaller and KillCaller apply only to a process that asked to be replaced.
const (
	Hold Action = iota
	Launch
	Restore
	EndBody
	KillBody
	EndCaller
	KillCaller
)

// Step is the next thing to do for an agent.
type Step struct {
	Do  Action
	Why string
	// State is set when the reason for holding is itself the agent's state.
	State State
	// Again is how soon the plan may change without any event; Retry marks it as a countdown.
	Again time.Duration
	Retry bool
	// NeedsScreen asks for the composer to be read before anything is decided.
	NeedsScreen bool
	// Repair marks a restart for Remote Control.
	Repair bool
	Start  Start
}

const (
	// exitTime is how long a process gets to leave in good order.
	exitTime = 10 * time.Second
	// settle outlasts the blink of idle between background work and the turn that it triggers.
	settle = 300 * time.Millisecond
	// upgradeTime is how long a missing program is put down to an upgrade in progress.
	upgradeTime = 30 * time.Second
	// draftCheck is the time between looks at a composer that holds up a restart.
	draftCheck = 3 * time.Second
	// keyCheck is the time between looks at a body that is being typed into.
	keyCheck = 50 * time.Millisecond
	// plainStart is how long a program that cannot say so must run to count as ready.
	plainStart = 300 * time.Millisecond
	wakeDelay  = 5 * time.Second
	// RestoreRetry is the time between tries of a restore that fails.
	RestoreRetry = 5 * time.Second
	// Greeting is how long after it is ready a body's footer is checked for a lost login.
	Greeting = time.Second
)

// Plan decides the next step towards the record. It launches only when no body is on record.
func Plan(a Agent, o Observation) Step {
	switch {
	case o.Presence == Doubtful && !o.DoubtSince.IsZero() && !within(o.DoubtSince, upgradeTime, o.Now):
		return Step{State: Broken, Why: o.Doubt, Again: 5 * time.Second}
	case o.Presence == Doubtful:
		return Step{State: Unknown, Why: o.Doubt, Again: time.Second}
	case a.Run.Body.Exists():
		step := planBody(a, o)
		if o.Keys == KeysRecent {
			step.Again = keyCheck
		}
		return step
	case a.Want != WantRunning:
		return Step{State: Stopped}
	}
	if wait := Backoff(a.Run.Deaths, o.Now); wait > 0 {
		step := Step{State: Starting, Why: a.Run.Last.Cause, Again: wait, Retry: true}
		if a.Run.Looping {
			step.State = CrashLoop
		}
		return step
	}
	if o.CallerAlive {
		return planHandover(a.Todo.Handover, o)
	}
	if why := holdUp(o.Holders); why != "" {
		return Step{State: Waiting, Why: why, Again: 2 * time.Second}
	}
	if o.Rival.Blocks() {
		return Step{State: Waiting, Why: o.Rival.String(), Again: 2 * time.Second}
	}
	return planLaunch(a, o)
}

func planLaunch(a Agent, o Observation) Step {
	switch m := o.Missing; {
	case m.Program && within(m.Since, upgradeTime, o.Now):
		return Step{State: Waiting, Why: m.Why + "; trying again in case an upgrade is under way", Again: 250 * time.Millisecond}
	case m.Why != "":
		return Step{State: Broken, Why: m.Why, Again: 5 * time.Second}
	case o.Stored == Incomplete && o.RestoreError != "":
		return Step{State: Broken, Why: "its transcript has lost turns, and could not be restored: " + o.RestoreError, Again: RestoreRetry}
	case o.Stored == Incomplete:
		return Step{Do: Restore, State: Starting}
	case a.Pin.Spoken && !a.Spec.NoResume && (o.Stored == NotStored || o.Stored == Blank):
		return Step{State: Broken, Again: 5 * time.Second, Why: fmt.Sprintf(
			"the transcript of conversation %s is gone; put it back, or start afresh with: waterbear install %s --session new", a.Pin.ID, a.Name)}
	case o.Offline:
		return Step{State: Waiting, Why: "offline: the API cannot be reached", Again: min(a.Spec.Network.Check(), 2*time.Second)}
	}
	return Step{Do: Launch, State: Starting, Start: startOf(a, o)}
}

// holdUp names a process that must not share the conversation with a new body.
// Desktop and editors keep a process for every open chat, so they count only in a turn.
func holdUp(holders []Session) string {
	for _, h := range holders {
		switch app := SurfaceOf(h.Entrypoint).App(); {
		case app == "":
			return fmt.Sprintf("process %d holds this conversation; quit it, and the agent goes on", h.Process.PID)
		case h.State != Idle:
			return fmt.Sprintf("%s (process %d) is in a turn of this conversation", app, h.Process.PID)
		}
	}
	return ""
}

func planBody(a Agent, o Observation) Step {
	b := a.Run.Body
	switch {
	case !b.Ending.IsZero():
		if left := remaining(b.Ending, exitTime, o.Now); left > 0 {
			return Step{State: Starting, Why: b.EndWhy, Again: left}
		}
		return Step{Do: KillBody, State: Starting, Why: b.EndWhy}
	case a.Want == WantStopped:
		return Step{Do: EndBody, Why: "stopped by request"}
	case a.Want == WantUninstalled:
		return Step{}
	case o.Presence == Orphaned && b.Left == "":
		return Step{Do: EndBody, Why: "its tmux pane or server was closed"}
	}
	step := Step{Again: nextLook(a, o)}
	restart := a.Todo.Restart
	if o.CallerAlive {
		step = planHandover(a.Todo.Handover, o)
		step.State = ""
		return step
	}
	if restart.Why == "" {
		restart.Why, step.Repair = ownRestart(a, o)
	}
	if restart.Why == "" {
		return step
	}
	return planRestart(a, o, restart, step)
}

// nextLook is how soon time alone changes what a live body's state is.
func nextLook(a Agent, o Observation) time.Duration {
	b := a.Run.Body
	switch {
	case b.Ready.IsZero():
		// A start-up dialog raises no event. Look often at first, and seldom once it has sat there.
		return min(max(o.Now.Sub(b.Started)/2, plainStart), time.Minute)
	case lagging(a.Run, o) > 0:
		return lagging(a.Run, o)
	case FooterDue(b, o.Now) > 0:
		return FooterDue(b, o.Now)
	case b.Waking:
		return remaining(b.Ready, wakeDelay, o.Now)
	case within(b.Ready, Greeting, o.Now):
		return remaining(b.Ready, Greeting, o.Now)
	case within(a.Run.Turn.Unwritten, saveTime, o.Now):
		return remaining(a.Run.Turn.Unwritten, saveTime, o.Now)
	case a.Run.Looping:
		return remaining(b.Ready, steady, o.Now)
	case a.Run.Turn.Trouble.Reset.After(o.Now):
		return a.Run.Turn.Trouble.Reset.Sub(o.Now)
	}
	return 0
}
