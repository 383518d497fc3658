package core

import (
	"slices"
	"time"
)

func planHandover(h Handover, o Observation) Step {
	step := Step{State: Waiting, Wait: WaitCallerTurn, Again: 2 * time.Second}
	if !h.Signalled.IsZero() {
		step.Again = remaining(h.Signalled, exitTime, o.Now)
		if step.Again == 0 {
			step.Do = KillCaller
		}
		return step
	}
	at := slices.IndexFunc(o.Holders.Value, func(s Session) bool { return s.Process == h.Caller && s.State == Idle })
	if at < 0 {
		return step
	}
	// Ending the caller is pointless, and leaves the person with nothing, if no body can follow.
	_, held := blockingHolder(o.Holders, h.Caller)
	switch quiet := remaining(o.Holders.Value[at].Since, settle, o.Now); {
	case quiet > 0:
		step.Again = quiet
	case held:
		step.Wait = WaitHolder
	case o.Missing.Need != NothingMissing:
		step.State = Broken
		step.Wait = WaitMissing
	case o.CallerScreen.Read && o.CallerScreen.Composer == NoComposer:
		step.Wait = WaitCallerComposer
	case o.CallerScreen.HoldsDraft():
		step.Wait = WaitCallerDraft
	default:
		step.Do = EndCaller
	}
	return step
}
