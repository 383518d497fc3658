package core

import (
	"fmt"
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
		a.Run.Body.CanBypass = a.Run.Body.CanBypass || o.BypassAllowed || a.Run.Body.Mode == ModeBypass
		l.report()
		for _, h := range o.Hooks {
			l.hook(h)
		}
		// A hook may have been lost, so the registry has the last word.
		l.reportedConversation()
		l.unreportedAnswer()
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
		a.Todo.Handover.Caller = Process{}
		a.Todo.Handover.Ending = time.Time{}
	}
	return l.events
}

func (l *learner) tell(what EventType, text string) {
	l.events = append(l.events, l.Event(l.o.Now, what, text))
}

// alert is for what a person should hear of at once.
func (l *learner) alert(text string) {
	l.tell(EventNote, text)
	l.tell(EventAlert, text)
}

// adopt takes over a body whose launch was cut short before its pid was stored.
func (l *learner) adopt() {
	b := &l.Run.Body
	found := l.o.Found
	if b.Token != found.Token {
		// The record is older than this body, so whatever conversation it reports is news.
		*b = Body{Token: found.Token, Started: l.o.Now, Digest: l.Spec.Digest(), Dir: l.Spec.Dir, Holds: l.Pin.ID, Reported: l.Pin.ID}
		l.Run.Sync = Sync{}
	}
	b.Pane = found.Pane
	b.Process = found.Process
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
	b.Holds = id
	b.Fresh = b.Fresh && !l.o.Traits.Native
	b.FirstMode = ""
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
	b := &l.Run.Body
	r := l.o.Report
	if w := l.o.Wrapped; w.PID != 0 {
		l.Run.Account = w.Account
		b.setPID(w.PID)
	}
	if r.State != "" {
		l.ready()
		l.turn(r)
	} else if tail := l.o.Tail; tail.Interrupted && tail.Updated.After(l.Run.Turn.Began) && b.Hooked {
		l.turn(Report{State: Idle}) // with no registry, only the transcript tells of an Esc
	}
}

func (l *learner) reportedConversation() {
	b := &l.Run.Body
	r := l.o.Report
	// While it starts, Claude Code may name an id that it then drops for the resumed one.
	trusted := b.Reported != "" || r.Conversation == b.Holds || !l.o.Traits.Native
	if r.Conversation != "" && r.Conversation != b.Reported && trusted {
		b.Reported = r.Conversation
		l.follow(r.Conversation, "the body switched to it")
	}
	if r.Dir != "" && r.Dir != b.Dir && r.Conversation == l.Pin.ID && b.Holds == l.Pin.ID {
		b.Dir = r.Dir
		l.Spec.Dir = r.Dir
		l.Pin.Transcript = ""
		l.tell(EventNote, "the conversation moved to "+r.Dir)
	}
}

func (l *learner) ready() {
	if b := &l.Run.Body; b.Ready.IsZero() {
		b.Ready = l.o.Now
		l.Todo.Branches = ""
		if b.Holds == l.Pin.ID {
			l.Todo.Resume = false
			l.Todo.Parting = ""
		}
		if l.Todo.Mode == b.Mode {
			l.Todo.Mode = ""
		}
	}
}

// life forgives old crashes once a body has stayed up.
func (l *learner) life() {
	b := &l.Run.Body
	// The first hook comes before the prompt is drawn, so it counts only if no registry entry follows.
	if b.Hooked && !within(b.Started, wakeDelay, l.o.Now) || !l.o.Traits.Native && !l.o.Traits.Polled && !within(b.Started, plainStart, l.o.Now) {
		l.ready()
	}
	if !within(b.Started, loopWindow, l.o.Now) {
		l.Run.Deaths = nil
		l.Run.Looping = false
	}
	if b.Waking && !b.Ready.IsZero() && !within(b.Ready, wakeDelay, l.o.Now) {
		b.Waking = false // a wake that is a command starts no turn
	}
	if l.o.Watched {
		l.Run.Turn.Unseen = false
	}
	l.liveMode()
	l.saving()
}

// Basis is the part of a record that an observation is taken against. When learning changes
// it, the observation is out of date, and must be taken again before anything is planned.
type Basis struct {
	pin, transcript, account, dir, token, own, foreign string
	pid                                                int
}

// Basis returns the record's Basis.
func (a Agent) Basis() Basis {
	b := Basis{pin: a.Pin.ID, transcript: a.Pin.Transcript, account: a.Run.Account, dir: a.Spec.Dir, token: a.Run.Body.Token, pid: a.Run.Body.PID()}
	if s := a.Run.Sync; s.Foreign != "" {
		b.own = s.Own
		b.foreign = s.Foreign
	}
	return b
}
