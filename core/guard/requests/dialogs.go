package requests

import (
	"context"
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
	"waterbear/core/guard/courier"
)

func (h *handler) dialog(ctx context.Context, _ api.Peer, n api.Name) (d core.Dialog, err error) {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return d, err
	}
	asking := func(*guard.Loop) error {
		if s := k.Sight(); !s.Observation.Traits.Drafts || s.View.State != core.Blocked {
			return api.Fail(api.Modal, n.Name+" is not asking anything that can be answered from here")
		}
		return nil
	}
	err = k.Type(ctx, asking, func(t *courier.Typist) (err error) {
		d, err = t.Dialog()
		return err
	})
	return d, err
}

func always(*guard.Loop) error { return nil }

func (h *handler) answer(ctx context.Context, _ api.Peer, c api.Choice) (api.Outcome, error) {
	out := api.Outcome{Name: c.Name, OK: true}
	k, err := h.g.Named(c.Name)
	if err != nil {
		return out, err
	}
	var chosen string
	err = k.Type(ctx, always, func(t *courier.Typist) (err error) {
		chosen, err = t.Answer(c.Dialog, c.Choice)
		return err
	})
	if chosen == "" {
		return out, err
	}
	out.Say(fmt.Sprintf("Answered %s: %s", c.Name, core.Line(chosen)))
	return out, errors.Join(err, k.Do(context.WithoutCancel(ctx), func(l *guard.Loop) error {
		l.Note("a person answered from the dashboard: " + chosen)
		return nil
	}))
}

// self lets a body open and drive its own menus.
func (h *handler) self(ctx context.Context, peer api.Peer, c api.SelfCommand) (reply api.Reply, err error) {
	origin := h.origin(peer)
	body := origin.Body
	k, err := h.g.Named(body.Name)
	if err != nil || !k.Sight().Observation.Traits.Drafts || !body.Run.Body.Exists() {
		return reply, api.Fail(api.NotABody, "selfcmd works only from inside a Claude Code agent that waterbear keeps in tmux")
	}
	reply = api.Reply{Name: body.Name, State: k.Sight().View.State}
	if c.Where {
		reply.Text = core.Text(body.Run.Body.Pane)
		return reply, nil
	}
	if c.Text != "" {
		request := core.Request{Act: core.ActCommandSelf, Target: body, Commands: []core.Command{h.machine.CommandOf(body, c.Text)}}
		if err := errors.Join(api.CheckText(c.Text), core.Authorize(origin.Actor, request)); err != nil {
			return reply, err
		}
	}
	err = k.Type(ctx, always, func(t *courier.Typist) error {
		if c.Text != "" {
			if err := t.Say(c.Text, true); err != nil {
				return err
			}
		}
		for _, key := range c.Keys {
			if err := t.Press(key, c.Force); err != nil {
				return err
			}
		}
		reply.Text = core.Text(t.Settled().Text)
		return nil
	})
	return reply, err
}
