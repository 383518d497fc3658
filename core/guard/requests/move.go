package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"uuid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

// Mover is what a move needs of the machine.
type Mover interface {
	UserHome() string
	// Portable reports whether an agent's conversation can be carried to another machine.
	Portable(a core.Agent) bool
	// Relocate files an agent's conversation under another folder.
	Relocate(a core.Agent, dir string) error
	// Unpack puts the verified files of a move where an agent's program looks for them, and Discard drops them.
	Unpack(a core.Agent, move string) error
	Discard(move string)
}

// moving finds an agent for a move, even if it has left.
func (h *handler) moving(name string) (*guard.Keeper, error) {
	a, err := h.g.Records().Find(name)
	if k := h.g.ByID(a.ID); err == nil && k != nil {
		return k, nil
	}
	return nil, cmp.Or(err, core.NoAgent(name))
}

func (h *handler) cargo(l *guard.Loop) core.Cargo {
	c := core.CargoOf(l.Record(), h.machine.UserHome())
	c.Letters = l.Queue().Letters()
	return c
}

func (h *handler) survey(ctx context.Context, _ api.Peer, r api.Route) (d core.Departure, err error) {
	k, err := h.moving(r.Name)
	if err != nil {
		return d, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		l.Converge()
		d = core.Departure{Cargo: h.cargo(l)}
		return core.MayLeave(l.Record(), r.To, h.machine.Portable(l.Record()))
	})
	return d, err
}

// leave waits for the body to end. If the client goes first, the agent stays.
func (h *handler) leave(ctx context.Context, peer api.Peer, r api.Route) (c core.Cargo, err error) {
	k, err := h.moving(r.Name)
	if err != nil {
		return c, err
	}
	var id string
	err = k.Do(ctx, func(l *guard.Loop) error {
		a := l.Record()
		if a.Move.Gone() {
			return a.Whereabouts()
		}
		if err := core.MayLeave(a, r.To, h.machine.Portable(a)); err != nil {
			return err
		}
		id = cmp.Or(a.Move.ID, uuid.New().String())
		err := l.Edit(func(a *core.Agent) { a.Leave(id, r.To, r.Dir, h.g.Now()) })
		l.Converge()
		return err
	})
	for s := k.Sight(); err == nil && s.Leaving(id); s = k.Sight() {
		h.awaitChange(ctx, k, s)
		err = ctx.Err()
	}
	if ctx.Err() != nil {
		_, _ = h.stay(context.WithoutCancel(ctx), peer, api.Staying{Name: r.Name, Move: id}) // nobody is left to tell
	}
	if err != nil {
		return c, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		err := l.Ready(id)
		c = h.cargo(l)
		return err
	})
	return c, err
}

func (h *handler) relocate(ctx context.Context, _ api.Peer, step api.Step) (api.Outcome, error) {
	k, err := h.moving(step.Name)
	if err != nil {
		return api.Outcome{}, err
	}
	return h.carryOut(context.WithoutCancel(ctx), k, func(l *guard.Loop, _ order) (result, error) {
		a := l.Record()
		if a.Move.To != "" {
			return result{}, fmt.Errorf("%s is moving to %s", a.Name, a.Move.To)
		}
		if err := l.Ready(step.Move); err != nil {
			return result{}, err
		}
		if err := h.machine.Relocate(a, a.Move.Dir); err != nil {
			return result{}, err
		}
		l.Note("moved from " + a.Spec.Dir + " to " + a.Move.Dir)
		return result{lines: []string{"Moved " + a.Name + " to " + a.Move.Dir + "."}, report: true}, l.Relocated()
	}, order{})
}

func (h *handler) hand(ctx context.Context, _ api.Peer, step api.Step) (c core.Cargo, err error) {
	k, err := h.moving(step.Name)
	if err != nil {
		return c, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		if err := core.MayHand(l.Look(core.Also{Screen: true}), step.Move); err != nil {
			return err
		}
		if !l.Record().Move.Gone() {
			err = l.Edit(func(a *core.Agent) { a.Hand(h.g.Now()) })
		}
		c = h.cargo(l)
		l.Converge()
		return err
	})
	return c, err
}

// arrive gives a cargo its agent. Once there is a record of this move, its files are never unpacked again.
func (h *handler) arrive(ctx context.Context, peer api.Peer, req core.Installation) (api.Outcome, error) {
	if req.Arrival == nil || req.Arrival.Move.ID == "" {
		return api.Outcome{}, api.Fail(api.BadRequest, "an arrival needs its cargo")
	}
	ctx = context.WithoutCancel(ctx)
	c := *req.Arrival
	defer h.names.lock("move " + c.Move.ID)()
	k, err := h.land(ctx, peer, req)
	if err != nil {
		return api.Outcome{}, err
	}
	defer h.machine.Discard(c.Move.ID)
	return h.carryOut(ctx, k, func(l *guard.Loop, _ order) (result, error) {
		a := l.Record()
		arrived := result{lines: []string{"Moved " + a.Name + " to " + a.Spec.Dir + "."}, report: a.Installed()}
		if !a.Move.Unsettled {
			return arrived, nil
		}
		if err := l.Queue().Replace(c.Letters, c.Move.ID); err != nil {
			return result{}, err
		}
		return arrived, l.Edit(func(a *core.Agent) { a.Settle(c) })
	}, order{})
}

func (h *handler) land(ctx context.Context, peer api.Peer, req core.Installation) (*guard.Keeper, error) {
	c := *req.Arrival
	all := h.g.Records()
	if i := slices.IndexFunc(all.Agents, func(a core.Agent) bool { return a.Move.Came == c.Move.ID }); i >= 0 {
		return h.g.ByID(all.Agents[i].ID), nil
	}
	h.machine.ReloadConfig()
	a, err := core.Arriving(req, h.machine.InstallFacts(ctx, req, peer, all))
	if err != nil {
		return nil, err
	}
	if err := h.machine.Unpack(a, c.Move.ID); err != nil {
		return nil, err
	}
	k, _, err := h.store(ctx, peer, req)
	return k, err
}

func (h *handler) depart(ctx context.Context, _ api.Peer, step api.Step) (api.None, error) {
	k, err := h.moving(step.Name)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, k.Do(ctx, func(l *guard.Loop) error {
		m := l.Record().Move
		if m.ID != step.Move || m.Phase != core.MoveHanded {
			return nil
		}
		l.Note("moved to " + core.OnHost(m.To, m.Dir))
		l.Change((*core.Agent).Departed)
		return l.Uninstall(false)
	})
}

func (h *handler) stay(ctx context.Context, _ api.Peer, s api.Staying) (api.Outcome, error) {
	k, err := h.moving(s.Name)
	if err != nil {
		return api.Outcome{}, err
	}
	err = k.Do(ctx, func(l *guard.Loop) error {
		defer l.Converge()
		switch a := l.Record(); {
		case s.Back && a.Move.Phase == core.NoMove:
			return fmt.Errorf("%s has not been moved", a.Name)
		case s.Back:
			return l.Edit((*core.Agent).TakeBack)
		case a.Move.Gone():
			return a.Whereabouts()
		case a.Move.ID == s.Move:
			return l.Edit((*core.Agent).Stay)
		}
		return nil
	})
	return api.Outcome{Name: s.Name, OK: true, Lines: []string{s.Name + " belongs to this machine again, with the conversation as it was when it left."}}, err
}
