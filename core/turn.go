package core

import (
	"cmp"
	"slices"
	"time"
)

// turn follows the reported state, which also changes where no hook fires, as on Esc.
func (l *learner) turn(r Report) {
	t := &l.Run.Turn
	b := &l.Run.Body
	asking := r.State == Blocked && !r.Menu
	open := r.State == Working || asking
	hooksWork := b.Hooked || len(l.o.Hooks) > 0
	switch {
	case l.o.Traits.Hooks && hooksWork:
		if b.Leaving != Staying || lagging(l.Run, l.o) > 0 {
			return
		}
		t.setOpen(open)
		if r.State == Working && r.Since.After(t.Asked) { // no hook fires on an answer
			t.Asking = ""
		}
		// What the hooks last said must not outlive the turn, in case the registry is lost later.
		if r.State == Idle {
			b.Said = Idle
			t.Asking = ""
		}
	case open && !t.Open():
		l.begin(cmp.Or(r.Since, l.o.Now), speakerOf(l.o.Mail.Rings > 0, false))
	case !open && t.Open():
		l.finish(l.Pin.ID)
	}
}

// speaker is who may have given a turn its prompt.
type speaker int

const (
	byPerson speaker = iota
	byRing
	byProgram
)

func speakerOf(ring, notice bool) speaker {
	switch {
	case ring:
		return byRing
	case notice:
		return byProgram
	}
	return byPerson
}

// begin opens a turn.
func (l *learner) begin(at time.Time, from speaker) {
	t := &l.Run.Turn
	b := &l.Run.Body
	ours := b.Waking || from == byRing
	if !ours && from == byPerson {
		l.Run.Caution.prompted()
	}
	next := Turn{Phase: TurnPrompted, Began: at, Prompts: t.Prompts + 1, Answers: t.Answers, Unwritten: t.Unwritten, Continued: t.Continued && ours}
	if ours && l.Run.Lost.untold() {
		next.Cut = t.Cut
	}
	if !ours && l.Run.Lost.Told {
		l.Run.Lost = Loss{}
	}
	*t = next
	b.Waking = false
}

func (l *learner) finish(conversation string) {
	t := &l.Run.Turn
	t.Phase = TurnOver
	t.Continued = false
	t.Asking = ""
	t.Unseen = true
	t.Answers++
	pinned := l.spoke(conversation)
	if pinned && l.o.Traits.Transcripts && t.Unwritten.IsZero() {
		t.Unwritten = l.o.Now
	}
}

// spoke notes that the body has had a turn, and reports whether that was in the pinned conversation.
// A hook may name none.
func (l *learner) spoke(conversation string) bool {
	// A guard that is killed leaves hooks to be read again, some from before the pin moved.
	elsewhere := conversation != "" && conversation != l.Pin.ID
	pinned := l.Pin.ID != "" && l.HoldsPin() && !elsewhere
	l.Pin.Spoken = l.Pin.Spoken || pinned
	return pinned
}

// unreportedAnswer finishes a turn whose last hook was missed, once the transcript shows its end.
func (l *learner) unreportedAnswer(conversation string) {
	t := l.Run.Turn
	tail := l.o.Tail
	stopped := t.Phase == TurnUnanswered && l.o.Report.State == Idle
	if stopped && tail.Answer != "" && !tail.Interrupted && tail.Updated.After(t.Began) {
		l.finish(conversation)
	}
}

// saveTime is how long a finished turn may take to show in the transcript.
const saveTime = 3 * time.Second

// saving checks that turns reach the transcript, without which no body can follow this one.
func (l *learner) saving() {
	b := &l.Run.Body
	t := &l.Run.Turn
	switch {
	case t.Unwritten.IsZero():
		b.Unsaved = false
	case l.o.Tail.Updated.After(t.Began.Add(-time.Second)):
		t.Unwritten = time.Time{}
		b.Unsaved = false
	case !b.Unsaved && !within(t.Unwritten, saveTime, l.o.Now):
		b.Unsaved = true
		l.alert(UnsavedWarning)
	}
}

// believes leaves out a tool's report on a program that has hooks, and the hooks of another
// Claude Code that was handed the body's settings.
func (b Body) believes(h Hook, traits Traits) bool {
	anotherProcess := b.Hooked && h.PID != 0 && h.PID != b.PID()
	return traits.Hooks != (h.Event == HookReport) && !anotherProcess
}

func (l *learner) hook(h Hook) {
	b := &l.Run.Body
	t := &l.Run.Turn
	if !b.believes(h, l.o.Traits) {
		return
	}
	l.Run.Window = cmp.Or(h.Window, l.Run.Window)
	switch h.Event {
	case HookStart:
		l.started(h)
	case HookEnd:
		b.Leaving = h.leaving()
	case HookPrompt:
		l.begin(h.At, speakerOf(h.Ring, h.Notice || slices.Contains(l.Run.Timed, h.Opening)))
		b.Said = Working
		b.Hooked = b.Hooked || h.PID == b.PID() // the first hook of an adopted body was lost
	case HookPermission:
		b.Said = Blocked
		t.Asking = Excerpt(h.Text, 400)
		t.Asked = h.At
		l.Run.Retry = Retry{}
		l.spoke(h.Conversation)
	case HookTool:
		l.Run.Retry = Retry{}
		b.Said = Working
		t.Asking = ""
		l.spoke(h.Conversation)
	case HookStop:
		l.finish(h.Conversation)
		b.Said = Idle
		t.Trouble = Trouble{}
		l.Run.Retry = Retry{}
	case HookFailure:
		l.finish(h.Conversation)
		b.Said = Idle
		t.Trouble = troubleOf(h.Reason, h.Text, h.At)
	case HookReport:
		l.reported(h)
	}
	l.hookMode(h)
	l.rewindStatus(h)
	l.hookWork(h)
	l.shown(h)
	l.quota(h)
	l.paths(h)
}

func (l *learner) reported(h Hook) {
	l.follow(h.Conversation, PinReported)
	if h.State == "" {
		return
	}
	l.ready()
	l.turn(Report{State: h.State})
	l.Run.Body.Said = h.State
	l.Run.Turn.Asking = Excerpt(h.Text, 400)
}

// paths takes the body's word for where its files are. A resume that failed also ends with a
// hook, which must not send us looking in the folder where the conversation is not.
func (l *learner) paths(h Hook) {
	if h.Event == HookEnd || h.Conversation != l.Pin.ID {
		return
	}
	l.Run.Account = cmp.Or(h.Account, l.Run.Account)
	l.Pin.Transcript = cmp.Or(h.Transcript, l.Pin.Transcript)
}

func (l *learner) started(h Hook) {
	b := &l.Run.Body
	first := !b.Hooked
	b.Hooked = true
	b.Leaving = Staying
	b.setPID(h.PID)
	if h.Reason != "compact" {
		b.Said = Idle
	}
	if !first {
		l.Run.Turn.Trouble.outlive()
	}
	if first && h.Reason == "startup" && h.Conversation != b.Holds && b.Reported == "" {
		// It was told to load one conversation and began another, which must not take the pin.
		b.Holds = h.Conversation
		l.tell(EventNote, "the body started on another conversation; the pin stays")
		return
	}
	l.follow(h.Conversation, h.pinReason())
	if !first && h.pinReason() == PinResumed && l.Pin.ID == h.Conversation {
		l.Pin.Chosen = true
	}
}
