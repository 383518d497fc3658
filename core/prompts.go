package core

import (
	"fmt"
	"strings"
	"time"
)

// Occasion is why the guard itself prompts an agent.
type Occasion int

// The occasions.
const (
	NoOccasion Occasion = iota
	OnLimitReset
	OnRetry
	OnLoss
	OnWakeUp
	OnDeferredWake
	OnDeferredTurn
)

// OwnPrompt is a ring of the guard's own. One with the same Key as the last is not queued again.
type OwnPrompt struct {
	On        Occasion
	Text, Key string
}

// Voice is how the prompt is given. A resume wake is the user's own text, and may be a command.
func (p OwnPrompt) Voice() Voice {
	if p.On == OnDeferredWake {
		return VoiceOf(p.Text)
	}
	return VoiceRing
}

// Nudge is the prompt for an agent whose usage limit has been reset.
const Nudge = "Your usage limit has been reset. Carry on with what you were doing."

const (
	ownPrefix = "[waterbear] "
	cutOff    = "Your process ended in the middle of the last turn and has been restarted. "
	goOn      = ownPrefix + cutOff + "Check what was already done, then go on from there."
	// cutLongAgo does not set the agent to work, since its person may have moved on.
	cutLongAgo = ownPrefix + cutOff + "That was over an hour ago, so do not go on unasked: say briefly what is left to do."
	afterWords = ownPrefix + "Your process was restarted in the middle of an earlier turn. What you have been told since comes first. " +
		"Take that turn's work up again only if it is still wanted, and check first what was already done."
	retry = ownPrefix + "Your last turn was ended by a passing error of the API. Check what was already done, then go on from there."
)

// cutNotice tells of a turn that a death ended, or is empty.
func cutNotice(t Turn, now time.Time) string {
	switch {
	case t.Cut.IsZero():
		return ""
	case within(t.Cut, time.Hour, now):
		return goOn
	}
	return cutLongAgo
}

// lossNotice goes in a ring, since it quotes commands, which any user could read on a command line.
func lossNotice(a Agent, now time.Time) string {
	lost := a.Run.Lost
	parts := []string{ownPrefix + "Your process ended and has been restarted."}
	if cut := cutNotice(a.Run.Turn, now); cut != "" {
		parts[0] = cut
	}
	if lost.untold() && lost.Asking != "" {
		parts = append(parts, fmt.Sprintf("You were waiting for an answer to %q. None was given, and nothing was approved: ask again if you still need it.", lost.Asking))
	}
	if due := a.Todo.WakeUp.Due; lost.untold() && !due.IsZero() {
		parts = append(parts, "Your pending wake-up is no longer in your own list, but will still be sent to you at "+due.Local().Format("15:04")+", unless you schedule another.")
	}
	if jobs := lost.Work.without(isWakeUp); lost.untold() && len(jobs) > 0 {
		parts = append(parts, fmt.Sprintf("This background work was interrupted and no longer runs: %s. Start again only what is still needed.", Loss{Work: jobs}.Words()))
	}
	return strings.Join(parts, " ")
}

// ownPrompt is what the guard has to tell an agent now or, if nothing, how soon it may have.
func ownPrompt(a Agent, o Observation, state State) (OwnPrompt, time.Duration) {
	t := a.Run.Turn
	b := a.Run.Body
	if !a.takesOwnPrompts() {
		return OwnPrompt{}, 0
	}
	wakeUp := a.Todo.WakeUp
	untilWakeUp := time.Duration(0)
	if wakeUp != (Job{}) {
		untilWakeUp = wakeUp.Due.Sub(o.Now)
	}
	resting := state.AtPrompt() || state == Limited
	cutUntold := !t.Cut.IsZero() && !t.Continued && !b.Waking
	lossUntold := a.Run.Lost.untold() || cutUntold
	switch {
	case lossUntold && mayWake(a, o):
		return OwnPrompt{OnLoss, lossNotice(a, o.Now), promptKey("loss", latest(a.Run.Lost.At, t.Cut))}, 0
	case wakeUp != (Job{}) && untilWakeUp <= 0:
		text := ownPrefix + "The wake-up that you scheduled before your process was restarted is due. Its prompt: " + wakeUp.Text
		return OwnPrompt{OnWakeUp, text, promptKey("wake-up", wakeUp.Due)}, 0
	case t.Trouble.awaitsNudge(o) && resting && !t.Began.IsZero():
		if wait := untilNudge(t.Trouble, o); wait > 0 {
			return OwnPrompt{}, sooner(wait, untilWakeUp)
		}
		if len(recentWakes(a, o.Now)) < wakesPerHour || t.Trouble.Reset.After(t.Trouble.At) {
			return OwnPrompt{OnLimitReset, Nudge, promptKey("limit", t.Trouble.At)}, 0
		}
	case o.Mail.Rings > 0:
	case deferredDue(a, o, state):
		return deferredPrompt(a, o.Now), 0
	case state == Failed && a.failsInPassing() && mayWake(a, o):
		if wait := untilRetry(a, o); wait > 0 {
			return OwnPrompt{}, sooner(wait, untilWakeUp)
		}
		return OwnPrompt{OnRetry, retry, promptKey("retry", o.Now)}, 0
	}
	return OwnPrompt{}, untilWakeUp
}

func (a Agent) takesOwnPrompts() bool {
	b := a.Run.Body
	return a.Want == WantRunning && b.Stays() && b.WasReady() && a.HoldsPin() && !a.Run.Caution.Holds()
}

func deferredDue(a Agent, o Observation, state State) bool {
	return a.Todo.Deferred != (Deferred{}) && state.AtPrompt() && o.Mail.Senders == 0 && mayWake(a, o)
}

func promptKey(what string, at time.Time) string { return fmt.Sprint(what, " ", at.UnixMilli()) }

func deferredPrompt(a Agent, now time.Time) OwnPrompt {
	cut := a.Todo.Deferred.Cut
	switch {
	case cut.IsZero():
		return OwnPrompt{OnDeferredWake, a.Spec.ResumeWake, promptKey("resume", a.Run.Body.Started)}
	case within(cut, time.Hour, now):
		return OwnPrompt{OnDeferredTurn, afterWords, promptKey("cut", cut)}
	}
	return OwnPrompt{OnDeferredTurn, cutLongAgo, promptKey("cut", cut)}
}

// Prompted records a prompt of the guard's own.
func (a *Agent) Prompted(on Occasion, now time.Time) {
	t := &a.Run.Turn
	switch on {
	case OnLimitReset:
		t.Trouble.Phase = TroubleNudged
		a.Run.Nudged = now
		a.Run.Wakes = append(recentWakes(*a, now), now)
	case OnWakeUp:
		a.Todo.WakeUp = Job{}
	case OnDeferredWake:
		a.Todo.Deferred.Wake = false
	case OnDeferredTurn:
		a.Todo.Deferred.Cut = time.Time{}
		t.Continued = true
		a.Run.Wakes = append(recentWakes(*a, now), now)
	case OnRetry:
		a.Run.Retry = Retry{Count: a.Run.Retry.Count + 1, At: now}
		a.Run.Wakes = append(recentWakes(*a, now), now)
	case OnLoss:
		a.Run.Lost.Told = !a.Run.Lost.At.IsZero()
		t.Continued = t.Continued || !t.Cut.IsZero()
		t.Cut = time.Time{}
		a.Run.Wakes = append(recentWakes(*a, now), now)
	}
}
