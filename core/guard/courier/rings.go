package courier

import (
	"context"
	"log/slog"
	"time"

	"waterbear/core"
	"waterbear/core/machine/mail"
)

// Inbox is a body's way of taking messages beside its composer.
type Inbox interface {
	// Post hands over a message. serial counts those to one inbox.
	Post(ctx context.Context, a core.Agent, address, text string, serial int) error
	// Listening reports whether all that was posted has been read.
	Listening(ctx context.Context, a core.Agent, address string) bool
	Inbound(a core.Agent) core.Inbound
}

// Rings delivers an agent's queue, one at a time. It is used only on the keeper's turn.
type Rings struct {
	inbox  Inbox
	open   func() (*mail.Box, error)
	note   func(string)
	box    *mail.Box
	serial int
	// refused is why the first ring could not be typed, at refusedAt.
	refused   string
	refusedAt time.Time
	// noInbox is the body whose inbox could not be reached.
	noInbox string
}

// NewRings returns a queue that is opened when it is first used. note is told if it was damaged.
func NewRings(inbox Inbox, open func() (*mail.Box, error), note func(string)) *Rings {
	return &Rings{inbox: inbox, open: open, note: note}
}

func (r *Rings) queue() *mail.Box {
	if r.box != nil {
		return r.box
	}
	box, err := r.open()
	if err != nil {
		r.note(err.Error())
	}
	r.box = box
	return box
}

// Add queues a ring, and returns once it is safe on disk.
func (r *Rings) Add(text string, from core.Sender) error { return r.queue().Add(text, from) }

// Hold is Add for a person's own words, or their command.
func (r *Rings) Hold(text string) error { return r.queue().Hold(text, core.VoiceOf(text)) }

// Queued lists what waits.
func (r *Rings) Queued() []core.Queued { return r.queue().Queued() }

// Letters packs what waits, for another machine.
func (r *Rings) Letters() []core.Letter { return r.queue().Letters() }

// Replace has these wait, in place of any that did. key makes that happen once.
func (r *Rings) Replace(letters []core.Letter, key string) error {
	return r.queue().Replace(letters, key)
}

// Withdraw drops a message that has not been handed over.
func (r *Rings) Withdraw(text string) error { return r.queue().Withdraw(text) }

// AddOwn is Add for a prompt of the guard's own.
func (r *Rings) AddOwn(p core.OwnPrompt) error { return r.queue().AddOnce(p) }

// Recovered is the time of the last message that was taken from a dead body's queue.
func (r *Rings) Recovered() time.Time { return r.queue().Recovered }

// Recover puts such messages first.
func (r *Rings) Recover(p core.UnreadPlan) error { return r.queue().Recover(p) }

// Store writes the queue again.
func (r *Rings) Store() error { return r.queue().Save() }

// Observe takes in receipts and the doorbell's new lines, and describes what still waits.
func (r *Rings) Observe(a core.Agent, o core.Observation) (m core.Mail) {
	box := r.queue()
	if !a.Installed() || a.Move.Gone() {
		box.Close()
		return m
	}
	r.takeReceipts(a, o)
	m.Problem = core.Describe("", box.Collect(a.Spec.Doorbell))
	m.Rings = len(box.Rings)
	m.Unfinished = box.Unfinished
	if m.Rings == 0 {
		return m
	}
	for _, ring := range box.Rings {
		if ring.Voice != core.VoiceRing {
			m.Words++
		}
	}
	m.Inbound = r.inbox.Inbound(a)
	if !box.Rings[0].From.Reaches(a, m.Inbound) && box.Posted.Token != a.Run.Body.Token {
		box.Posted = core.Attempt{} // it died with an earlier body, and must not hold up the rest
	}
	box.Promote(func(ring mail.Ring) bool { return ring.From.Reaches(a, m.Inbound) })
	m.From = box.Rings[0].From
	m.Voice = box.Rings[0].Voice
	m.Attempt = box.Posted
	m.Refused = r.refused
	m.RefusedAt = r.refusedAt
	m.NoInbox = r.noInbox == a.Run.Body.Token
	return m
}

// takeReceipts looks for the first ring's row in the transcript.
func (r *Rings) takeReceipts(a core.Agent, o core.Observation) {
	box := r.box
	for _, h := range o.Hooks {
		if h.Ring && box.Posted.Token != "" {
			box.Posted.Heard = true
		}
	}
	for _, p := range o.Prompts {
		if len(box.Rings) > 0 && box.Posted.Received(box.Rings[0].Text, p, a.Pin.ID) {
			r.Confirm()
		}
	}
}

// Confirm drops the first ring, which has arrived.
func (r *Rings) Confirm() {
	if err := r.box.Confirm(); err != nil {
		slog.Warn("a ring's receipt was not stored, so it may be repeated", "err", err)
	}
}

// attempt is stored before the ring is handed over, so that a new guard does not repeat it.
func (r *Rings) attempt(t core.Attempt) {
	if err := r.box.Post(t); err != nil {
		slog.Warn("the rings were not saved", "err", err)
	}
}

// Post hands the first ring to the inbox.
func (r *Rings) Post(ctx context.Context, a core.Agent, o core.Observation) {
	before := r.box.Posted
	r.attempt(before.Again(a, o))
	r.serial++
	if r.inbox.Post(ctx, a, o.Report.Inbox, r.box.Rings[0].Text, r.serial) != nil {
		r.attempt(before)
		r.noInbox = a.Run.Body.Token
	}
}

// Probe notes whether the inbox has been read.
func (r *Rings) Probe(ctx context.Context, a core.Agent, o core.Observation) {
	if r.inbox.Listening(ctx, a, o.Report.Inbox) {
		r.box.Posted.Listening = o.Now
	}
}

// Type returns the job that types the first ring.
func (r *Rings) Type(a core.Agent, o core.Observation) Job {
	before := r.box.Posted
	attempt := before.Again(a, o)
	r.attempt(attempt)
	ring := r.box.Rings[0]
	return func(t *Typist) func() {
		began := time.Now()
		err := t.Say(ring.Text, ring.Voice == core.VoiceCommand)
		return func() {
			switch {
			case !r.box.Posted.At.Equal(attempt.At): // its receipt has come already
			case err != nil:
				r.attempt(before)
				r.refused = err.Error()
				r.refusedAt = o.Now.Add(time.Since(began))
			case o.Traits.Transcripts:
				r.box.Posted.Typed = true
			default:
				r.Confirm()
				r.refused = ""
				r.refusedAt = o.Now.Add(time.Since(began)) // the next waits until the screen shows this one's turn
			}
		}
	}
}

// Forget lets go of the doorbell, and removes our file beside it.
func (r *Rings) Forget(a core.Agent) { r.queue().Forget(a.Spec.Doorbell) }
