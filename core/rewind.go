package core

import "time"

// Rewind follows /rewind, which Claude Code keeps in memory until the conversation's next row. Its
// one trace is that the status line names a prompt which no hook and no row has.
type Rewind struct {
	// Prompt is the last prompt id that the body has named.
	Prompt string `json:"prompt,omitzero"`
	// At is when the status line first named it, for as long as nothing else has.
	At time.Time `json:"at,omitzero"`
	// Tried is when a command was typed to have Claude Code write a row.
	Tried time.Time `json:"tried,omitzero"`
}

// SaveRewindCommand changes nothing and asks the model nothing, but writes rows from which a resume goes on.
const SaveRewindCommand = "/effort status"

// Unsaved reports whether a resume would bring back turns that a person has taken back.
func (r Rewind) Unsaved() bool { return !r.At.IsZero() }

func (l *learner) promptID(h Hook) {
	r := &l.Run.Body.Rewind
	late := l.Run.Body.Settings.Shown.After(h.At) || l.Run.Turn.Began.After(h.At.Add(-hookDelay/2))
	switch {
	case h.PromptID == "":
	case h.Event != HookStatus:
		*r = Rewind{Prompt: h.PromptID}
	case h.PromptID != r.Prompt && !late && l.Run.Turn.Phase != TurnPrompted:
		*r = Rewind{Prompt: h.PromptID, At: h.At}
	}
}

// rewindSaved drops the suspicion once the transcript has a row from that moment on, as a command leaves.
func (l *learner) rewindSaved() {
	const statusDelay = time.Second
	r := &l.Run.Body.Rewind
	if tail := l.o.Tail; tail.PromptID == r.Prompt || tail.Chained.After(r.At.Add(-statusDelay)) {
		*r = Rewind{Prompt: r.Prompt}
	}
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
