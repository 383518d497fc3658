package core

import (
	"time"
)

// Remote is the status of Remote Control, which is separate from being alive.
type Remote string

// The statuses of Remote Control.
const (
	Connected    Remote = "connected"
	Disconnected Remote = "disconnected"
	Unavailable  Remote = "unavailable"
	RemoteUnsure Remote = "unknown"
)

const (
	// A link usually comes up within linkTime of the prompt. After connectTime, it is not going to.
	linkTime    = 4 * time.Second
	connectTime = 20 * time.Second
	// linkSteady is how long a link must hold before earlier repairs are forgotten.
	linkSteady = 10 * time.Minute
	// reconnectTime is how long Claude Code takes to come back by itself after an outage or a sleep.
	reconnectTime = 45 * time.Second
	// darkWake outlasts the moments for which a closed laptop wakes.
	darkWake = 90 * time.Second
	// registryLag outlasts the time for which the registry still names a link that has dropped.
	registryLag = 30 * time.Second
	// downTime is how long a link may wait for its repair before a person is told.
	downTime = 15 * time.Second
	// lendTime is how long a launch waits for another body to give up the conversation's remote session.
	lendTime = 15 * time.Second
)

// link follows Remote Control. The registry says whether it is up, and the transcript why it went down.
func (l *learner) link() {
	k := &l.Run.Link
	b := &l.Run.Body
	o := l.o
	if o.Tail.LinkAt.After(latest(k.Up, b.Started)) {
		l.connected(o.Tail.Link, o.Tail.LinkAt)
	}
	explains := k.Drop.Cause == DropEnded && k.Drop.Detail == "" && o.Drop.At.After(latest(k.Up, b.Started))
	if explains || o.Drop.At.After(latest(k.Drop.At, b.Started)) {
		l.dropped(o.Drop)
	}
	if o.Report.Conversation != "" {
		l.registeredLink(o.Report.Link)
	}
	if l.Run.linkUp() && !within(k.Up, linkSteady, o.Now) {
		k.Repairs = 0
		k.Alerted = false
	}
	l.linkAlert()
}

// linkAlert tells a person, once, of a link that a restart has not mended, or whose restart has to wait.
func (l *learner) linkAlert() {
	k := &l.Run.Link
	status, detail, broken := RemoteOf(*l.Agent, l.o)
	down := broken || l.Run.Body.Lent
	if !down || k.Alerted || !l.Run.Body.Stays() || l.Run.Turn.Trouble.State == NeedsLogin {
		return
	}
	if k.Repairs > 0 {
		k.Alerted = true
		l.alert("it cannot be reached from a phone, and a restart has not helped: " + detail)
	} else if status == Disconnected && untilLinkAlert(*l.Agent, l.o) == 0 {
		k.Alerted = true
		l.alert("it cannot be reached from a phone: " + detail + ". It is restarted once that loses no work, or now with: waterbear restart " + l.Name)
	}
}

// untilLinkAlert leaves time for a restart that nothing holds up.
func untilLinkAlert(a Agent, o Observation) time.Duration {
	since := a.Run.Link.Drop.At
	if since.Before(a.Run.Body.Started) {
		since = a.Run.Body.Ready.Add(connectTime)
	}
	return max(since.Add(downTime).Sub(o.Now), remaining(o.Woke, darkWake+downTime, o.Now), 0)
}

// Borrows reports whether an agent's body has the remote session of the conversation that another agent should run.
func (a Agent) Borrows(other Agent) bool {
	borrowed := a.Run.Body.Borrowed
	return borrowed != "" && borrowed == other.Pin.ID && a.ID != other.ID && other.Want == WantRunning
}

func (l *learner) registeredLink(url string) {
	k := &l.Run.Link
	b := &l.Run.Body
	now := l.o.Now
	was := b.Link
	b.Link = url
	// A drop can be written before the registry is first read, and then outlives its link there.
	justDropped := k.Drop.At.After(latest(k.Up, b.Started)) && within(k.Drop.At, registryLag, now)
	seenDown := b.Unlinked.After(k.Drop.At)
	stale := justDropped && !seenDown && url == k.URL
	switch {
	case url == "":
		if !seenDown {
			b.Unlinked = now
		}
		if was != "" && l.Run.linkUp() && b.Leaving == Staying && b.Stays() {
			// Claude Code gives a reason for every failure, so this is taken for a person's wish.
			k.Drop = Drop{At: now, Cause: DropEnded}
		}
	case stale:
	case !l.Run.linkUp() || url != k.URL:
		l.connected(url, now)
	}
}

func (l *learner) connected(url string, at time.Time) {
	k := &l.Run.Link
	// A session that replaces a deleted one is not given the title.
	replaced := k.URL != "" && url != k.URL && !l.Run.Body.Fresh && l.Run.Body.Link == ""
	l.Todo.Retitle = l.Todo.Retitle || replaced
	k.URL = url
	k.Up = at
	k.Drop.Cause = DropFailed
}

func (l *learner) dropped(d Drop) {
	l.Run.Link.Drop = d
	if t := &l.Run.Turn; d.Cause == DropLogin && t.Trouble.State != NeedsLogin {
		t.Trouble = Trouble{State: NeedsLogin, At: d.At}
	}
}

// linkUp reports whether this body's link has come up, and not dropped since.
func (r Run) linkUp() bool { return r.Link.Up.After(latest(r.Link.Drop.At, r.Body.Started)) }

// RemoteOf gives the status of Remote Control and, with it, the link or the reason.
// broken is set when a restart may help.
func RemoteOf(a Agent, o Observation) (status Remote, detail string, broken bool) {
	k := a.Run.Link
	b := a.Run.Body
	neverUp := !b.Exists() || k.Up.Before(b.Started)
	trouble := a.Run.Turn.Trouble
	loggedOut := trouble.State == NeedsLogin && trouble.Holds(o)
	switch {
	case k.Ended() && b.Exists():
		return Disconnected, "a person ended it, or took it over; take it back with: waterbear restart " + a.Name, false
	case b.Lent:
		return Disconnected, "the agent that branched from its conversation has had its remote session", !o.LinkLent
	case o.NoRemote != "" && neverUp: // what is observed wins over what should be
		return Unavailable, o.NoRemote, false
	case !b.Exists():
		return Disconnected, "no body is running", false
	case !b.WasReady():
		return RemoteUnsure, "", false
	case o.Offline:
		return Disconnected, "the network is down", false
	case loggedOut && !a.Run.linkUp():
		return Disconnected, "it is not logged in", false
	case k.Drop.At.After(latest(k.Up, b.Started)):
		return Disconnected, k.Drop.Detail, true
	case neverUp && o.NoFeature:
		return Unavailable, "the account does not have Remote Control", false
	case neverUp && within(b.Ready, connectTime, o.Now):
		return RemoteUnsure, "", false
	case neverUp:
		return Disconnected, "it did not connect after the last start", true
	case o.Gap.After(k.Up):
		return RemoteUnsure, "not confirmed since a long outage or sleep", true
	case o.Back.After(k.Up) && within(o.Back, reconnectTime, o.Now):
		return RemoteUnsure, "it is reconnecting after an outage or sleep", false
	}
	return Connected, k.URL, false
}

// connecting reports whether a new body's link may be about to come up.
func connecting(a Agent, o Observation) bool {
	status, _, _ := RemoteOf(a, o)
	return status == RemoteUnsure && a.Run.Link.Up.Before(a.Run.Body.Started) && within(a.Run.Body.Ready, linkTime, o.Now)
}

// linkRepair is a reason to restart a body so that it can be reached. A new login is only a
// reason to try: Claude Code also rewrites its credentials when they fail.
func linkRepair(a Agent, o Observation) Restart {
	b := a.Run.Body
	t := a.Run.Turn.Trouble
	_, detail, broken := RemoteOf(a, o)
	loggedOut := t.State == NeedsLogin && t.Holds(o)
	switch {
	case loggedOut && o.LoginWritten.After(latest(t.At.Add(time.Second), b.Started)):
		return Restart{Why: ReasonLogin}
	case broken:
		return Restart{Why: ReasonLink, Detail: detail}
	}
	return Restart{}
}

// untilRepair spaces out restarts for a link that keeps failing: 0, 1, 2, 4… minutes, up to an hour.
func untilRepair(a Agent, o Observation, why Reason) time.Duration {
	repairs := a.Run.Link.Repairs
	if why == ReasonLogin { // each follows a login of its own
		repairs -= 2
	}
	wait := remaining(o.Woke, darkWake, o.Now)
	if repairs > 0 {
		wait = max(wait, remaining(a.Run.Body.Started, min(time.Minute<<min(repairs-1, 6), time.Hour), o.Now))
	}
	return wait
}

// nextLinkLook is how soon time alone changes the status of the link, or allows its repair.
func nextLinkLook(a Agent, o Observation) time.Duration {
	if o.NoRemote != "" && !a.Run.linkUp() {
		return untilRepair(a, o, ReasonLogin)
	}
	again := sooner(remaining(o.Back, reconnectTime, o.Now), untilRepair(a, o, ReasonLink))
	if !a.Run.linkUp() {
		again = sooner(again, remaining(a.Run.Body.Ready, linkTime, o.Now), remaining(a.Run.Body.Ready, connectTime, o.Now), untilLinkAlert(a, o))
	}
	if a.Run.Body.Lent {
		again = sooner(again, draftCheck)
	}
	return again
}

// retitleRetry is the time between tries at a composer that is not free.
const retitleRetry = 20 * time.Second

// retitleDue reports whether to type /rename, which is the only way for a title to reach a remote session that exists.
func retitleDue(a Agent, o Observation, state State) bool {
	b := a.Run.Body
	free := state.takesPrompt() && !o.Keyboard.Busy && o.Keys != KeysRecent && !within(b.Retitled, retitleRetry, o.Now)
	return a.Todo.Retitle && free && a.Run.linkUp() && b.Digest == a.Spec.Digest() && !a.Todo.Restart.Due()
}

// TriedTitle records that the title is being typed.
func (a *Agent) TriedTitle(now time.Time) { a.Run.Body.Retitled = now }

// SentTitle records that a title has reached the session.
func (a *Agent) SentTitle(title string) { a.Todo.Retitle = a.Todo.Retitle && title != a.Spec.Title }

// Reclaim records that a person wants back a link that was ended, and reports whether there is one.
func (a *Agent) Reclaim() bool {
	a.Todo.Reclaim = a.Run.Link.Ended() && a.Todo.Asked
	return a.Todo.Reclaim
}
