package core

import (
	"cmp"
	"strings"
	"time"
)

// turn follows the reported state, which also changes where no hook fires, as on Esc.
func (l *learner) turn(r Report) {
	t := &l.Run.Turn
	open := r.State == Working || r.State == Blocked && !r.Menu
	switch {
	case l.o.Traits.Native && (l.Run.Body.Hooked || len(l.o.Hooks) > 0):
		if l.Run.Body.Left == "" && lagging(l.Run, l.o) == 0 {
			// What the hooks last said must not outlive the turn, in case the registry is lost later.
			t.Open = open
			if r.State == Idle {
				l.Run.Body.Said = Idle
				t.Asking = ""
			}
		}
	case open && !t.Open:
		l.begin(cmp.Or(r.Since, l.o.Now))
	case !open && t.Open:
		l.finish()
	}
}

func (l *learner) begin(at time.Time) {
	t := &l.Run.Turn
	b := &l.Run.Body
	t.Continued = t.Continued && b.Waking
	t.Open = true
	t.Began = at
	t.Unseen = false
	t.Asking = ""
	t.Trouble = Trouble{}
	t.Cut = time.Time{}
	t.Unanswered = true
	t.Prompts++
	b.Waking = false
}

func (l *learner) finish() {
	t := &l.Run.Turn
	t.Open = false
	t.Continued = false
	t.Asking = ""
	t.Unseen = true
	t.Answers++
	t.Unanswered = false
	if l.spoke() && l.o.Traits.Native && t.Unwritten.IsZero() {
		t.Unwritten = l.o.Now
	}
}

// spoke notes that the body has had a turn, and reports whether that was in the pinned conversation.
func (l *learner) spoke() bool {
	pinned := l.Pin.ID != "" && l.Run.Body.Holds == l.Pin.ID
	l.Pin.Spoken = l.Pin.Spoken || pinned
	return pinned
}

// unreportedAnswer finishes a turn whose last hook was missed, once the transcript shows its end.
func (l *learner) unreportedAnswer() {
	t := l.Run.Turn
	tail := l.o.Tail
	over := t.Unanswered && !t.Open && l.o.Report.State == Idle
	if over && tail.Answer != "" && !tail.Interrupted && tail.Updated.After(t.Began) {
		l.finish()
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

// UnsavedWarning describes a body whose turns do not reach its transcript.
const UnsavedWarning = "Claude Code is not saving this conversation, so a restart would lose it. " +
	"Look for a full disk, or CLAUDE_CODE_SKIP_PROMPT_HISTORY in its environment or settings"

func (l *learner) hook(h Hook) {
	b := &l.Run.Body
	t := &l.Run.Turn
	// Claude Code is not taken at a tool's word, nor at that of another Claude Code that was handed its settings.
	if l.o.Traits.Native == (h.Event == HookReport) || b.Hooked && h.PID != 0 && h.PID != b.PID() {
		return
	}
	l.Run.Window = cmp.Or(h.Window, l.Run.Window)
	switch h.Event {
	case HookStart:
		l.started(h)
	case HookEnd:
		b.Left = cmp.Or(h.Reason, "other")
	case HookPrompt:
		l.begin(h.At)
		b.Said = Working
	case HookPermission:
		b.Said = Blocked
		t.Asking = Excerpt(h.Text, 400)
		l.spoke()
	case HookTool:
		b.Said = Working
		t.Asking = ""
		l.spoke()
	case HookStop, HookFailure:
		l.finish()
		b.Said = Idle
		t.Trouble = Trouble{}
		if state := troubleOf(h.Reason); state != "" {
			t.Trouble = Trouble{State: state, At: h.At}
		}
	case HookReport:
		l.follow(h.Conversation, "the program reported it")
		if h.State != "" {
			l.ready()
			l.turn(Report{State: h.State})
			b.Said = h.State
			t.Asking = Excerpt(h.Text, 400)
		}
	}
	b.Hooked = b.Hooked || h.Event == HookPrompt && h.PID == b.PID() // the first hook of an adopted body was lost
	l.hookMode(h)
	l.paths(h)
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
	b.Left = ""
	b.setPID(h.PID)
	if h.Reason != "compact" {
		b.Said = Idle
	}
	if first && h.Reason == "startup" && h.Conversation != b.Holds && b.Reported == "" {
		// It was told to load one conversation and began another, which must not take the pin.
		b.Holds = h.Conversation
		l.tell(EventNote, "the body started on another conversation; the pin stays")
		return
	}
	l.follow(h.Conversation, "/"+strings.Replace(h.Reason, "fork", "branch", 1)+" in the body")
	l.Pin.Chosen = l.Pin.Chosen || !first && h.Reason == "resume" && l.Pin.ID == h.Conversation
}
