package core

import (
	"fmt"
	"time"
)

func planHandover(h Handover, o Observation) Step {
	wait := Step{State: Waiting, Why: fmt.Sprintf("handover: process %d is finishing its turn", h.Caller.PID), Again: 2 * time.Second}
	if !h.Ending.IsZero() {
		wait.Again = remaining(h.Ending, exitTime, o.Now)
		if wait.Again == 0 {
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
		others := holdUp(otherThan(o.Holders, h.Caller))
		switch {
		case others != "":
			wait.Why = others
		case o.Missing.Why != "":
			wait.State = Broken
			wait.Why = o.Missing.Why
		case o.CallerScreen.Read && o.CallerScreen.Composer == NoComposer:
			wait.Why = fmt.Sprintf("handover: the composer of process %d is out of view, and may have a draft", h.Caller.PID)
		case o.CallerScreen.HoldsDraft():
			wait.Why = fmt.Sprintf("handover: process %d has a draft in its composer", h.Caller.PID)
		default:
			wait.Do = EndCaller
		}
	}
	return wait
}

func otherThan(sessions []Session, p Process) (rest []Session) {
	for _, s := range sessions {
		if s.Process != p {
			rest = append(rest, s)
		}
	}
	return rest
}
