package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Owner names the installed agent that pins a conversation, or returns "".
type Owner func(conversation string) string

// learner folds one observation into a record and collects what is worth telling.
type learner struct {
	*Agent
	o      Observation
	owner  Owner
	events []Event
}

// Learn updates the record from an observation: the pin, the folder, the mode, the turn and any death.
func (a *Agent) Learn(o Observation, owner Owner) []Event {
	l := learner{Agent: a, o: o, owner: owner}
	if o.Found.Exists() {
		l.adopt()
	}
	// The transcript was read for the pin as it stood, so it goes before anything moves the pin.
	l.transcript()
	if a.Run.Body.Exists() {
		l.report()
		for _, h := range o.Hooks {
			l.hook(h)
		}
		l.link()
		if o.Presence == Dead {
			l.death()
		} else {
			l.life()
		}
	}
	l.trouble()
	if tip := o.Tip; tip.From == a.Pin.ID && tip.ID != "" && owner(tip.ID) == "" {
		l.move(tip.ID, "it continues the conversation")
	}
	if !o.CallerAlive {
		a.Todo.Handover.Caller, a.Todo.Handover.Ending = Process{}, time.Time{}
	}
	return l.events
}

func (l *learner) tell(what EventType, text string) {
	l.events = append(l.events, l.Event(l.o.Now, what, text))
}

// adopt takes over a body whose launch was cut short before its pid was stored.
func (l *learner) adopt() {
	b, found := &l.Run.Body, l.o.Found
	if b.Token != found.Token {
		*b = Body{Token: found.Token, Started: l.o.Now, Digest: l.Spec.Digest(), Dir: l.Spec.Dir, Holds: l.Pin.ID}
	}
	b.Pane, b.Process = found.Pane, found.Process
	l.tell(EventNote, fmt.Sprintf("adopted the running body, pid %d", b.Process.PID))
}

func (l *learner) move(id, why string) {
	if id != l.Pin.ID {
		l.MovePin(id, why, l.o.Now)
		l.tell(EventPinned, "now on conversation "+id+": "+why)
	}
}

// follow moves the pin to the conversation that the body says it has switched to.
func (l *learner) follow(id, why string) {
	b := &l.Run.Body
	if id == "" || id == b.Holds {
		return
	}
	// A body that is about to be replaced by a person's choice of pin no longer steers it.
	steering := b.Holds == l.Pin.ID || l.Todo.Restart.Why == ""
	b.Holds, b.Fresh = id, b.Fresh && !l.o.Traits.Native
	if other := l.owner(id); other != "" && other != l.Name {
		l.tell(EventNote, "the body switched to "+other+"'s conversation; the pin stays")
		return
	}
	if steering {
		l.move(id, why)
		// Another kind's id is only ever learned from a conversation that exists.
		l.Pin.Spoken = l.Pin.Spoken || !l.o.Traits.Native
	}
}

func (l *learner) report() {
	b, r := &l.Run.Body, l.o.Report
	// While it starts, Claude Code may name an id that it then drops for the resumed one.
	trusted := b.Reported != "" || r.Conversation == b.Holds || !l.o.Traits.Native
	if r.Conversation != "" && r.Conversation != b.Reported && trusted {
		b.Reported = r.Conversation
		l.follow(r.Conversation, "the body switched to it")
	}
	if r.Dir != "" && r.Dir != b.Dir && r.Conversation == l.Pin.ID && b.Holds == l.Pin.ID {
		b.Dir, l.Spec.Dir = r.Dir, r.Dir
		l.tell(EventNote, "the conversation moved to "+r.Dir)
	}
	if r.State != "" {
		l.ready()
		l.turn(r)
	}
}

func (l *learner) ready() {
	if b := &l.Run.Body; b.Ready.IsZero() {
		b.Ready = l.o.Now
		if l.Todo.Branches = ""; b.Holds == l.Pin.ID {
			l.Todo.Resume, l.Todo.Parting = false, ""
		}
		if l.Todo.Mode == b.Mode {
			l.Todo.Mode = ""
		}
	}
}

// turn follows the reported state, which also changes where no hook fires, as on Esc.
func (l *learner) turn(r Report) {
	t := &l.Run.Turn
	open := r.State == Working || r.State == Blocked && !r.Menu
	switch {
	case l.o.Traits.Native && (l.Run.Body.Hooked || len(l.o.Hooks) > 0):
		if l.Run.Body.Left == "" && lagging(l.Run, l.o) == 0 {
			t.Open = open
		}
	case open && !t.Open:
		l.begin(l.o.Now)
	case !open && t.Open:
		l.finish()
	}
}

func (l *learner) begin(at time.Time) {
	t, b := &l.Run.Turn, &l.Run.Body
	t.Continued = t.Continued && b.Waking
	t.Open, t.Began, t.Unseen, t.Asking, t.Trouble, t.Cut = true, at, false, "", Trouble{}, time.Time{}
	t.Prompts++
	b.Waking = false
}

func (l *learner) finish() {
	t := &l.Run.Turn
	t.Open, t.Continued, t.Asking, t.Unseen = false, false, "", true
	t.Answers++
	l.Pin.Spoken = l.Pin.Spoken || l.Pin.ID != "" && l.Run.Body.Holds == l.Pin.ID && !l.o.Traits.Native
}

// maxHeard bounds the prompts that never reach the transcript, such as blocked ones.
const maxHeard = 32

func (l *learner) hook(h Hook) {
	b, t := &l.Run.Body, &l.Run.Turn
	// Claude Code is not taken at a tool's word, nor at that of another Claude Code that was handed its settings.
	if l.o.Traits.Native == (h.Event == HookReport) || b.Hooked && h.PID != 0 && h.PID != b.PID() {
		return
	}
	l.Run.Mode, l.Run.Window = cmp.Or(h.Mode, l.Run.Mode), cmp.Or(h.Window, l.Run.Window)
	switch h.Event {
	case HookStart:
		l.started(h)
	case HookEnd:
		b.Left = cmp.Or(h.Reason, "other")
	case HookPrompt:
		l.begin(h.At)
		b.Said = Working
	case HookPermission:
		b.Said, t.Asking = Blocked, Excerpt(h.Text, 400)
	case HookTool:
		b.Said, t.Asking = Working, ""
	case HookStop, HookFailure:
		l.finish()
		b.Said, t.Trouble = Idle, Trouble{}
		if state := troubleOf(h.Reason); state != "" {
			t.Trouble = Trouble{State: state, At: h.At}
		}
	case HookReport:
		l.follow(h.Conversation, "the program reported it")
		if h.State != "" {
			l.ready()
			l.turn(Report{State: h.State})
			b.Said, t.Asking = h.State, Excerpt(h.Text, 400)
		}
	}
}

func (l *learner) started(h Hook) {
	b := &l.Run.Body
	first := !b.Hooked
	b.Hooked, b.Left = true, ""
	if h.PID != b.Process.PID {
		b.Inner = h.PID
	}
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

// transcript sorts new prompts into the body's own and those of other processes.
func (l *learner) transcript() {
	s, b := &l.Run.Sync, l.Run.Body
	l.Pin.Spoken = l.Pin.Spoken || l.o.Stored == Resumable && l.o.Tail.LastPrompt != ""
	for _, h := range l.o.Hooks {
		if h.Event == HookPrompt {
			s.Heard = append(s.Heard, h.PromptID)
		}
	}
	for _, p := range l.o.Prompts {
		s.Read = p.End
		// A second terminal writes the same entrypoint, but its prompts fire no hook of ours.
		unheard := p.Typed && p.ID != "" && b.Hooked && !slices.Contains(s.Heard, p.ID)
		if SurfaceOf(p.Entrypoint) != SurfaceCLI && p.Entrypoint != "" || unheard {
			s.Foreign = p.UUID
		} else {
			s.Own = p.UUID
		}
	}
	if b.Exists() && !b.Hooked && len(l.o.Prompts) > 0 { // the user has switched all hooks off
		l.Run.Mode = cmp.Or(ParseMode(l.o.Tail.Mode), l.Run.Mode)
	}
	if s.Own == "" && s.Foreign == "" && l.o.Tail.LastPrompt != "" { // a conversation that was loaded whole
		s.Own, s.Read = l.o.Tail.LastPrompt, l.o.Read
	}
	s.Heard = s.Heard[max(len(s.Heard)-maxHeard, 0):]
}

// life forgives old crashes once a body has stayed up.
func (l *learner) life() {
	b := &l.Run.Body
	// The first hook comes before the prompt is drawn, so it counts only if no registry entry follows.
	if b.Hooked && !within(b.Started, wakeDelay, l.o.Now) || !l.o.Traits.Native && !l.o.Traits.Polled && !within(b.Started, plainStart, l.o.Now) {
		l.ready()
	}
	if !within(b.Started, loopWindow, l.o.Now) {
		l.Run.Deaths, l.Run.Looping = nil, false
	}
	if b.Waking && !b.Ready.IsZero() && !within(b.Ready, wakeDelay, l.o.Now) {
		b.Waking = false // a wake that is a command starts no turn
	}
	if l.o.Watched {
		l.Run.Turn.Unseen = false
	}
}

// Basis is the part of a record that an observation is taken against. When learning changes
// it, the observation is out of date, and must be taken again before anything is planned.
type Basis struct {
	pin, dir, token, own, foreign string
	pid                           int
}

// Basis returns the record's Basis.
func (a Agent) Basis() Basis {
	b := Basis{pin: a.Pin.ID, dir: a.Spec.Dir, token: a.Run.Body.Token, pid: a.Run.Body.PID()}
	if s := a.Run.Sync; s.Foreign != "" {
		b.own, b.foreign = s.Own, s.Foreign
	}
	return b
}
