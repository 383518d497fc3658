package core

import (
	"cmp"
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
	if o.Found.Token != "" {
		l.adopt()
	}
	// The transcript was read for the pin as it stood, so it goes before anything moves the pin.
	l.transcript()
	if a.Run.Body.Exists() {
		l.body()
	}
	l.reboot()
	l.trouble()
	l.remains()
	l.shortcuts()
	l.tellCaution()
	if o.Unread.Known && len(o.Unread.Value) == 0 {
		a.Todo.UnreadSince = time.Time{}
	}
	if tip := o.Tip; tip.From == a.Pin.ID && tip.ID != "" && owner(tip.ID) == "" {
		l.move(tip.ID, PinContinued)
	}
	if !o.CallerAlive {
		l.callersSkills()
		a.Todo.Handover.Caller = Process{}
		a.Todo.Handover.Signalled = time.Time{}
	}
	return l.events
}

func (l *learner) body() {
	if l.o.BypassAllowed {
		l.Run.Body.Footer.CanBypass = true
	}
	read := l.Pin.ID // whose transcript the observation has, wherever the pin goes next
	l.report()
	l.namedModel()
	l.skills()
	for _, h := range l.o.Hooks {
		l.hook(h)
	}
	// A hook may have been lost, so the registry has the last word.
	l.reportedConversation()
	l.unreportedAnswer(read)
	l.link()
	l.rewindScreen()
	l.permissionFlags()
	if l.o.Presence == Dead {
		l.death()
	} else {
		l.life()
	}
}

func (l *learner) tell(what EventType, text string) {
	l.events = append(l.events, l.Event(l.o.Now, what, text))
}

// alert is for what a person should hear of at once.
func (l *learner) alert(text string) { l.tell(EventAlert, text) }

// adopt takes over a body whose launch was cut short before its pid was stored.
func (l *learner) adopt() {
	b := &l.Run.Body
	found := l.o.Found
	if b.Token != found.Token {
		// The record is older than this body, so whatever conversation it reports is news.
		l.Todo.UnreadSince = cmp.Or(l.Todo.UnreadSince, b.Started, l.Run.Last.At)
		*b = Body{Token: found.Token, Started: l.o.Now, Digest: l.Spec.Digest(), Dir: l.Spec.Dir, Holds: l.Pin.ID, Reported: l.Pin.ID}
		b.Footer.CanBypass = l.Permission.Mode == ModeBypass
		l.Run.Sync = Sync{}
	}
	b.Pane = found.Pane
	l.Launched(found.Process)
	l.tell(EventNote, fmt.Sprintf("adopted the running body, pid %d", b.Process.PID))
}

func (l *learner) move(id string, why PinReason) {
	if id != l.Pin.ID {
		l.MovePin(id, why, l.o.Now)
		l.tell(EventPinned, "now on conversation "+id+": "+why.Words())
	}
}

// follow moves the pin to the conversation that the body says it has switched to.
func (l *learner) follow(id string, why PinReason) {
	b := &l.Run.Body
	if id == "" || id == b.Holds {
		return
	}
	// A body that is about to be replaced by a person's choice of pin no longer steers it.
	steering := l.HoldsPin() || !l.Todo.Restart.Due()
	// A kind without hooks names its conversation only once that exists, which is no switch.
	namedLate := !l.o.Traits.Hooks
	if why == PinBranched && l.linked() {
		b.Borrowed = cmp.Or(b.Borrowed, b.Holds)
	}
	b.Holds = id
	b.Rewind = Rewind{}
	if why == PinCleared { // /clear ends a skill's hooks
		b.GuardSkills = nil
	}
	b.Fresh = b.Fresh && namedLate
	b.Footer.First = ""
	if other := l.owner(id); other != "" && other != l.Name {
		l.tell(EventNote, "the body switched to "+other+"'s conversation; the pin stays")
		return
	}
	if steering {
		l.move(id, why)
		l.Pin.Spoken = l.Pin.Spoken || namedLate
	}
}

func (l *learner) report() {
	if w := l.o.Wrapped; w.PID != 0 {
		l.Run.Account = w.Account
		l.Run.Body.setPID(w.PID)
	}
	tail := l.o.Tail
	switch {
	case l.o.Report.State != "":
		l.ready()
		l.turn(l.o.Report)
	case tail.Interrupted && tail.Updated.After(l.Run.Turn.Began) && l.Run.Body.Hooked:
		l.turn(Report{State: Idle}) // with no registry, only the transcript tells of an Esc
	}
}

func (l *learner) reportedConversation() {
	b := &l.Run.Body
	r := l.o.Report
	// While it starts, Claude Code may name an id that it then drops for the resumed one.
	trusted := b.Reported != "" || r.Conversation == b.Holds || !l.o.Traits.Hooks
	if r.Conversation != "" && r.Conversation != b.Reported && trusted {
		b.Reported = r.Conversation
		l.follow(r.Conversation, PinSwitched)
	}
	if r.Dir != "" && r.Dir != b.Dir && r.Conversation == l.Pin.ID && l.HoldsPin() {
		b.Dir = r.Dir
		l.Spec.Dir = r.Dir
		l.Pin.Transcript = ""
		l.tell(EventNote, "the conversation moved to "+r.Dir)
	}
}

func (l *learner) ready() {
	b := &l.Run.Body
	if b.WasReady() {
		return
	}
	b.Ready = l.o.Now
	if b.Phase != PhaseEnding {
		b.Phase = PhaseRunning
	}
	l.Todo.Branches = ""
	if !b.Flags.Withheld && b.Digest == l.Spec.Digest() {
		l.Permission.GiveFlags = false
	}
	if l.HoldsPin() {
		l.Todo.Takeover = NoTakeover
	}
}

// life forgives old crashes once a body has stayed up.
func (l *learner) life() {
	b := &l.Run.Body
	now := l.o.Now
	// The first hook comes before the prompt is drawn, so it counts only if no registry entry follows.
	unregistered := b.Hooked && !within(b.Started, wakeDelay, now)
	cannotSay := !l.o.Traits.TellsState() && !within(b.Started, plainStart, now)
	if unregistered || cannotSay {
		l.ready()
	}
	if !within(b.Started, loopWindow, now) {
		l.Run.forgive()
	}
	if b.Waking && b.WasReady() && !within(b.Ready, wakeDelay, now) {
		b.Waking = false // a wake that is a command starts no turn
	}
	if l.o.Watched {
		l.Seen()
	}
	l.liveMode()
	l.saving()
	l.health()
	l.endedWork()
	l.screenNews()
}
