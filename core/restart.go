package core

import "time"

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
		step.Why = restartWords(until, r.Why)
		step.Again = again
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
	case a.Run.Body.Unsaved && !a.Spec.NoResume && a.Run.Body.Holds == a.Pin.ID:
		return hold("once its conversation is being saved", step.Again)
	case state == Starting:
		return hold(untilQuiet, step.Again)
	case !state.AtPrompt() && (!asked || state != NeedsLogin && state != Limited) || o.Report.Shell:
		return hold("once it is idle", step.Again)
	case !asked && o.Offline:
		return hold("once the network is back", step.Again)
	case o.Keys == KeysRecent:
		return hold(untilQuiet, keyCheck)
	case settling(o) > 0:
		return hold(untilQuiet, settling(o))
	case !o.Traits.Native && !o.Traits.Polled:
	case !o.Screen.Read:
		step.NeedsScreen = true
		return hold("once it is idle", draftCheck)
	case o.Screen.HoldsDraft():
		return hold("once its draft is sent or cleared", draftCheck)
	case o.Traits.Native && o.Screen.Composer == NoComposer:
		return hold("once its composer is in view, and has no draft", draftCheck)
	}
	step.Do = EndBody
	step.Why = "restarted: " + r.Why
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
