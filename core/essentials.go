package core

import (
	"cmp"
	"strings"
	"time"
)

// Essentials is the little of a record that must outlive the guard even when the disk is full.
type Essentials struct {
	Pin    string
	Spoken bool
	Mode   Mode
	// Cautious means that the next body may be wider than this one was left.
	Cautious bool
	// Launch is the start of the body's token.
	Launch string
}

// EssentialsOf picks them out of a record.
func EssentialsOf(a Agent) Essentials {
	const tokenStart = 8
	token := a.Run.Body.Token
	cautious := a.Run.Caution.Holds() || !a.Run.Body.Footer.Sure()
	return Essentials{Cautious: cautious, Pin: a.Pin.ID, Spoken: a.Pin.Spoken, Mode: a.SafeMode(), Launch: token[:min(len(token), tokenStart)]}
}

const unknownLaunch = "unknown"

// Recall brings a record up to date with essentials that are newer than it.
func (a *Agent) Recall(e Essentials, now time.Time) {
	a.MovePin(e.Pin, PinSwitched, now)
	a.Pin.Spoken = a.Pin.Spoken || e.Spoken
	if e.Mode != "" {
		a.Permission.Mode = e.Mode
	}
	recorded := e.Launch != "" && strings.HasPrefix(a.Run.Body.Token, e.Launch)
	if e.Cautious && recorded {
		a.Run.Body.Footer.doubt(now)
	} else if e.Cautious {
		a.Run.Caution.Why = cmp.Or(a.Run.Caution.Why, CautionMode)
	}
	if !recorded {
		a.Todo.UnreadSince = cmp.Or(a.Todo.UnreadSince, a.Run.Body.Started, a.Run.Last.At)
	}
	switch {
	case e.Launch == "":
		// A body may have died unrecorded, with its commands still running.
		a.Todo.Remains.Token = cmp.Or(a.Run.Body.Token, a.Todo.Remains.Token, unknownLaunch)
		a.Todo.Remains.Group = cmp.Or(a.Run.Body.Process.PID, a.Todo.Remains.Group)
		a.Run.Body = Body{}
	case !recorded:
		// That launch is adopted if it still runs. If not, it has ended out of our sight.
		a.Run.Body = Body{Phase: PhaseRunning, Token: e.Launch, Started: now, Ready: now, Holds: e.Pin}
	}
}
