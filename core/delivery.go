package core

import (
	"strings"
	"time"
)

// RingPrefix opens every ring.
const RingPrefix = "[doorbell] "

// Attempt is the handing over of a ring that has no receipt yet.
type Attempt struct {
	// Conversation and After say where in the transcript its receipt can be, and First from when.
	Conversation string    `json:"conversation"`
	After        int64     `json:"after"`
	First        time.Time `json:"first,omitzero"`
	// Token is the body that it was last given to, At when, and Tries how often.
	Token string    `json:"token,omitempty"`
	At    time.Time `json:"at,omitzero"`
	Tries int       `json:"tries,omitempty"`
	Typed bool      `json:"typed,omitempty"`
	// Heard is set once a hook has reported it. Listening is when the inbox last proved to be read.
	Heard     bool      `json:"heard,omitempty"`
	Listening time.Time `json:"listening,omitzero"`
}

// Again is the attempt after one more try. The receipt of an earlier one may yet arrive.
func (t Attempt) Again(a Agent, size int64, typed bool, now time.Time) Attempt {
	if t.Conversation != a.Pin.ID {
		t = Attempt{Conversation: a.Pin.ID, After: size, First: now}
	}
	if t.Token != a.Run.Body.Token {
		t.Tries = 0
	}
	return Attempt{Conversation: t.Conversation, After: t.After, First: t.First, Token: a.Run.Body.Token, At: now, Tries: t.Tries + 1, Typed: typed}
}

// Received reports whether a prompt in the transcript is the ring that was handed over. Claude
// Code rewrites tags that could pass for its own, so text is compared only up to the first.
func (t Attempt) Received(ring string, p Prompt, conversation string) bool {
	later := conversation == t.Conversation && p.End > t.After || !t.First.IsZero() && p.At.After(t.First)
	ring, _, _ = strings.Cut(ring, "<")
	return later && strings.Contains(letters(p.Text), letters(ring))
}

// Mail is the first ring in an agent's queue.
type Mail struct {
	From    Sender
	Attempt Attempt
	Inbound Inbound
}

// Route is what to do with a ring.
type Route int

// Probe asks whether the inbox is being read. Settle takes the ring as delivered without a row.
const (
	KeepWaiting Route = iota
	PostToInbox
	TypeIn
	Probe
	Settle
)

// Delivery is the next step for a ring.
type Delivery struct {
	Do    Route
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
)

// PlanRing decides how a ring reaches an agent. Silence is no reason to hand it over again:
// that takes a new body, or proof that this one has read its inbox and done nothing.
func PlanRing(a Agent, o Observation, v AgentView, m Mail) Delivery {
	if !o.Traits.Native {
		if why := HoldsMail(v, false); why != "" && !Typable(a, v) {
			return Delivery{Why: why}
		}
		return Delivery{Do: TypeIn}
	}
	if why := HoldsMail(v, true); why != "" {
		return Delivery{Why: why}
	}
	tries := 0
	if m.Attempt.Token == a.Run.Body.Token {
		if d, dropped := awaitReceipt(a, o, v, m.Attempt); !dropped {
			return d
		}
		tries = m.Attempt.Tries
	}
	if !m.From.Reaches(a, m.Inbound) {
		return Delivery{Why: "it is from an agent that cannot bypass permissions, as this one now can"}
	}
	if m.From != FromPerson && m.Inbound == InboundHold {
		return Delivery{Why: "it is from an agent, and crossSessionInbound holds those"}
	}
	// Claude Code would ask a person about a message in its inbox, though this one is let through.
	asks := m.Inbound == InboundHold || m.Inbound == InboundDefault && a.MayBypass()
	if !asks && o.Report.Inbox != "" && tries < inboxTries {
		return Delivery{Do: PostToInbox}
	}
	if why := HoldsMail(v, false); why != "" {
		return Delivery{Why: why}
	}
	return Delivery{Do: TypeIn}
}

func awaitReceipt(a Agent, o Observation, v AgentView, t Attempt) (d Delivery, dropped bool) {
	d = Delivery{Why: "it has not confirmed the last one yet", Handed: true}
	if !v.State.AtPrompt() { // the inbox holds a message until the turn lets it in
		return d, false
	}
	quiet := latest(t.At, o.Report.Since)
	b := a.Run.Body
	noRowWillCome := b.Unsaved && (t.Heard || !b.Hooked)
	if t.Typed || noRowWillCome || t.Heard && t.Tries > 1 {
		d.Again = remaining(quiet, saveTime, o.Now)
		if d.Again == 0 {
			d.Do = Settle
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
		d.Do = Probe
		d.Again = probeTime
	default:
		d.Again = remaining(t.Listening, probeTime, o.Now)
	}
	return d, d.Again == 0
}

// Typable reports whether a program that never says what it is doing can be typed into.
func Typable(a Agent, v AgentView) bool {
	b := a.Run.Body
	return v.State == Unknown && b.Said == "" && !b.Ready.IsZero() && a.Spec.Kind == KindCommand
}

// HoldsMail says why a message cannot be given to an agent now, or returns "".
// One that goes through an inbox can join a turn; one that is typed cannot.
func HoldsMail(v AgentView, inbox bool) string {
	switch {
	case v.Astray != "":
		return "its body holds the wrong conversation"
	case v.State.AtPrompt() || v.State == Working && inbox:
		return ""
	case v.State == Blocked:
		return "a dialog is waiting for a person"
	case v.State == NeedsLogin:
		return "it needs a login"
	case v.State == CrashLoop:
		return "it is in a crash loop"
	case v.State == Unknown:
		return "its state is unknown"
	}
	return "it is " + string(v.State)
}
