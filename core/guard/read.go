package guard

import (
	"context"
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/screen"
)

func (g *Guard) read(ctx context.Context, _ api.Peer, r api.Reading) (reply api.Reply, err error) {
	k, err := g.named(r.Name)
	if err != nil {
		return reply, err
	}
	var a core.Agent
	var last core.Hook
	if err := k.do(func() error {
		a = k.agent.Clone()
		last = k.ob.Answer()
		reply = api.Reply{Name: r.Name, State: k.view.State}
		return nil
	}); err != nil {
		return reply, err
	}
	// The transcript can lag behind the hook that ends a turn.
	if last.Text != "" && last.Conversation == a.Pin.ID && last.At.After(a.Run.Turn.Began) && !r.Screen {
		reply.Text = core.Text(core.Clean(last.Text))
		return reply, nil
	}
	text, err := g.Read(ctx, a, r.Screen)
	reply.Text = core.Text(text)
	return reply, err
}

func (g *Guard) wait(ctx context.Context, _ api.Peer, w api.Waiting) (core.AgentView, error) {
	if err := w.Check(); err != nil {
		return core.AgentView{}, err
	}
	ctx, cancel := within(ctx, w.Timeout)
	defer cancel()
	v, err := g.board.await(ctx, w.Name, w.Met)
	if errors.Is(err, context.DeadlineExceeded) {
		return v, w.TimedOut(v)
	}
	return v, err
}

func (g *Guard) markSeen(_ context.Context, _ api.Peer, n api.Name) (api.None, error) {
	k, err := g.named(n.Name)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, k.do(func() error {
		k.agent.Run.Turn.Unseen = false
		k.converge(noMore)
		return nil
	})
}

// streamScreen sends a pane's screen, with its colours, whenever it changes.
func (g *Guard) streamScreen(ctx context.Context, _ api.Peer, n api.Name, emit func(string) error) error {
	k, err := g.named(n.Name)
	if err != nil {
		return err
	}
	g.mu.Lock()
	a := k.shared
	g.mu.Unlock()
	if !a.Run.Body.Exists() {
		return fmt.Errorf("%s has no body", a.Name)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var last string
	err = g.Tmux(a.Spec.Tmux).Follow(ctx, a.Run.Body.Pane, func(captured string) {
		if captured != last && emit(screen.Parse(captured).Styled()) != nil {
			stop()
		}
		last = captured
	})
	return errors.Join(err, errors.New("the pane has closed"))
}
