package core

import "time"

// Rewind follows /rewind and Esc Esc, which Claude Code keeps in memory until the conversation's next
// row. They fire no hook. Their sign is that the message which was taken back appears in the composer.
type Rewind struct {
	// Menu is when the menu was last seen, until the screen after it has been.
	Menu time.Time `json:"menu,omitzero"`
	// Tokens is the size of the context that the status line last gave.
	Tokens int64 `json:"tokens,omitzero"`
	// At is when turns were taken back, for as long as no row has followed.
	At time.Time `json:"at,omitzero"`
	// Tried is when a command was typed to have Claude Code write a row.
	Tried time.Time `json:"tried,omitzero"`
}

// SaveRewindCommand changes nothing and asks the model nothing, but writes rows from which a resume goes on.
const SaveRewindCommand = "/effort status"

// Unsaved reports whether a resume would bring back turns that a person has taken back.
func (r Rewind) Unsaved() bool { return !r.At.IsZero() }

// rewindStatus reads the status line, which runs just after a rewind. Where no guard saw the menu,
// the sign is a context that has shrunk to less than the transcript's last reply had.
func (l *learner) rewindStatus(h Hook) {
	r := &l.Run.Body.Rewind
	if h.Event != HookStatus {
		return
	}
	tokens := h.Shown.Tokens
	news := tokens != r.Tokens || l.o.Tail.Updated.After(l.Run.Body.Settings.Shown)
	shrank := news && tokens > 0 && tokens < l.o.Tail.Context && !l.Run.Turn.Open()
	afterMenu := !r.Menu.IsZero() && h.At.After(r.Menu)
	r.Tokens = tokens
	if rewound := afterMenu || shrank; rewound && h.Drafted {
		*r = Rewind{Tokens: tokens, At: h.At}
	}
}

// rewindScreen follows the menu, which opens only over an empty composer, and forgets a rewind that a row has saved.
func (l *learner) rewindScreen() {
	r := &l.Run.Body.Rewind
	s := l.o.Screen
	switch {
	case s.Rewinding:
		r.Menu = l.o.Now
	case r.Menu.IsZero():
	case s.Composer == Draft:
		*r = Rewind{Tokens: r.Tokens, At: l.o.Now}
	case s.Composer == EmptyComposer && !l.o.Report.Menu:
		r.Menu = time.Time{}
	}
	if r.Unsaved() && r.savedIn(l.o.Tail) {
		*r = Rewind{Menu: r.Menu, Tokens: r.Tokens}
	}
}

// savedIn reports whether a row has followed the rewind. Those of SaveRewindCommand must also leave
// the old chain, which they do not after a rewind to the very first message.
func (r Rewind) savedIn(t Tail) bool {
	onlyOurs := !r.Tried.IsZero() && !t.Chained.After(r.Tried.Add(saveTime))
	if onlyOurs {
		return t.Forked.After(r.At)
	}
	return t.Chained.After(r.At)
}

// TriedRewind records that SaveRewindCommand is being typed.
func (a *Agent) TriedRewind(now time.Time) { a.Run.Body.Rewind.Tried = now }

// planRewind saves a /rewind before a body is ended. Where that fails, only a restart that can wait does.
func planRewind(a Agent, o Observation, r Restart) (step Step, holds bool) {
	rewind := a.Run.Body.Rewind
	typable := o.Presence == Alive && o.Report.State == Idle && !o.Stranded && r.Why != ReasonFrozen
	step = Step{State: Starting, Wait: WaitKeyboard, Restart: r, Again: remaining(rewind.Tried, saveTime, o.Now)}
	switch {
	case !rewind.Unsaved() || a.Spec.NoResume || !typable:
		return step, false
	case rewind.Tried.IsZero():
		step.Do = SaveRewind
		return step, true
	case step.Again > 0:
		return step, true
	}
	return Step{Wait: WaitRewind, Restart: r}, !r.Now && r.Why != ReasonStopped
}
