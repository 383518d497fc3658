package core

import (
	"cmp"
	"time"
)

const (
	// unknownReset is how long a limit without a reset time holds rings back.
	unknownReset = 30 * time.Minute
	// nudgeGrace lets Claude Code's own continuation go first.
	nudgeGrace = 5 * time.Minute
)

// troubleOf is what a turn's error, with Claude Code's code for it, leaves behind.
func troubleOf(code, text string, at time.Time) Trouble {
	switch code {
	case "rate_limit", "billing_error":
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
	if found := troubleOf(tail.Error, tail.Answer, tail.ErrorAt); ownError {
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
	if t.Trouble.State == NeedsLogin && l.o.Login.After(t.Trouble.At) {
		t.Trouble.Phase = TroubleOver
	}
}

// Holds reports whether the trouble is still the agent's state.
func (t Trouble) Holds(o Observation) bool {
	switch {
	case t.State == NeedsLogin || t.State == Failed:
		return t.Phase != TroubleOver
	case t.State == Limited && t.Reset.IsZero():
		return within(t.At, unknownReset, o.Now)
	}
	return t.State == Limited && o.Now.Before(t.Reset)
}

// Bars reports whether any prompt is sure to fail.
func (t Trouble) Bars(o Observation) bool { return t.State != Failed && t.Holds(o) }

// outlive ends a failure, once the context that failed has been replaced.
func (t *Trouble) outlive() {
	if t.State == Failed {
		t.Phase = TroubleOver
	}
}

// NudgeDue reports whether a limit has ended and nothing has started a turn since.
func (t Trouble) NudgeDue(now time.Time) bool {
	return t.State == Limited && t.Phase != TroubleNudged && !t.Reset.IsZero() && now.After(t.Reset.Add(nudgeGrace))
}
