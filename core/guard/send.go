package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/install"
)

func within(ctx context.Context, limit api.Seconds) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit.Duration())
}

// timedOut words the end of a wait.
func timedOut(err error, what string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return api.Fail(api.TimedOut, "timed out: "+what)
	}
	return err
}

func (g *Guard) origin(peer api.Peer) install.Origin {
	return install.OriginOf(peer, g.records().Agents, g.Options.Env)
}

// addressee checks a message, and finds the agent that it is for.
func (g *Guard) addressee(m api.Message) (*keeper, error) {
	k, err := g.named(m.Name)
	return k, cmp.Or(err, api.CheckText(m.Text))
}

func (k *keeper) authorizeSend(actor core.Actor, m api.Message) error {
	r := core.Request{Act: core.ActSend, Target: k.agent, Inbound: inboundOf(k.agent)}
	if m.Command && claude.IsCommand(m.Text) {
		r.Commands = append(r.Commands, claude.CommandOf(m.Text))
	}
	return core.Authorize(actor, r)
}

func (g *Guard) send(ctx context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	from := g.origin(peer)
	k, err := g.addressee(m)
	if err != nil {
		return api.Reply{}, err
	}
	if from.Body.ID == k.id {
		return api.Reply{}, fmt.Errorf("an agent cannot wait for its own turn to end. Use: waterbear ring %s TEXT", m.Name)
	}
	ctx, cancel := within(ctx, m.Timeout)
	defer cancel()
	before, err := k.speak(ctx, from.Actor(), m)
	if err != nil {
		return api.Reply{}, err
	}
	// A command starts no turn, and a plain program reports none: for them, the emptied composer is the receipt.
	v := before
	isCommand := m.Command && claude.IsCommand(m.Text)
	if before.Kind == core.KindClaude && !isCommand {
		receipt, stop := context.WithTimeout(ctx, 15*time.Second)
		defer stop()
		if v, err = g.board.await(receipt, m.Name, func(v core.AgentView) bool { return v.Prompts > before.Prompts }); err != nil {
			return api.Reply{}, timedOut(err, "the text was typed, but "+m.Name+" did not confirm it")
		}
	}
	switch {
	case !m.Wait:
		return api.Reply{Name: m.Name, State: v.State}, nil
	case isCommand || before.State == core.Unknown:
		return k.awaitCommand(ctx, before)
	}
	return k.awaitAnswer(ctx, before)
}

// speak types a message when the agent is at an empty prompt, and returns the view from just before.
// Without a timeout it waits only for what passes by itself.
func (k *keeper) speak(ctx context.Context, actor core.Actor, m api.Message) (before core.AgentView, err error) {
	k.senders.Add(1)
	defer func() { k.senders.Add(-1); k.poke.raise() }()
	select {
	case k.speaking <- struct{}{}:
		defer func() { <-k.speaking }()
	case <-ctx.Done():
		return before, timedOut(ctx.Err(), "earlier messages to "+m.Name+" are still waiting; nothing was sent")
	}
	for {
		var why string
		err := k.do(func() error {
			k.converge(noMore)
			before = k.view
			if err := k.authorizeSend(actor, m); err != nil {
				return err
			}
			// Speaking is how a person retries a limit or a login.
			troubled := before.Astray == "" && (before.State == core.Limited || before.State == core.NeedsLogin) && m.Timeout <= 0
			why = core.HoldsMail(before, false)
			if why != "" && !core.Typable(k.agent, before) && !troubled {
				return nil
			}
			why = ""
			return k.typeText(m.Text, m.Command)
		})
		if passes(err) {
			why = err.Error()
		} else if why == "" || err != nil {
			return before, err
		}
		if passing := before.State == core.Working || before.State == core.Starting; m.Timeout <= 0 && !passing {
			return before, fmt.Errorf("nothing was sent to %s, because %s. Add --timeout to wait, or queue it with: waterbear ring %[1]s TEXT", m.Name, why)
		}
		// A draft that is cleared raises no event.
		_, _ = k.g.board.awaitBriefly(ctx, m.Name, func(v core.AgentView) bool { return v.State != before.State })
		if ctx.Err() != nil {
			return before, timedOut(ctx.Err(), fmt.Sprintf("nothing was sent to %s, because %s", m.Name, why))
		}
	}
}

func (k *keeper) awaitAnswer(ctx context.Context, before core.AgentView) (api.Reply, error) {
	typed := time.Now()
	over := func(v core.AgentView) bool {
		ended := v.Prompts > before.Prompts && v.State != core.Working && v.State != core.Starting
		// A turn can fall between two looks at a screen.
		missed := v.Kind != core.KindClaude && v.State.AtPrompt() && time.Since(typed) > 3*pollEvery
		return ended || missed || v.PID != before.PID
	}
	for {
		v, err := k.g.board.awaitBriefly(ctx, before.Name, over)
		switch {
		case ctx.Err() != nil:
			return api.Reply{}, timedOut(ctx.Err(), fmt.Sprintf("%s got the message, but is still %s", v.Name, v.State))
		case errors.Is(err, context.DeadlineExceeded):
			continue
		case err != nil:
			return api.Reply{}, err
		case v.PID != before.PID:
			return api.Reply{}, fmt.Errorf("%s got the message, but its body ended before it answered", v.Name)
		case !v.State.AtPrompt():
			return api.Reply{}, fmt.Errorf("%s got the message, but is now %s: %s", v.Name, v.State, v.Detail)
		case v.Kind == core.KindClaude && v.Answers == before.Answers:
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn was interrupted", v.Name)
		}
		if v.Kind != core.KindClaude {
			return k.g.read(ctx, nil, api.Reading{Name: v.Name})
		}
		return k.answerOf(ctx, v)
	}
}

// answerOf returns the answer to the last prompt, and never an earlier one. It is in the hook that
// ended the turn or, if that was missed, soon in the transcript.
func (k *keeper) answerOf(ctx context.Context, v core.AgentView) (api.Reply, error) {
	reply := api.Reply{Name: v.Name, State: v.State}
	for deadline := time.Now().Add(drawTime); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		var hook core.Hook
		var tail core.Tail
		var began time.Time
		if err := k.do(func() error {
			hook = k.ob.Answer()
			tail = k.seen.Tail
			began = k.agent.Run.Turn.Began
			return nil
		}); err != nil {
			return reply, err
		}
		hooked := hook.At.After(began)
		written := tail.Answer != "" && tail.Updated.After(began)
		switch {
		case hooked && hook.Event == core.HookFailure:
			return reply, fmt.Errorf("%s got the message, but its turn failed: %s", v.Name, hook.Text)
		case hooked:
			reply.Text = core.Text(core.Clean(hook.Text))
			return reply, nil
		case written && tail.Error != "":
			return reply, fmt.Errorf("%s got the message, but its turn failed: %s", v.Name, tail.Answer)
		case written:
			return k.g.read(ctx, nil, api.Reading{Name: v.Name})
		}
	}
	return reply, fmt.Errorf("%s got the message and finished its turn, but its answer was not recorded. See: waterbear read %[1]s --screen", v.Name)
}

// awaitCommand waits for whatever a command sets going. One that ends in no answer leaves its result on the screen.
func (k *keeper) awaitCommand(ctx context.Context, before core.AgentView) (api.Reply, error) {
	for quiet := false; !quiet; {
		_, err := k.g.board.awaitBriefly(ctx, before.Name, func(v core.AgentView) bool { return v.State == core.Working })
		quiet = err != nil
		if _, err := k.g.board.await(ctx, before.Name, func(v core.AgentView) bool { return v.State != core.Working }); err != nil {
			return api.Reply{}, timedOut(err, before.Name+" got the command, but is still working")
		}
	}
	v, _ := k.g.board.view(before.Name)
	return k.g.read(ctx, nil, api.Reading{Name: before.Name, Screen: v.Answers == before.Answers})
}
