package core

import (
	"slices"
	"strings"
	"time"
)

// Unread is a message that a person sent during a turn, and that the body had not taken up when it ended.
type Unread struct {
	// Text is empty where Claude Code has not written it down.
	Text string
	At   time.Time
}

// UnreadPlan says what becomes of such messages.
type UnreadPlan struct {
	// Words are typed into the next body as one message, as Claude Code would have joined them, so
	// that a "stop" does not wait for the turn of the message before it.
	Words string
	// Lost is what is named instead: a command may not be meant for a later moment, nor words for another conversation.
	Lost []string
	// Unwritten means that there was one whose text is not known. It may have said to stop.
	Unwritten bool
	// Newest is the time of the last of them.
	Newest time.Time
}

// PlanUnread leaves out the messages up to the one that was last recovered, at a time, which a guard
// that was killed may have queued already.
func PlanUnread(a Agent, messages []Unread, recovered time.Time) (p UnreadPlan) {
	done := slices.IndexFunc(messages, func(m Unread) bool { return m.At.Equal(recovered) })
	var words []string
	for _, m := range messages[done+1:] {
		p.Newest = m.At
		switch {
		case m.Text == "":
			p.Unwritten = true
		case VoiceOf(m.Text) == VoiceCommand || a.Spec.NoResume || !a.Installed():
			p.Lost = append(p.Lost, m.Text)
		default:
			words = append(words, m.Text)
		}
	}
	p.Words = strings.Join(words, "\n\n")
	return p
}

// Events tell a person of the plan. unsaved is why the words are kept in memory only, or nil.
func (p UnreadPlan) Events(a Agent, unsaved error, now time.Time) (events []Event) {
	quoted := func(text string) string { return `"` + Excerpt(a.Spec.Environ().Redact(text), 300) + `"` }
	alert := func(text string) {
		events = append(events, a.Event(now, EventAlert, text))
	}
	for _, text := range p.Lost {
		alert("it lost " + quoted(text) + ", which you had sent during its turn; send that again if you still want it")
	}
	if strings.Contains(p.Words, imageMark) {
		alert("it lost the image in " + quoted(p.Words) + "; paste that again")
	}
	if p.Words != "" && unsaved != nil {
		alert("it had not read " + quoted(p.Words) + ", which cannot be saved just now; check that it arrives")
	} else if p.Words != "" {
		events = append(events, a.Event(now, EventNote, "it had not read "+quoted(p.Words)+", which is the first thing that it is given"))
	}
	return events
}

// QueuedUnread records that the last body's queue has been dealt with.
func (a *Agent) QueuedUnread(p UnreadPlan) {
	a.Todo.UnreadSince = time.Time{}
	c := &a.Run.Caution
	if p.Unwritten {
		*c = Caution{Why: CautionUnread, Earlier: c.Earlier}
	}
	if p.Words != "" && c.Holds() {
		c.Earlier++
	}
}

// Deferred is what waterbear tells an agent only after a person's waiting messages have had their turn.
type Deferred struct {
	// Cut is the last sign of life in a turn that was cut off.
	Cut time.Time `json:"cut,omitzero"`
	// Wake stands for the resume wake.
	Wake bool `json:"wake,omitzero"`
}

// postpone keeps what a launch has left unsaid, and drops a resume wake that it has given.
func (a *Agent) postpone(s Start) {
	d := &a.Todo.Deferred
	d.Wake = s.Deferred.Wake
	if !s.Deferred.Cut.IsZero() {
		d.Cut = s.Deferred.Cut
		a.Run.Turn.Cut = time.Time{}
	}
}
