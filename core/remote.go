package core

import (
	"strings"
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
	b := l.Run.Body
	o := l.o
	if o.Tail.LinkAt.After(latest(k.Up, b.Started)) {
		k.URL = o.Tail.Link
		k.Up = o.Tail.LinkAt
		k.Ended = false
	}
	if o.Report.Link != "" && (k.Up.Before(b.Started) || o.Report.Link != k.URL && k.Down.After(k.Up)) {
		k.URL = o.Report.Link
		k.Up = o.Now
		k.Ended = false
	}
	if o.Tail.DropAt.After(latest(k.Down, b.Started)) {
		k.Down = o.Tail.DropAt
		k.Why = Excerpt(strings.TrimPrefix(o.Tail.Drop, "Remote Control disconnected — "), 160)
		k.Ended = strings.Contains(o.Tail.Drop, "from another device")
	}
	if k.Up.After(latest(k.Down, b.Started)) && !within(k.Up, linkSteady, o.Now) {
		k.Repairs = 0
	}
}

// RemoteOf gives the status of Remote Control and, with it, the link or the reason.
// broken is set when a restart would help.
func RemoteOf(a Agent, o Observation) (status Remote, detail string, broken bool) {
	k := a.Run.Link
	b := a.Run.Body
	switch {
	case o.NoRemote != "" && (!b.Exists() || k.Up.Before(b.Started)): // a key that was declined does not count
		return Unavailable, o.NoRemote, false
	case !b.Exists():
		return Disconnected, "no body is running", false
	case k.Ended:
		return Disconnected, "it was ended from another device; restart takes it back", false
	case b.Ready.IsZero():
		return RemoteUnsure, "", false
	case o.Offline:
		return Disconnected, "the network is down", false
	case k.Down.After(latest(k.Up, b.Started)):
		return Disconnected, k.Why, !strings.Contains(k.Why, "/login") || o.Login.After(k.Down)
	case o.Gap.After(latest(k.Up, b.Started)):
		return RemoteUnsure, "not confirmed since a long outage or sleep", true
	case k.Up.After(b.Started) || k.Up.Equal(b.Started):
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
