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
	// connectTime is how long a new body gets to bring its link up.
	connectTime = 2 * time.Minute
	// linkSteady is how long a link must hold before earlier repairs are forgotten.
	linkSteady = 10 * time.Minute
)

// link follows Remote Control through the registry and the transcript.
func (l *learner) link() {
	k := &l.Run.Link
	started := l.Run.Body.Started
	o := l.o
	if o.Tail.LinkAt.After(latest(k.Up, started)) {
		k.connected(o.Tail.Link, o.Tail.LinkAt)
	}
	replaced := o.Report.Link != k.URL && k.Drop.At.After(k.Up)
	news := k.Up.Before(started) || replaced
	if o.Report.Link != "" && news {
		k.connected(o.Report.Link, o.Now)
	}
	if o.Drop.At.After(latest(k.Drop.At, started)) {
		k.Drop = o.Drop
	}
	if l.Run.linkUp() && !within(k.Up, linkSteady, o.Now) {
		k.Repairs = 0
	}
}

func (k *Link) connected(url string, at time.Time) {
	k.URL = url
	k.Up = at
	k.Drop.Cause = DropFailed
}

// linkUp reports whether this body's link has come up, and not dropped since.
func (r Run) linkUp() bool { return r.Link.Up.After(latest(r.Link.Drop.At, r.Body.Started)) }

// RemoteOf gives the status of Remote Control and, with it, the link or the reason.
// broken is set when a restart would help.
func RemoteOf(a Agent, o Observation) (status Remote, detail string, broken bool) {
	k := a.Run.Link
	b := a.Run.Body
	neverUp := !b.Exists() || k.Up.Before(b.Started)
	switch {
	case o.NoRemote != "" && neverUp: // a key that was declined does not count
		return Unavailable, o.NoRemote, false
	case !b.Exists():
		return Disconnected, "no body is running", false
	case k.Ended():
		return Disconnected, "it was ended from another device; restart takes it back", false
	case !b.WasReady():
		return RemoteUnsure, "", false
	case o.Offline:
		return Disconnected, "the network is down", false
	case k.Drop.At.After(latest(k.Up, b.Started)):
		return Disconnected, k.Drop.Detail, k.Drop.Cause != DropLogin || o.Login.After(k.Drop.At)
	case o.Gap.After(latest(k.Up, b.Started)):
		return RemoteUnsure, "not confirmed since a long outage or sleep", true
	case !neverUp:
		return Connected, k.URL, false
	case !k.Up.IsZero() && !within(b.Ready, connectTime, o.Now):
		return Disconnected, "it did not connect after the last start", true
	}
	return RemoteUnsure, "", false
}

// repairWait spaces out restarts for a link that keeps failing: 0, 1, 2, 4… minutes, up to an hour.
func repairWait(repairs int) time.Duration {
	if repairs == 0 {
		return 0
	}
	return min(time.Minute<<min(repairs-1, 6), time.Hour)
}
