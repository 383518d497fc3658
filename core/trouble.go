package core

import "time"

const (
	// unknownReset is how long a limit without a reset time holds rings back.
	unknownReset = 30 * time.Minute
	// nudgeGrace lets Claude Code's own continuation go first.
	nudgeGrace = 5 * time.Minute
)

// Nudge is the prompt for an agent whose usage limit has been reset.
const Nudge = "Your usage limit has been reset. Carry on with what you were doing."

func troubleOf(apiError string) State {
	switch apiError {
	case "rate_limit", "billing_error":
		return Limited
	case "authentication_failed":
		return NeedsLogin
	}
	return ""
}

// trouble adds what only the transcript or the screen knows, and clears what has passed.
func (l *learner) trouble() {
	t := &l.Run.Turn
	tail := l.o.Tail
	if state := troubleOf(tail.Error); state != "" && !tail.ErrorAt.Before(t.Began) && l.Run.Sync.Foreign == "" {
		if t.Trouble.State != state {
			t.Trouble = Trouble{State: state, At: tail.ErrorAt}
		}
		t.Trouble.Reset = tail.Reset
	}
	if l.o.Screen.LoggedOut && !t.Trouble.Holds(l.o) {
		t.Trouble = Trouble{State: NeedsLogin, At: l.o.Now}
	}
	if t.Trouble.State == NeedsLogin && l.o.Login.After(t.Trouble.At) {
		t.Trouble.Phase = TroubleOver
	}
}

// Holds reports whether the trouble still stops the agent.
func (t Trouble) Holds(o Observation) bool {
	switch {
	case t.State == NeedsLogin:
		return t.Phase != TroubleOver
	case t.State == Limited && t.Reset.IsZero():
		return within(t.At, unknownReset, o.Now)
	}
	return t.State == Limited && o.Now.Before(t.Reset)
}

// NudgeDue reports whether a limit has ended and nothing has started a turn since.
func (t Trouble) NudgeDue(now time.Time) bool {
	return t.State == Limited && t.Phase != TroubleNudged && !t.Reset.IsZero() && now.After(t.Reset.Add(nudgeGrace))
}
