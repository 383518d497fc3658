package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/claude"
	"waterbear/core/install"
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

// checkCommand keeps an agent from doing through a command what it could not do by itself.
func checkCommand(text string) error {
	text = claude.Visible(text)
	word, _, _ := strings.Cut(text, " ")
	if strings.HasPrefix(word, "!") {
		return errors.New("a ! command runs with no permission prompt, so only a person can send one")
	}
	if strings.HasPrefix(word, "/") && (!slices.Contains(claude.Harmless, word) || word == "/config" && word != text) {
		return fmt.Errorf("%s can change permissions or the conversation, so only a person can send it. An agent may send: %s",
			core.Excerpt(text, 40), strings.Join(claude.Harmless, " "))
	}
	return nil
}

// addressee checks a message and its sender, and finds the agent that it is for.
func (g *Guard) addressee(m api.Message, from install.Origin) (*keeper, error) {
	k, err := g.named(m.Name)
	if err = cmp.Or(err, api.CheckText(m.Text)); err != nil || !from.IsAgent() {
		return k, err
	}
	if v, _ := g.board.view(m.Name); v.Kind == core.KindCommand {
		return nil, errors.New("a plain program may be a shell, so only a person can type into it")
	}
	if m.Command {
		err = checkCommand(m.Text)
	}
	return k, err
}

func (g *Guard) send(ctx context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	from := g.origin(peer)
	k, err := g.addressee(m, from)
	if err != nil {
		return api.Reply{}, err
	}
	if from.Body.ID == k.id {
		return api.Reply{}, fmt.Errorf("an agent cannot wait for its own turn to end. Use: waterbear ring %s TEXT", m.Name)
	}
	ctx, cancel := within(ctx, m.Timeout)
	defer cancel()
	before, err := k.speak(ctx, m)
	if err != nil {
		return api.Reply{}, err
	}
	// A command starts no turn, and a plain program reports none: for them, the emptied composer is the receipt.
	v := before
	isCommand := m.Command && strings.ContainsAny(strings.TrimSpace(m.Text)[:1], "/!")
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
func (k *keeper) speak(ctx context.Context, m api.Message) (before core.AgentView, err error) {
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
			// Speaking is how a person retries a limit or a login.
			troubled := before.Astray == "" && (before.State == core.Limited || before.State == core.NeedsLogin) && m.Timeout <= 0
			if why = core.HoldsMail(before, false); why != "" && !typable(k.agent, before) && !troubled {
				return nil
			}
			why = ""
			return k.typeText(m.Text, m.Command)
		})
		if errors.Is(err, errDraft) || errors.Is(err, errDialog) || errors.Is(err, errNoPrompt) {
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
		if last := k.lastTurn(); last.Event == core.HookFailure {
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn failed: %s", v.Name, last.Text)
		}
		return k.g.read(ctx, nil, api.Reading{Name: v.Name})
	}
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

func (k *keeper) lastTurn() core.Hook {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.ob.Answer()
}
