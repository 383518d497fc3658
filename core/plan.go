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
	// plainStart is how long a program that cannot say so must run to count as ready.
	plainStart = 300 * time.Millisecond
	wakeDelay  = 5 * time.Second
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
		return planBody(a, o)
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
	return planLaunch(a, o)
}

func planLaunch(a Agent, o Observation) Step {
	switch m := o.Missing; {
	case m.Program && within(m.Since, upgradeTime, o.Now):
		return Step{State: Waiting, Why: m.Why + "; trying again in case an upgrade is under way", Again: 250 * time.Millisecond}
	case m.Why != "":
		return Step{State: Broken, Why: m.Why, Again: 5 * time.Second}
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

func planHandover(h Handover, o Observation) Step {
	wait := Step{State: Waiting, Why: fmt.Sprintf("handover: process %d is finishing its turn", h.Caller.PID), Again: 2 * time.Second}
	if !h.Ending.IsZero() {
		if wait.Again = remaining(h.Ending, exitTime, o.Now); wait.Again == 0 {
			wait.Do = KillCaller
		}
		return wait
	}
	for _, s := range o.Holders {
		if s.Process != h.Caller || s.State != Idle {
			continue
		}
		if left := remaining(s.Since, settle, o.Now); left > 0 {
			wait.Again = left
			return wait
		}
		// Ending the caller is pointless, and leaves the person with nothing, if no body can follow.
		others := holdUp(without(o.Holders, h.Caller))
		switch {
		case others != "":
			wait.Why = others
		case o.Missing.Why != "":
			wait.State, wait.Why = Broken, o.Missing.Why
		case o.CallerScreen.Composer == Draft:
			wait.Why = fmt.Sprintf("handover: process %d has a draft in its composer", h.Caller.PID)
		default:
			wait.Do = EndCaller
		}
	}
	return wait
}

func without(sessions []Session, p Process) (rest []Session) {
	for _, s := range sessions {
		if s.Process != p {
			rest = append(rest, s)
		}
	}
	return rest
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
	step, restart := Step{Again: nextLook(a, o)}, a.Todo.Restart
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

// ownRestart is the guard's own reason to replace a body, if it has one.
func ownRestart(a Agent, o Observation) (why string, repair bool) {
	if o.Split == Behind && a.Run.Body.Holds == a.Pin.ID {
		return "another process added turns", false
	}
	_, detail, broken := RemoteOf(a, o)
	if broken && !a.Run.Turn.Trouble.Holds(o) && !within(a.Run.Body.Started, repairWait(a.Run.Link.Repairs), o.Now) {
		return "Remote Control: " + detail, true
	}
	return "", false
}

func planRestart(a Agent, o Observation, r Restart, step Step) Step {
	asked := a.Todo.Restart.Why != ""
	hold := func(until string, again time.Duration) Step {
		step.Why, step.Again = restartWords(until, r.Why), again
		return step
	}
	state, _ := activity(a, o)
	stateless := !o.Traits.Native && !o.Traits.Polled && a.Run.Body.Said == ""
	switch other := holdUp(o.Holders); {
	case other != "":
		return hold("later: "+other, 2*time.Second)
	case o.Missing.Why != "":
		return hold("later: "+o.Missing.Why, 5*time.Second)
	case r.Now || stateless || a.Run.Body.Ready.IsZero():
	case state == Starting:
		return hold(untilQuiet, step.Again)
	case !state.AtPrompt() && (!asked || state != NeedsLogin && state != Limited) || o.Report.Shell:
		return hold("once it is idle", step.Again)
	case !asked && o.Offline:
		return hold("once the network is back", step.Again)
	case settling(o) > 0:
		return hold(untilQuiet, settling(o))
	case !o.Traits.Native && !o.Traits.Polled:
	case !o.Screen.Read:
		step.NeedsScreen = true
		return hold("once it is idle", draftCheck)
	case o.Screen.Composer == Draft || o.Traits.Native && o.Screen.Composer == NoComposer:
		return hold("once its draft is sent or cleared", draftCheck)
	}
	step.Do, step.Why = EndBody, "restarted: "+r.Why
	return step
}

const untilQuiet = "in a moment"

func restartWords(until, why string) string { return "restarts " + until + " (" + why + ")" }

// settling is how long until the body and every other writer have been quiet for a moment.
func settling(o Observation) time.Duration {
	since := latest(o.Report.Since, o.Tail.Updated)
	for _, h := range o.Holders {
		since = latest(since, h.Since)
	}
	return remaining(since, settle, o.Now)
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
	case b.Waking:
		return remaining(b.Ready, wakeDelay, o.Now)
	case within(b.Ready, Greeting, o.Now):
		return remaining(b.Ready, Greeting, o.Now)
	case a.Run.Looping:
		return remaining(b.Ready, steady, o.Now)
	case a.Run.Turn.Trouble.Reset.After(o.Now):
		return a.Run.Turn.Trouble.Reset.Sub(o.Now)
	}
	return 0
}

// Drift says how the running body differs from the record, or returns "" if all is right.
// Converging restarts a body that has drifted.
func Drift(a Agent, o Observation) string {
	b := a.Run.Body
	switch {
	case !b.Exists() || !b.Ending.IsZero():
		return ""
	case b.Holds != a.Pin.ID && o.Traits.Resumes:
		return "it held the wrong conversation"
	case b.Digest != a.Spec.Digest() || b.Dir != a.Spec.Dir:
		return "its settings changed"
	case o.Split == Diverged:
		return "it had diverged from another process"
	case o.Split == Behind:
		return "another process added turns"
	}
	if _, detail, broken := RemoteOf(a, o); broken {
		return "Remote Control: " + detail
	}
	return ""
}
