package core

import (
	"slices"
	"time"
)

// Pin names the conversation that an agent resumes.
type Pin struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	Why   PinReason `json:"why"`
	// Transcript is the file that the body last named for it.
	Transcript string `json:"transcript,omitzero"`
	// Spoken is proof that the conversation had a message. From then on, a missing
	// transcript is a loss and not a reason to start afresh.
	Spoken bool `json:"spoken,omitzero"`
	// Chosen means that a person went back to it, past any continuation that it had then.
	Chosen bool `json:"chosen,omitzero"`
}

// PinReason is how a conversation came to be pinned.
type PinReason string

// The reasons for a pin.
const (
	PinNew       PinReason = "new"
	PinNamed     PinReason = "named"
	PinCaller    PinReason = "caller"
	PinBash      PinReason = "bash"
	PinContinued PinReason = "continued"
	PinCleared   PinReason = "cleared"
	PinResumed   PinReason = "resumed"
	PinBranched  PinReason = "branched"
	PinSwitched  PinReason = "switched"
	PinReported  PinReason = "reported"
)

// MovePin points the agent at another conversation and keeps the old pin.
func (a *Agent) MovePin(id string, why PinReason, now time.Time) {
	if id == a.Pin.ID {
		return
	}
	next := Pin{ID: id, Since: now, Why: why}
	for _, p := range a.Earlier {
		if p.ID == id {
			next.Spoken = next.Spoken || p.Spoken
			next.Transcript = p.Transcript
			next.Chosen = true
		}
	}
	if a.Pin.ID != "" {
		a.Earlier = append(a.Earlier, a.Pin)
	}
	a.Pin = next
	a.Run.Sync = Sync{Heard: a.Run.Sync.Heard}
	a.Run.Turn.Unseen = false
	a.Run.Turn.Unwritten = time.Time{}
	a.Run.Turn.Cut = time.Time{}
	a.Run.Turn.Trouble.outlive()
	a.Run.Lost = Loss{}
	a.Todo.WakeUp = Job{}
	a.Todo.Deferred = Deferred{}
}

// keptPins is how many earlier pins stay in the record, which is written at every change.
const keptPins = 16

// OldestPins are the earlier pins that should move out of the record, a batch at a time.
func (a Agent) OldestPins() []Pin {
	if len(a.Earlier) < 2*keptPins {
		return nil
	}
	return a.Earlier[:len(a.Earlier)-keptPins]
}

// ArchivedPins records that the OldestPins are safe elsewhere.
func (a *Agent) ArchivedPins() { a.Earlier = slices.Clone(a.Earlier[len(a.OldestPins()):]) }
