package guard

import (
	"context"
	"errors"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
)

// self lets a body open and drive its own menus.
func (g *Guard) self(_ context.Context, peer api.Peer, c api.SelfCommand) (reply api.Reply, err error) {
	body := g.origin(peer).Body
	k, err := g.named(body.Name)
	if err != nil || body.Spec.Kind != core.KindClaude || !body.Run.Body.Exists() {
		return reply, api.Fail(api.NotABody, "selfcmd works only from inside a Claude Code agent that waterbear keeps in tmux")
	}
	reply.Name = body.Name
	if c.Where {
		reply.Text = core.Text(body.Run.Body.Pane)
		return reply, nil
	}
	err = k.do(func() error {
		program, _ := g.Kind(k.agent)
		if c.Text != "" {
			if err := errors.Join(api.CheckText(c.Text), core.Authorize(core.Actor{ID: k.id}, core.Request{Act: core.ActCommandSelf, Commands: []core.Command{claude.CommandOf(c.Text)}})); err != nil {
				return err
			}
			if err := k.typeText(c.Text, true); err != nil {
				return err
			}
		}
		for _, key := range c.Keys {
			if err := k.press(program, key, c.Force); err != nil {
				return err
			}
		}
		reply.State = k.view.State
		reply.Text = core.Text(k.settled(program).Text)
		return nil
	})
	return reply, err
}

// settled returns the screen once it has stopped changing. A spinner never does.
func (k *keeper) settled(program kind.Kind) (s core.Screen) {
	for range 10 {
		time.Sleep(60 * time.Millisecond)
		last := s
		s = k.g.Capture(k.g.ctx, k.agent, program)
		if s == last {
			break
		}
	}
	return s
}

func (k *keeper) press(program kind.Kind, key string, force bool) error {
	a := k.agent
	if claude.Interrupts(key) && !force {
		return api.Fail(api.Interrupt, key+" can interrupt your own turn. To close an open menu with it, add --force")
	}
	client := k.g.Tmux(a.Spec.Tmux)
	if pane, err := client.Pane(k.g.ctx, a.Run.Body.Pane); err != nil || pane.Synchronized {
		return errors.Join(err, errors.New("keys would reach other panes too, since synchronize-panes is on"))
	}
	s := k.settled(program)
	switch report := program.Report(k.g.ctx, a, s); {
	case report.State == core.Blocked && !report.Menu:
		return api.Fail(api.Modal, "a permission prompt or question is open, and only a person can answer it")
	// A menu that is opened during a turn leaves the registry at busy.
	case report.State == "" || !s.Read || s.Composer != core.NoComposer:
		return errors.New("no menu is open, so there is nothing for keys to drive. Open one with: waterbear selfcmd /COMMAND")
	}
	if err := claude.CheckKey(key, s.Text); err != nil {
		return err
	}
	return client.Press(k.g.ctx, a.Run.Body.Pane, key)
}
