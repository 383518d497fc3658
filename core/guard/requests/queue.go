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

// hold keeps a person's message on disk until the agent is at its prompt.
func (h *handler) hold(ctx context.Context, _ api.Peer, m api.Message) (api.Outcome, error) {
	out := api.Outcome{Name: m.Name, OK: true}
	k, err := h.g.Named(m.Name)
	if err := cmp.Or(err, api.CheckText(m.Text)); err != nil {
		return out, err
	}
	err = k.Do(context.WithoutCancel(ctx), func(l *guard.Loop) error {
		if a := l.Record(); a.Move.Gone() {
			return a.Whereabouts()
		}
		if err := l.Queue().Hold(strings.TrimSpace(m.Text)); err != nil {
			return err
		}
		if why := l.Converge().HoldsSend(true); why != "" {
			out.Say(fmt.Sprintf("Held for %s, because %s.", m.Name, why))
		} else {
			out.Say("On its way to " + m.Name + ".")
		}
		return nil
	})
	return out, err
}

func (h *handler) queue(ctx context.Context, _ api.Peer, n api.Name) (queued []core.Queued, err error) {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return nil, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		queued = l.Queue().Queued()
		return nil
	})
	return queued, err
}

func (h *handler) withdraw(ctx context.Context, _ api.Peer, m api.Message) (api.None, error) {
	k, err := h.g.Named(m.Name)
	if err != nil {
		return api.None{}, err
	}
	defer k.Poke()
	return api.None{}, k.Do(ctx, func(l *guard.Loop) error { return l.Queue().Withdraw(m.Text) })
}
