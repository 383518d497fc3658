package core

import (
	"strings"
	"time"
)

// FailureCause sorts the errors that end a turn, other than a limit or a login.
type FailureCause string

// Only a passing error is worth another try.
const (
	FailureOther   FailureCause = ""
	FailurePassing FailureCause = "passing"
	// FailureFull and FailureMalformed are faults of the conversation, which fail every later turn too.
	FailureFull      FailureCause = "full"
	FailureMalformed FailureCause = "malformed"
	FailureAccount   FailureCause = "account"
	FailureModel     FailureCause = "model"
)

// failureOf sorts an error by Claude Code's code for it and, where that covers several, by the API's words.
func failureOf(code, text string) FailureCause {
	text = strings.ToLower(text)
	switch {
	case code == "server_error" || code == "overloaded":
		return FailurePassing
	case code == "oauth_org_not_allowed" || code == "account_on_hold" || code == "billing_error":
		return FailureAccount
	case code == "model_not_found":
		return FailureModel
	case containsAny(text, "too long", "too large", "context limit", "context window", "error: 413"):
		return FailureFull
	case code == "invalid_request" || containsAny(text, "error: 400", "/rewind"):
		return FailureMalformed
	case containsAny(text, "error: 5", "error: 408", "overloaded", "connection", "timed out", "timeout", "unable to connect", "socket", "terminated"):
		return FailurePassing
	}
	return FailureOther
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// Retry counts the times that an agent has been asked to go on since the model last answered it.
type Retry struct {
	Count int       `json:"count"`
	At    time.Time `json:"at"`
}

const (
	firstRetry = 15 * time.Second
	lastRetry  = 30 * time.Minute
	// retryTime is how long a try may take: Claude Code itself tries for some minutes.
	retryTime = 5 * time.Minute
	// retryCheck is the time between looks at whether another agent's try has worked.
	retryCheck = 5 * time.Second
	// retryLead is how many tries one agent may be ahead of another, in case the fault is its own.
	retryLead = 4
)

// failsInPassing reports whether the last turn, which was not somebody else's from before, is worth another try.
func (a Agent) failsInPassing() bool {
	t := a.Run.Turn
	return t.Trouble.State == Failed && t.Trouble.Phase != TroubleOver && t.Trouble.Cause == FailurePassing && !t.Began.IsZero()
}

// retryWait is what is left of the back-off, made longer by this much.
func (a Agent) retryWait(longer time.Duration, now time.Time) time.Duration {
	r := a.Run.Retry
	return remaining(latest(a.Run.Turn.Trouble.At, r.At), min(firstRetry<<min(r.Count, 10), lastRetry)+longer, now)
}

// TriesFirst reports whether an agent is finding out, for the other too, whether the API is back.
func (a Agent) TriesFirst(other Agent, now time.Time) bool {
	r := a.Run.Retry
	if a.ID == other.ID || a.Want != WantRunning || r.Count == 0 || r.Count > other.Run.Retry.Count+retryLead {
		return false
	}
	if !a.failsInPassing() || a.Run.Turn.Trouble.At.Before(r.At) {
		return within(r.At, retryTime, now)
	}
	behind := other.Run.Retry.Count > 0 && other.Run.Retry.At.After(r.At)
	return !behind && a.retryWait(retryCheck, now) > 0
}

// untilRetry is how long until a failed turn is tried again, or looked at again.
func untilRetry(a Agent, o Observation) time.Duration {
	backAgain := o.Login.After(a.Run.Turn.Trouble.At)
	othersTurn := o.OtherRetries && !backAgain
	if wait := a.retryWait(0, o.Now); wait > 0 {
		return wait
	}
	if othersTurn || o.Offline {
		return retryCheck
	}
	return 0
}

// MayRetry reports whether the guard must find out if another agent is trying first.
func (a Agent) MayRetry() bool { return a.failsInPassing() }
