package core

import "time"

// ownRestart is the guard's own reason to replace a body, if it has one.
func ownRestart(a Agent, o Observation) Restart {
	if o.Split == Behind && a.HoldsPin() {
		return Restart{Why: ReasonBehind}
	}
	if o.LinkWanted {
		return Restart{Why: ReasonBranched}
	}
	if r := healthRestart(a, o); r.Due() {
		return r
	}
	// An agent that has never connected, and never says why, may be unable to for a reason that we do not know.
	k := a.Run.Link
	hopeless := k.Up.IsZero() && k.Drop.At.IsZero() && k.Repairs >= 4
	r := linkRepair(a, o)
	givenUp := hopeless && r.Why == ReasonLink
	if r.Due() && !givenUp && untilRepair(a, o, r.Why) == 0 {
		return r
	}
	return Restart{}
}

func planRestart(a Agent, o Observation, r Restart) Step {
	hold := func(wait Wait, again time.Duration) Step { return Step{Wait: wait, Restart: r, Again: again} }
	_, held := blockingHolder(o.Holders, Process{})
	cannotSay := !o.Traits.TellsState() && a.Run.Body.Said == ""
	switch {
	case held:
		return hold(WaitHolder, 2*time.Second)
	case o.Missing.Need != NothingMissing && r.Why != ReasonMoving:
		return hold(WaitMissing, 5*time.Second)
	case r.Now || cannotSay || !a.Run.Body.WasReady():
		return planEnd(a, o, r)
	}
	if wait, again := untilIdle(a, o); wait != NoWait {
		return hold(wait, again)
	}
	switch {
	case !o.Traits.TellsState():
	case o.Stranded && o.Drafting:
		return hold(WaitComposer, 0)
	case o.Stranded:
	case !o.Screen.Read:
		step := hold(WaitIdle, draftCheck)
		step.NeedsScreen = true
		return step
	case o.Screen.HoldsDraft():
		return hold(WaitDraft, draftCheck)
	case o.Traits.Drafts && o.Screen.Composer == NoComposer:
		return hold(WaitComposer, draftCheck)
	}
	return planEnd(a, o, r)
}

// untilIdle is what keeps a body from being restarted without loss, its composer aside.
func untilIdle(a Agent, o Observation) (Wait, time.Duration) {
	asked := a.Todo.Restart.Due() || a.Move.Phase != NoMove
	state, _ := activity(a, o)
	resting := state.takesPrompt() || state == NeedsLogin || state == Limited
	switch {
	case a.Run.Body.Unsaved && !a.Spec.NoResume && a.HoldsPin():
		return WaitSaving, nextLook(a, o)
	case state == Starting:
		return WaitQuiet, nextLook(a, o)
	case !resting:
		return WaitIdle, nextLook(a, o)
	case state == Limited && a.Run.Turn.Trouble.Phase == TroubleArmed:
		return WaitLimit, nextLook(a, o)
	case o.Report.Shell || len(a.Run.Body.Work.needsBody()) > 0:
		return WaitWork, nextLook(a, o)
	case within(a.Run.Body.HookLost, longestWakeUp, o.Now):
		return WaitUnknownWork, sooner(nextLook(a, o), remaining(a.Run.Body.HookLost, longestWakeUp, o.Now))
	case !asked && o.Offline:
		return WaitNetwork, nextLook(a, o)
	case o.Stranded:
	case o.Keys == KeysRecent || o.Keyboard.Busy:
		return WaitQuiet, keyCheck
	case settling(o) > 0:
		return WaitQuiet, settling(o)
	}
	return NoWait, 0
}

// planEnd ends a body, once whatever a person has typed into it is saved.
func planEnd(a Agent, o Observation, r Restart) Step {
	mayHoldDraft := o.Traits.Drafts && a.Run.Body.WasReady() && o.Presence == Alive && !o.Keyboard.DraftsSaved
	empty := o.Screen.Composer == EmptyComposer && !o.Screen.Stashed
	wait := Step{State: Starting, Wait: WaitKeyboard, Restart: r}
	switch {
	case o.Keyboard.Busy:
		return wait
	case o.Stranded:
	case modeSoonKnown(a, o):
		wait.NeedsScreen = true
		wait.Again = keyCheck
		return wait
	case mayHoldDraft && !o.Screen.Read && !o.Also.Screen:
		wait.NeedsScreen = true
		return wait
	case mayHoldDraft && o.Screen.Read && !empty:
		wait.Do = SaveDrafts
		return wait
	}
	if step, holds := planRewind(a, o, r); holds {
		return step
	}
	return Step{Do: EndBody, Restart: r}
}

// modeSoonKnown holds for a body that has only just started. Ended now, it would come back narrower for no reason.
func modeSoonKnown(a Agent, o Observation) bool {
	const firstFooter = 3 * time.Second
	b := a.Run.Body
	known := b.Footer.Sure() && b.Footer.Witnessed && o.Keys != KeysRecent
	return o.Traits.Modes && o.Presence == Alive && !known && within(b.Ready, firstFooter, o.Now)
}

// settling is how long until the body and every other writer have been quiet for a moment.
func settling(o Observation) time.Duration {
	since := latest(o.Report.Since, o.Tail.Updated)
	for _, h := range o.Holders.Value {
		since = latest(since, h.Since)
	}
	return remaining(since, settle, o.Now)
}
