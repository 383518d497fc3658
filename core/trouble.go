package core

import (
	"cmp"
	"time"
)

const (
	// unknownReset is how long a limit without a reset time holds rings back.
	unknownReset = 30 * time.Minute
	// armedGrace is how long after a reset Claude Code's own continuation may come.
	armedGrace = 5 * time.Minute
	// nudgeGap allows for a clock that is a little fast, and keeps an account's agents apart.
	nudgeGap = 2 * time.Second
)

// troubleOf is what a turn's error, with Claude Code's code for it, leaves behind.
func troubleOf(code, text string, at time.Time) Trouble {
	switch code {
	case "rate_limit":
		return Trouble{State: Limited, At: at}
	case "authentication_failed":
		return Trouble{State: NeedsLogin, At: at}
	}
	return Trouble{State: Failed, At: at, Cause: failureOf(code, text), Detail: Excerpt(cmp.Or(text, code), 200)}
}

// trouble adds what only the transcript or the screen knows, and clears what has passed.
func (l *learner) trouble() {
	t := &l.Run.Turn
	tail := l.o.Tail
	ownError := tail.Error != "" && !tail.ErrorAt.Before(t.Began) && l.Run.Sync.Foreign == ""
	if ownError {
		found := troubleOf(tail.Error, tail.Answer, tail.ErrorAt)
		// Claude Code recovers from some errors within the turn.
		recovering := found.State == Failed && t.Phase == TurnPrompted
		if t.Trouble.State != found.State && !recovering {
			t.Trouble = found
		}
		t.Trouble.Reset = tail.Reset
	}
	if l.o.Screen.LoggedOut && !t.Trouble.Bars(l.o) {
		t.Trouble = Trouble{State: NeedsLogin, At: l.o.Now}
	}
	// A body that starts without a login says so.
	b := l.Run.Body
	newLogin := l.o.LoginWritten.After(t.Trouble.At) && b.Started.After(l.o.LoginWritten) && l.o.Screen.LoggedIn
	proven := latest(l.o.Login, l.Run.Link.Up).After(t.Trouble.At) || newLogin
	if t.Trouble.State == NeedsLogin && proven {
		t.Trouble.Phase = TroubleOver
	}
	if t.Trouble.State == Limited {
		l.continuation()
	}
}

// continuation follows Claude Code's own wait for a limit to end, which does not outlive its body.
func (l *learner) continuation() {
	t := &l.Run.Turn.Trouble
	b := l.Run.Body
	tail := l.o.Tail
	ofThisTurn := b.Stays() && b.Leaving == Staying && tail.WaitAt.After(latest(b.Started, l.Run.Turn.Began))
	switch {
	case t.Phase == TroubleNudged || t.Phase == TroubleDeclined:
	case ofThisTurn && tail.Wait == waitArmed:
		t.Phase = TroubleArmed
	case ofThisTurn && tail.Wait == waitCancelled:
		t.Phase = TroubleDeclined
	case ofThisTurn || !b.Exists():
		t.Phase = TroubleStands
	}
}

// The values of Tail.Wait.
const (
	waitArmed     = "armed"
	waitCancelled = "cancelled"
)

// screenNews takes what only the screen tells of a live body.
func (l *learner) screenNews() {
	b := &l.Run.Body
	s := l.o.Screen
	if s.Expiry != "" && s.Expiry != b.Expiry && !l.o.Tail.LoginAt.After(b.Started) {
		b.Expiry = s.Expiry
		b.ExpiryAt = l.o.Now
	}
	if l.o.Tail.LoginAt.After(b.ExpiryAt) {
		b.Expiry = ""
	}
	resting := b.WasReady() && l.o.Report.State != Blocked && l.o.Report.State != Working
	switch {
	case s.Asks && resting:
		b.Dialog = cmp.Or(s.Dialog, "a dialog is open")
	case s.Read || !resting:
		b.Dialog = ""
	}
}

// Holds reports whether the trouble is still the agent's state.
func (t Trouble) Holds(o Observation) bool {
	switch {
	case t.State == NeedsLogin || t.State == Failed:
		return t.Phase != TroubleOver
	case t.State != Limited:
		return false
	case t.awaitsNudge(o) || t.Phase == TroubleArmed: // the work that was stopped goes before any ring
		return o.Now.Before(t.ends().Add(armedGrace + time.Minute))
	}
	return o.Now.Before(t.ends())
}

// ends is when a limit does. One that was reported after its own reset is given a minute.
func (t Trouble) ends() time.Time {
	switch {
	case t.Reset.IsZero():
		return t.At.Add(unknownReset)
	case t.Reset.After(t.At):
		return t.Reset
	}
	return t.At.Add(time.Minute)
}

func (t Trouble) awaitsNudge(o Observation) bool {
	open := t.Phase == TroubleStands || t.Phase == TroubleArmed
	return t.State == Limited && open && o.Nudges
}

// Bars reports whether any prompt is sure to fail.
func (t Trouble) Bars(o Observation) bool {
	if t.State == Limited {
		return o.Now.Before(t.ends())
	}
	return t.State == NeedsLogin && t.Holds(o)
}

// outlive ends a failure, once the context that failed has been replaced.
func (t *Trouble) outlive() {
	if t.State == Failed {
		t.Phase = TroubleOver
	}
}

// untilNudge is how long until work that a limit stopped is asked to go on.
func untilNudge(t Trouble, o Observation) time.Duration {
	delay := nudgeGap
	if t.Phase == TroubleArmed {
		delay = armedGrace
	}
	if o.Offline {
		return retryCheck
	}
	return max(t.ends().Add(delay).Sub(o.Now), remaining(o.OtherNudged, nudgeGap, o.Now))
}

// NudgedBefore is when an agent was nudged, if that holds up another on the same account.
func (a Agent) NudgedBefore(other Agent) time.Time {
	if a.ID == other.ID || a.Run.Account != other.Run.Account {
		return time.Time{}
	}
	return a.Run.Nudged
}
