package requests

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

// addressee checks a message, and finds the agent that it is for.
func (h *handler) addressee(m api.Message) (*guard.Keeper, error) {
	k, err := h.g.Named(m.Name)
	return k, cmp.Or(err, api.CheckText(m.Text))
}

// mayMessage asks whether an actor may speak to an agent as it is now.
func (h *handler) mayMessage(actor core.Actor, act core.Act, s core.Sight, commands ...core.Command) error {
	if s.Agent.Move.Gone() {
		return s.Agent.Whereabouts()
	}
	r := core.Request{Act: act, Target: s.Agent, Traits: s.Observation.Traits, Commands: commands}
	if !actor.Person {
		r.Inbound = h.machine.Inbound(s.Agent)
	}
	return core.Authorize(actor, r)
}

func (h *handler) ring(ctx context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	k, err := h.addressee(m)
	if err != nil {
		return api.Reply{}, err
	}
	actor := h.origin(peer).Actor
	reply := api.Reply{Name: m.Name}
	err = k.Do(ctx, func(l *guard.Loop) error {
		if err := h.mayMessage(actor, core.ActRing, k.Sight()); err != nil {
			return err
		}
		if err := l.Ring(strings.TrimSpace(m.Text), actor.SenderTo(l.Record())); err != nil {
			return err
		}
		s := l.Converge()
		reply.State = s.View.State
		if s.Observation.Mail.Rings > 0 && !s.Step.Mail.Handed {
			reply.Text = core.Text(fmt.Sprintf("Queued; it waits because %s.", s.View.WaitingWhy))
		}
		return nil
	})
	return reply, err
}
