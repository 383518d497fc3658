package requests

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

func (h *handler) status(context.Context, api.Peer, api.None) (api.Health, error) {
	health := h.machine.Health()
	health.GuardView, health.Agents = h.g.Board.Guard()
	return health, nil
}

func (h *handler) list(context.Context, api.Peer, api.None) (core.Snapshot, error) {
	return h.g.Board.Snapshot(), nil
}

func (h *handler) streamUpdates(ctx context.Context, _ api.Peer, _ api.None, emit func(api.Update) error) error {
	return h.g.Board.Follow(ctx, "", func(u api.Update) bool { return emit(u) == nil })
}

func (h *handler) streamEvents(ctx context.Context, _ api.Peer, only api.Names, emit func(core.Event) error) error {
	for _, name := range only.Names {
		if _, err := h.g.Named(name); err != nil {
			return err
		}
	}
	return h.g.Board.Stream(ctx, func(e core.Event) error {
		if len(only.Names) > 0 && !slices.Contains(only.Names, string(e.Agent)) {
			return nil
		}
		return emit(e)
	})
}

func (h *handler) read(ctx context.Context, _ api.Peer, r api.Reading) (api.Reply, error) {
	k, err := h.g.Named(r.Name)
	if err != nil {
		return api.Reply{}, err
	}
	return h.readOf(ctx, k.Sight(), r.Screen)
}

func (h *handler) readOf(ctx context.Context, s core.Sight, screen bool) (api.Reply, error) {
	// The transcript can lag behind the hook that ends a turn.
	text, _ := core.AnswerOf(s.Agent, s.Observation.Answer)
	var err error
	if text == "" || screen {
		text, err = h.machine.Read(ctx, s.Agent, screen)
	}
	return api.Reply{Name: s.Agent.Name, State: s.View.State, Text: core.Text(text)}, err
}

func (h *handler) wait(ctx context.Context, _ api.Peer, w api.Waiting) (core.AgentView, error) {
	if err := w.Check(); err != nil {
		return core.AgentView{}, err
	}
	ctx, cancel := withTimeout(ctx, w.Timeout)
	defer cancel()
	v, err := h.g.Board.Await(ctx, w.Name, w.Over)
	if errors.Is(err, context.DeadlineExceeded) {
		return v, w.TimedOut(v)
	} else if err != nil {
		return v, err
	}
	return v, w.Outcome(v)
}

func (h *handler) markSeen(ctx context.Context, _ api.Peer, n api.Name) (api.None, error) {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, k.Do(ctx, func(l *guard.Loop) error {
		l.Change((*core.Agent).Seen)
		l.Converge()
		return nil
	})
}

func (h *handler) card(ctx context.Context, _ api.Peer, n api.Name) (card core.TwinCard, err error) {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return card, err
	}
	h.machine.RefreshShared()
	err = k.Do(ctx, func(l *guard.Loop) error {
		card = l.Card(l.Converge())
		return nil
	})
	return card, err
}

func (h *handler) streamScreen(ctx context.Context, _ api.Peer, n api.Name, emit func(core.Frame) error) error {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return err
	}
	a := k.Sight().Agent
	if !a.Run.Body.Exists() {
		return fmt.Errorf("%s has no body", a.Name)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err = h.machine.FollowScreen(ctx, a, func(frame core.Frame) {
		if emit(frame) != nil {
			stop()
		}
	})
	return errors.Join(err, errors.New("the pane has closed"))
}
