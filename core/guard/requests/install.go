package requests

import (
	"context"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

func (h *handler) install(ctx context.Context, peer api.Peer, req core.Installation) (api.Outcome, error) {
	h.machine.ReloadConfig()
	h.g.RetryDamaged()
	k, r, err := h.store(context.WithoutCancel(ctx), peer, req)
	if err != nil {
		return api.Outcome{}, err
	}
	opening := r.Opening(h.machine.RecordPath(r.Agent.Name))
	out, err := h.carryOut(context.WithoutCancel(ctx), k, func(l *guard.Loop, _ order) (result, error) {
		if r.IsNew() || req.Defer {
			return result{lines: opening, report: true}, nil
		}
		repaired, err := h.repair(l, len(r.Changes()) > 0)
		repaired.lines = append(opening, repaired.lines...)
		return repaired, err
	}, order{Self: r.Self})
	if err != nil || req.Edit {
		return out, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		s := k.Sight()
		guardView, _ := h.g.Board.Guard()
		out.Say(r.Closing(s, l.Card(s), guardView)...)
		if out.OK && r.IsNew() {
			out.Brief = r.Brief(s, l.Card(s))
		}
		return nil
	})
	return out, err
}

// store resolves an install and records it. Installs of one name take turns. Of several names
// on one conversation, the first to reach its keeper wins.
func (h *handler) store(ctx context.Context, peer api.Peer, req core.Installation) (*guard.Keeper, core.Resolution, error) {
	resolve := func() (core.Resolution, error) {
		return core.Resolve(req, h.machine.InstallFacts(ctx, req, peer, h.g.Records()))
	}
	if req.Name == "" {
		r, err := resolve()
		if err != nil {
			return nil, r, err
		}
		req.Name = r.Agent.Name
	}
	defer h.names.lock(req.Name)()
	r, err := resolve()
	if err != nil {
		return nil, r, err
	}
	if err := h.machine.RetireBash(ctx, r.Bash); err != nil {
		return nil, r, fmt.Errorf("the bash waterbear's job could not be unloaded, so nothing was installed: %w", err)
	}
	k := h.g.ByID(r.Agent.ID)
	if k == nil {
		k = h.g.Create(r.Agent.ID, r.Agent.Name)
	}
	return k, r, k.Do(ctx, func(l *guard.Loop) error { return l.Install(r) })
}
