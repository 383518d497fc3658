package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/mail"
)

// rings delivers an agent's queue, one at a time.
type rings struct {
	box    *mail.Box
	serial int
	// handed is set while the first ring is with the body.
	handed bool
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
	for _, h := range o.Hooks {
		if h.Ring && box.Posted.Token != "" {
			box.Posted.Heard = true
		}
	}
	for _, p := range o.Prompts {
		if len(box.Rings) > 0 && box.Posted.Received(box.Rings[0].Text, p, k.agent.Pin.ID) {
			k.confirm()
		}
	}
}

func (k *keeper) confirm() {
	if err := k.box().Confirm(); err != nil {
		slog.Warn("a ring's receipt was not stored, so it may be repeated", "agent", k.agent.Name, "err", err)
	}
}

// deliverRings hands over the first ring if it can, tells the view what waits, and says when to try again.
func (k *keeper) deliverRings(v *core.AgentView) (again time.Duration) {
	box := k.box()
	if !k.agent.Installed() {
		box.Close()
		return 0
	}
	var d core.Delivery
	if err := box.Collect(k.agent.Spec.Doorbell); err != nil {
		d.Why = "the doorbell cannot be read: " + err.Error()
	}
	if len(box.Rings) > 0 {
		d = k.deliverFirst(*v)
	}
	k.rings.handed = d.Handed
	v.Waiting = len(box.Rings) + int(k.senders.Load())
	if v.Waiting > 0 && d.Why == "" {
		d.Why = core.HoldsMail(*v, false)
	}
	if v.Waiting > 0 && d.Why == "" && len(box.Rings) == 0 {
		d.Why = "its composer is not empty"
	}
	v.WaitingWhy = core.Text(d.Why)
	return d.Again
}

func inboundOf(a core.Agent) core.Inbound {
	if a.Spec.Kind != core.KindClaude {
		return core.InboundDefault
	}
	return claude.SourcesOf(a).Inbound()
}

func (k *keeper) deliverFirst(v core.AgentView) core.Delivery {
	box := k.box()
	inbound := inboundOf(k.agent)
	box.Promote(func(r mail.Ring) bool { return r.From.Reaches(k.agent, inbound) })
	ring := box.Rings[0]
	plan := func() core.Delivery {
		return core.PlanRing(k.agent, k.seen, v, core.Mail{From: ring.From, Attempt: box.Posted, Inbound: inbound})
	}
	d := plan()
	switch d.Do {
	case core.KeepWaiting:
		return d
	case core.Probe:
		if claude.Listening(k.g.ctx, k.seen.Report.Inbox) {
			box.Posted.Listening = k.g.Now()
		}
		return d
	case core.Settle:
		k.confirm()
		k.poke.raise()
		return core.Delivery{Handed: true}
	}
	if err := k.handOver(ring.Text, d.Do, v); err != nil {
		return core.Delivery{Why: err.Error(), Again: time.Second}
	}
	if !k.seen.Traits.Native {
		k.confirm()
		return core.Delivery{Again: 2 * pollEvery, Handed: true} // by then its screen shows the turn
	}
	return plan()
}

// handOver stores the attempt first, so that a new guard does not repeat it.
func (k *keeper) handOver(text string, route core.Route, v core.AgentView) error {
	box := k.box()
	before := box.Posted
	_, size := k.ob.Transcript()
	if err := box.Post(before.Again(k.agent, size, false, k.seen.Now)); err != nil {
		slog.Warn("the rings were not saved", "agent", v.Name, "err", err)
	}
	k.rings.serial++
	if route == core.PostToInbox && claude.Post(k.g.ctx, k.seen.Report.Inbox, text, k.rings.serial) == nil {
		return nil
	}
	if why := core.HoldsMail(v, false); why != "" && route == core.PostToInbox {
		box.Posted = before
		return errors.New(why)
	}
	if err := k.typeText(text, false); err != nil {
		box.Posted = before
		return err
	}
	box.Posted.Typed = true
	return nil
}

// nudge queues one prompt for an agent whose limit has ended, if config.toml asks for that.
func (k *keeper) nudge(v core.AgentView) {
	trouble := &k.agent.Run.Turn.Trouble
	due := k.g.Config().Nudge && v.State.AtPrompt() && trouble.NudgeDue(k.seen.Now)
	if due && len(k.box().Rings) == 0 && k.box().Add(core.Nudge, core.FromPerson) == nil {
		trouble.Nudged = true
		k.note("its usage limit has been reset, so it was nudged")
		k.poke.raise()
	}
}

func (g *Guard) ring(_ context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	k, err := g.addressee(m)
	if err != nil {
		return api.Reply{}, err
	}
	actor := g.origin(peer).Actor()
	reply := api.Reply{Name: m.Name}
	err = k.do(func() error {
		if err := core.Authorize(actor, core.Request{Act: core.ActRing, Target: k.agent, Inbound: inboundOf(k.agent)}); err != nil {
			return err
		}
		if err := k.box().Add(strings.TrimSpace(m.Text), actor.SenderTo(k.agent)); err != nil {
			return err
		}
		k.converge(noMore)
		reply.State = k.view.State
		if !k.rings.handed && k.view.Waiting > 0 {
			reply.Text = core.Text(fmt.Sprintf("Queued; it waits because %s.", k.view.WaitingWhy))
		}
		return nil
	})
	return reply, err
}
