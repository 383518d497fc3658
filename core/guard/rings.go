package guard

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/claude"
	"waterbear/core/mail"
)

// rings delivers an agent's queue, one at a time.
type rings struct {
	box *mail.Box
	// sent is when the first ring was last handed to the body with this token.
	sent   time.Time
	token  string
	serial int
	// tries counts hand-overs of the first ring that brought no receipt, and echoes the other rings seen since.
	tries, echoes int
}

func (r *rings) close() {
	if r.box != nil {
		r.box.Close()
	}
}

func (k *keeper) box() *mail.Box {
	if k.rings.box == nil {
		var err error
		if k.rings.box, err = mail.Open(k.g.Store.Files(k.id, mail.File)); err != nil {
			k.note(err.Error())
		}
	}
	return k.rings.box
}

// confirmRings looks for the first ring's receipt, which is its row in the transcript.
func (k *keeper) confirmRings(o core.Observation) {
	box := k.box()
	for _, p := range o.Prompts {
		if len(box.Rings) == 0 || box.Posted.Conversation != k.agent.Pin.ID || p.End <= box.Posted.After || !strings.Contains(p.Text, core.RingPrefix) {
			continue
		}
		// A ring that keeps arriving in another form has arrived, and each try costs a turn.
		if k.rings.echoes++; k.rings.echoes >= 3 && k.rings.tries >= 3 || claude.Received(p.Text, box.Rings[0].Text) {
			k.confirm()
		}
	}
}

func (k *keeper) confirm() {
	if err := k.box().Confirm(); err != nil {
		slog.Warn("a ring's receipt was not stored, so it may be repeated", "agent", k.agent.Name, "err", err)
	}
	k.rings.sent, k.rings.tries, k.rings.echoes = time.Time{}, 0, 0
}

// deliverRings hands over the first ring if it can, tells the view what waits, and says when to try again.
func (k *keeper) deliverRings(v *core.AgentView) (again time.Duration) {
	box := k.box()
	if !k.agent.Installed() {
		box.Close()
		return 0
	}
	var why string
	if err := box.Collect(k.agent.Spec.Doorbell); err != nil {
		why = "the doorbell cannot be read: " + err.Error()
	}
	if len(box.Rings) > 0 {
		why, again = k.deliverFirst(*v)
	}
	if v.Waiting = len(box.Rings) + int(k.senders.Load()); v.Waiting > 0 && why == "" {
		if why = core.HoldsMail(*v, false); why == "" && len(box.Rings) == 0 {
			why = "its composer is not empty"
		}
	}
	v.WaitingWhy = core.Text(why)
	return again
}

func (k *keeper) deliverFirst(v core.AgentView) (why string, again time.Duration) {
	r, o, ring := &k.rings, k.seen, k.box().Rings[0]
	if why := core.HoldsMail(v, o.Traits.Native); why != "" && (o.Traits.Native || o.Traits.Polled || !typable(k.agent, v)) {
		return why, 0
	}
	if !o.Traits.Native {
		if err := k.typeText(ring.Text, false); err != nil {
			return err.Error(), time.Second
		}
		k.confirm()
		return "", 2 * pollEvery // by then its screen shows the turn
	}
	if !r.sent.IsZero() && r.token == k.agent.Run.Body.Token {
		// The inbox holds a message until the turn lets it in, so only silence at the prompt means a drop.
		quiet := min(time.Since(r.sent), o.Now.Sub(o.Report.Since).Abs())
		if left := claude.InboxRetry<<min(max(r.tries-3, 0), 8) - quiet; left > 0 || !v.State.AtPrompt() {
			return "it has not confirmed the last one yet", max(left, 0)
		}
	}
	_, size := k.ob.Transcript()
	if err := k.box().Post(mail.Posting{Conversation: k.agent.Pin.ID, After: size}); err != nil {
		slog.Warn("the rings were not saved", "agent", v.Name, "err", err)
	}
	if o.Report.Inbox == "" {
		return k.typeRing(ring.Text, v)
	}
	r.serial++
	if err := claude.Post(k.g.ctx, o.Report.Inbox, ring.Text, r.serial); err != nil {
		return k.typeRing(ring.Text, v)
	}
	return k.awaitReceipt()
}

// typeRing is for a Claude Code without an inbox.
func (k *keeper) typeRing(text string, v core.AgentView) (why string, again time.Duration) {
	if why := core.HoldsMail(v, false); why != "" {
		return why, time.Second
	}
	if err := k.typeText(text, false); err != nil {
		return err.Error(), 2 * time.Second
	}
	return k.awaitReceipt()
}

// awaitReceipt notes that the first ring has just been handed over.
func (k *keeper) awaitReceipt() (why string, again time.Duration) {
	k.rings.sent, k.rings.token = time.Now(), k.agent.Run.Body.Token
	k.rings.tries++
	return "it has not confirmed the last one yet", claude.InboxRetry
}

// typable reports whether a program that never says what it is doing can be typed into.
func typable(a core.Agent, v core.AgentView) bool {
	return v.State == core.Unknown && a.Run.Body.Said == "" && !a.Run.Body.Ready.IsZero() && a.Spec.Kind == core.KindCommand
}

// nudge queues one prompt for an agent whose limit has ended, if config.toml asks for that.
func (k *keeper) nudge(v core.AgentView) {
	trouble := &k.agent.Run.Turn.Trouble
	if k.g.Config().Nudge && v.State.AtPrompt() && trouble.NudgeDue(k.seen.Now) && len(k.box().Rings) == 0 && k.box().Add(core.Nudge) == nil {
		trouble.Nudged = true
		k.note("its usage limit has been reset, so it was nudged")
		k.poke.raise()
	}
}

func (g *Guard) ring(_ context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	k, err := g.addressee(m, g.origin(peer))
	if err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Name: m.Name}
	err = k.do(func() error {
		if err := k.box().Add(strings.TrimSpace(m.Text)); err != nil {
			return err
		}
		k.converge(noMore)
		if reply.State = k.view.State; core.HoldsMail(k.view, k.seen.Traits.Native) != "" && k.view.Waiting > 0 {
			reply.Text = core.Text(fmt.Sprintf("Queued; it waits because %s.", k.view.WaitingWhy))
		}
		return nil
	})
	return reply, err
}
