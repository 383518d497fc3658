package core

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// RingPrefix opens every ring.
const RingPrefix = "[doorbell] "

// Voice is how a queued message is given to an agent.
type Voice string

// A person's own words, and their command, are typed at the prompt. A ring may also join a turn.
const (
	VoiceRing    Voice = ""
	VoiceWords   Voice = "words"
	VoiceCommand Voice = "command"
)

var commandWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*/[\w:-]+(\s|$)`) })

// VoiceOf tells a person's /command from words that begin with a path.
func VoiceOf(text string) Voice {
	if commandWord().MatchString(text) {
		return VoiceCommand
	}
	return VoiceWords
}

// Queued is a message that waits.
type Queued struct {
	Text string
	// Handed means that the agent may have it, so it cannot be withdrawn.
	Handed bool
}

// Attempt is the handing over of a ring that has no receipt yet.
type Attempt struct {
	// Conversation and After say where in the transcript its receipt can be, and First from when.
	Conversation string    `json:"conversation"`
	After        int64     `json:"after"`
	First        time.Time `json:"first,omitzero"`
	// Token is the body that it was last given to, At when, and Tries how often.
	Token string    `json:"token,omitzero"`
	At    time.Time `json:"at,omitzero"`
	Tries int       `json:"tries,omitzero"`
	Typed bool      `json:"typed,omitzero"`
	// Heard is set once a hook has reported it. Listening is when the inbox last proved to be read.
	Heard     bool      `json:"heard,omitzero"`
	Listening time.Time `json:"listening,omitzero"`
}

// Again is the attempt after one more try. The receipt of an earlier one may yet arrive.
func (t Attempt) Again(a Agent, o Observation) Attempt {
	if t.Conversation != a.Pin.ID {
		t = Attempt{Conversation: a.Pin.ID, After: o.Size, First: o.Now}
	}
	if t.Token != a.Run.Body.Token {
		t.Tries = 0
	}
	return Attempt{Conversation: t.Conversation, After: t.After, First: t.First, Token: a.Run.Body.Token, At: o.Now, Tries: t.Tries + 1}
}

// Received reports whether a prompt in the transcript is the ring that was handed over.
func (t Attempt) Received(ring string, p Prompt, conversation string) bool {
	furtherOn := conversation == t.Conversation && p.End > t.After
	newer := !t.First.IsZero() && p.At.After(t.First)
	// After a /clear, its row can bear the very millisecond in which it was handed over.
	afterClear := t.Token != "" && conversation != t.Conversation && !p.At.Before(t.First.Truncate(time.Millisecond))
	later := furtherOn || newer || afterClear
	return later && carries(p.Text, ring)
}

// carries reports whether a prompt has a message. Claude Code wraps a ring or a long paste in words
// of its own, and rewrites tags that could pass for its own, so those are compared up to the first tag.
func carries(prompt, message string) bool {
	const unmistakable = 40
	start, _, _ := strings.Cut(message, "<")
	start = canonical(start)
	if strings.HasPrefix(message, RingPrefix) || utf8.RuneCountInString(start) >= unmistakable {
		return strings.Contains(canonical(prompt), start)
	}
	return canonical(prompt) == canonical(message)
}

// Mail is an agent's queue of rings, with the first in detail.
type Mail struct {
	// Rings and Senders count the messages that wait, in the queue and in `send`.
	Rings, Senders int
	// Words counts those in the queue that are a person's own words or commands.
	Words   int
	From    Sender
	Voice   Voice
	Attempt Attempt
	Inbound Inbound
	// Refused is why the first could not be handed over just now, at RefusedAt.
	Refused   string
	RefusedAt time.Time
	// NoInbox means that the body's inbox could not be reached.
	NoInbox bool
	// Problem is why the doorbell cannot be read.
	Problem string
	// Unfinished means that the doorbell's last line has no newline.
	Unfinished bool
}

// Delivery is the next step for the first ring.
type Delivery struct {
	Do Action
	// Why says what it waits for.
	Why   string
	Again time.Duration
	// Handed means that the body has it, and only the receipt is missing.
	Handed bool
}

const (
	// inboxRetry is how long the inbox takes to accept a message again after a burst.
	inboxRetry = 2100 * time.Millisecond
	// probeTime is how long a message that has been read may take to start a turn.
	probeTime = time.Second
	// inboxTries is how many drops by the inbox it takes to type a ring instead.
	inboxTries = 4
	// typeRetry is the time between tries at a composer that is not free.
	typeRetry = time.Second
)

// planMail adds messages to a step that has nothing else to do.
func planMail(a Agent, o Observation, step Step) Step {
	if !a.Installed() {
		return step
	}
	state, _ := StateOf(a, o, step)
	if o.Mail.Rings > 0 {
		step.Mail = planRing(a, o, state)
	}
	untilLeftover := o.Keyboard.Leftover.Sub(o.Now)
	hasLeftover := !o.Keyboard.Leftover.IsZero() && !o.Keyboard.Busy
	own, untilOwn := ownPrompt(a, o, state)
	step.Again = sooner(step.Again, step.Mail.Again, untilOwn)
	if hasLeftover {
		step.Again = sooner(step.Again, untilLeftover)
	}
	switch {
	case step.Do != Hold || step.NeedsScreen:
	case hasLeftover && untilLeftover <= 0:
		step.Do = EraseLeftover
	case o.Mail.Rings > 0 && step.Mail.Do != Hold:
		step.Do = step.Mail.Do
	case own.On != NoOccasion:
		step.Do = QueuePrompt
		step.Prompt = own
	case o.Mail.Rings == 0 && retitleDue(a, o, state):
		step.Do = TypeTitle
	}
	return step
}

// UnderWay reports whether nothing but a moment stands between the first ring and its turn.
func (d Delivery) UnderWay() bool { return d.Do != Hold || d.Handed }

// withoutWrapping takes a ring out of the notice that Claude Code puts around it.
func withoutWrapping(prompt string) string {
	notice, ring, found := strings.Cut(prompt, RingPrefix)
	if !found || !strings.HasPrefix(notice, "Another Claude session") {
		return prompt
	}
	ring, _, _ = strings.Cut(ring, "\n")
	return RingPrefix + ring
}

// planRing decides how a ring reaches an agent. Silence is no reason to hand it over again:
// that takes a new body, or proof that this one has read its inbox and done nothing.
func planRing(a Agent, o Observation, state State) Delivery {
	m := o.Mail
	inbox := o.Traits.Inbox && m.Voice == VoiceRing
	if troubled := state == Limited || state == NeedsLogin; troubled && m.Voice == VoiceCommand {
		state = Idle // /model and /login are the ways out
	}
	// A command leaves no sure receipt, and one that may have run is not run again.
	if m.Voice == VoiceCommand && m.Attempt.Token != "" && !o.Keyboard.Busy {
		return Delivery{Do: SettleRing, Handed: true}
	}
	if why := HoldsMail(a, o, state, inbox); why != "" {
		return Delivery{Why: why}
	}
	tries := 0
	if m.Attempt.Token == a.Run.Body.Token {
		if d, dropped := awaitReceipt(a, o, state, m.Attempt); !dropped {
			return d
		}
		tries = m.Attempt.Tries
	}
	if why := holdsOthersMail(a, m); why != "" {
		return Delivery{Why: why}
	}
	// Claude Code would ask a person about a message in its inbox, though this one is let through.
	heldByDefault := m.Inbound == InboundDefault && a.MayBypass()
	asks := m.Inbound == InboundHold || heldByDefault
	reachable := inbox && o.Report.Inbox != "" && !m.NoInbox
	if reachable && !asks && tries < inboxTries {
		return Delivery{Do: PostRing}
	}
	if why := HoldsMail(a, o, state, false); why != "" {
		return Delivery{Why: why}
	}
	if wait := remaining(m.RefusedAt, typeRetry, o.Now); wait > 0 {
		return Delivery{Why: m.Refused, Again: wait}
	}
	if o.Keyboard.Busy {
		return Delivery{Handed: true}
	}
	return Delivery{Do: TypeRing, Handed: true}
}

// holdsOthersMail says why a message from another agent, or from the guard, cannot be given now, or returns "".
func holdsOthersMail(a Agent, m Mail) string {
	switch {
	case m.From == FromPerson:
	case a.Run.Caution.Holds():
		return "it is no person's, and a person has yet to check the agent"
	case m.From == FromGuard:
	case !m.From.Reaches(a, m.Inbound):
		return "it is from an agent that cannot bypass permissions, as this one now can"
	case m.Inbound == InboundHold:
		return "it is from an agent, and crossSessionInbound holds those"
	}
	return ""
}

func awaitReceipt(a Agent, o Observation, state State, t Attempt) (d Delivery, dropped bool) {
	d = Delivery{Why: "it has not confirmed the last one yet", Handed: true}
	if !state.takesPrompt() { // the inbox holds a message until the turn lets it in
		return d, false
	}
	quiet := latest(t.At, o.Report.Since)
	b := a.Run.Body
	mayHaveArrived := t.Heard || !b.Hooked
	noRowWillCome := b.Unsaved && mayHaveArrived
	blockedByAHook := t.Heard && t.Tries > 1
	if o.Keyboard.Busy {
		return d, false
	}
	if !o.Traits.Transcripts { // a guard died while it was typing
		return d, true
	}
	if t.Typed || noRowWillCome || blockedByAHook {
		d.Again = remaining(quiet, saveTime, o.Now)
		if d.Again == 0 {
			d.Do = SettleRing
		}
		return d, false
	}
	wait := inboxRetry
	if t.Heard {
		wait = 2 * saveTime
	}
	d.Again = remaining(quiet, wait, o.Now)
	switch {
	case d.Again > 0:
	case t.Listening.Before(quiet):
		d.Do = ProbeInbox
		d.Again = probeTime
	default:
		d.Again = remaining(t.Listening, probeTime, o.Now)
	}
	return d, d.Again == 0
}

// HoldsMail says why a message cannot be given to an agent now, or returns "".
// One that goes through an inbox can join a turn; one that is typed cannot.
func HoldsMail(a Agent, o Observation, state State, inbox bool) string {
	b := a.Run.Body
	neverSays := state == Unknown && o.Traits.Shell && b.Said == "" && b.WasReady()
	joinsTurn := state == Working && inbox
	switch {
	case b.Exists() && !a.HoldsPin() && b.Holds != "":
		return "its body holds the wrong conversation"
	case a.Move.Phase != NoMove:
		return "it is moving"
	case state.takesPrompt() || joinsTurn || neverSays:
		return ""
	case state == Blocked:
		return "a dialog is waiting for a person"
	case state == NeedsLogin:
		return "it needs a login"
	case state == CrashLoop:
		return "it is in a crash loop"
	case state == Unknown:
		return "its state is unknown"
	}
	return "it is " + string(state)
}

// HoldsSend is HoldsMail for a message that is typed at once. Speaking is how a person retries
// a limit or a login, unless they have asked to wait.
func (s Sight) HoldsSend(waits bool) string {
	state := s.View.State
	troubled := state == Limited || state == NeedsLogin
	if troubled && !waits {
		state = Idle
	}
	return HoldsMail(s.Agent, s.Observation, state, false)
}

// waitingWhy says what holds an agent's messages up.
func waitingWhy(a Agent, o Observation, step Step, state State) string {
	m := o.Mail
	switch {
	case m.Rings > 0:
		return cmp.Or(step.Mail.Why, HoldsMail(a, o, state, false))
	case m.Senders > 0:
		return cmp.Or(HoldsMail(a, o, state, false), "its composer is not empty")
	case m.Problem != "":
		return "the doorbell cannot be read: " + m.Problem
	case m.Unfinished:
		return "the doorbell's last line has no newline yet"
	}
	return ""
}

// Waiting counts the messages that have not arrived.
func (m Mail) Waiting() int {
	if m.Unfinished {
		return m.Rings + m.Senders + 1
	}
	return m.Rings + m.Senders
}
