package requests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
	"waterbear/core/guard/courier"
)

const (
	// receiptTime is how long a prompt that was submitted may take to be reported.
	receiptTime = 15 * time.Second
	// answerTime is how long the answer to a finished turn may take to reach the transcript.
	answerTime = 3 * time.Second
	// missedTime is how long a polled screen may take to show a turn.
	missedTime = 1200 * time.Millisecond
)

// sending is one message on its way.
type sending struct {
	*handler
	api.Message
	k     *guard.Keeper
	actor core.Actor
	// commands has the text's effect, if it is to act as a command.
	commands []core.Command
	// before is the agent just before the text was typed.
	before   core.Sight
	exchange core.Exchange
}

func (h *handler) send(ctx context.Context, peer api.Peer, m api.Message) (api.Reply, error) {
	k, err := h.addressee(m)
	if err != nil {
		return api.Reply{}, err
	}
	s := sending{handler: h, Message: m, k: k, actor: h.origin(peer).Actor}
	a := k.Sight().Agent
	if s.actor.Is(a) {
		return api.Reply{}, fmt.Errorf("an agent cannot wait for its own turn to end. Use: waterbear ring %s TEXT", m.Name)
	}
	if command := h.machine.CommandOf(a, m.Text); m.Command && command.Acts {
		s.commands = []core.Command{command}
	}
	ctx, cancel := withTimeout(ctx, m.Timeout)
	defer cancel()
	defer k.Replies.Forget(&s.exchange)
	if err := s.speak(ctx); err != nil {
		return api.Reply{}, err
	}
	v, err := s.receipt(ctx)
	switch {
	case err != nil:
		return api.Reply{}, err
	case !m.Wait:
		return api.Reply{Name: m.Name, State: v.State}, nil
	case len(s.commands) > 0 || s.before.View.State == core.Unknown:
		return s.awaitCommand(ctx)
	}
	return s.awaitAnswer(ctx)
}

// held is a reason not to type yet.
type held string

func (h held) Error() string { return string(h) }

// speak types the message when the agent is at an empty prompt. Without a timeout it waits only for what passes by itself.
func (s *sending) speak(ctx context.Context) error {
	defer s.k.Poke()
	leave, err := s.k.Senders.Wait(ctx)
	if err != nil {
		return timedOut(err, "earlier messages to "+s.Name+" are still waiting; nothing was sent")
	}
	defer leave()
	for {
		why := s.k.Type(ctx, s.admit, func(t *courier.Typist) error { return t.Say(s.Text, s.Command) })
		if _, isHeld := errors.AsType[held](why); !isHeld && !courier.Passing(why) {
			return timedOut(why, "nothing was sent to "+s.Name)
		}
		state := s.before.View.State
		if passing := state == core.Working || state == core.Starting; s.Timeout <= 0 && !passing {
			return fmt.Errorf("nothing was sent to %s, because %s. Add --timeout to wait, or queue it with: waterbear ring %[1]s TEXT", s.Name, why.Error())
		}
		// A draft that is cleared raises no event.
		_, _ = s.g.Board.AwaitBriefly(ctx, s.Name, func(v core.AgentView) bool { return v.State != state })
		if ctx.Err() != nil {
			return timedOut(ctx.Err(), fmt.Sprintf("nothing was sent to %s, because %s", s.Name, why))
		}
	}
}

func (s *sending) admit(*guard.Loop) error {
	s.before = s.k.Sight()
	if err := s.mayMessage(s.actor, core.ActSend, s.before, s.commands...); err != nil {
		return err
	}
	if why := s.before.HoldsSend(s.Timeout > 0); why != "" {
		return held(why)
	}
	s.k.Replies.Expect(&s.exchange, s.before.View.Prompts+1)
	return nil
}

// receipt waits until the prompt is reported. A command starts no turn, and a kind without hooks
// may report none: for them, the emptied composer is the receipt.
func (s *sending) receipt(ctx context.Context) (core.AgentView, error) {
	before := s.before.View
	if !s.before.Observation.Traits.Hooks || len(s.commands) > 0 {
		return before, nil
	}
	ctx, stop := context.WithTimeout(ctx, receiptTime)
	defer stop()
	v, err := s.g.Board.Await(ctx, s.Name, func(v core.AgentView) bool { return v.Prompts > before.Prompts })
	return v, timedOut(err, "the text was typed, but "+s.Name+" did not confirm it")
}

func (s *sending) awaitAnswer(ctx context.Context) (api.Reply, error) {
	before := s.before.View
	hooks := s.before.Observation.Traits.Hooks
	typed := time.Now()
	over := func(v core.AgentView) bool {
		ended := v.Prompts > before.Prompts && v.State != core.Working && v.State != core.Starting
		// A turn can fall between two looks at a screen.
		missed := !hooks && v.State.AtPrompt() && time.Since(typed) > missedTime
		overtaken := s.k.Replies.Read(&s.exchange).Closed
		return ended || missed || overtaken || v.PID != before.PID
	}
	for {
		v, err := s.g.Board.AwaitBriefly(ctx, s.Name, over)
		switch {
		case s.k.Replies.Read(&s.exchange).Closed:
			return s.answer(ctx)
		case ctx.Err() != nil:
			return api.Reply{}, timedOut(ctx.Err(), fmt.Sprintf("%s got the message, but is still %s", s.Name, v.State))
		case errors.Is(err, context.DeadlineExceeded):
			continue
		case err != nil:
			return api.Reply{}, err
		case v.PID != before.PID:
			return api.Reply{}, fmt.Errorf("%s got the message, but its body ended before it answered", s.Name)
		case v.State == core.Failed:
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn failed: %s", s.Name, v.Detail)
		case !v.State.AtPrompt():
			return api.Reply{}, fmt.Errorf("%s got the message, but is now %s: %s", s.Name, v.State, v.Detail)
		case !hooks:
			return s.readOf(ctx, s.k.Sight(), false)
		}
		return s.answer(ctx)
	}
}

// answer returns the answer to this prompt, and never another's. It is in the hook that
// ended the turn or, if that was missed, soon in the transcript.
func (s *sending) answer(ctx context.Context) (api.Reply, error) {
	for deadline := time.Now().Add(answerTime); ; time.Sleep(20 * time.Millisecond) {
		now := s.k.Sight()
		end := cmp.Or(s.k.Replies.Read(&s.exchange).End, now.TurnEnd())
		switch {
		case end.Outcome == core.TurnFailed:
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn failed: %s", s.Name, end.Text)
		case end.Outcome == core.TurnAnswered && end.Whole:
			return api.Reply{Name: s.Name, State: now.View.State, Text: core.Text(end.Text)}, nil
		case end.Outcome == core.TurnAnswered:
			return s.readOf(ctx, now, false)
		case end.Outcome == core.TurnInterrupted:
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn was interrupted", s.Name)
		case time.Now().After(deadline):
			return api.Reply{}, fmt.Errorf("%s got the message, but its turn was interrupted or its answer not recorded. See: waterbear read %[1]s --screen", s.Name)
		}
	}
}

// awaitCommand waits for whatever a command sets going. One that ends in no answer leaves its result on the screen.
func (s *sending) awaitCommand(ctx context.Context) (api.Reply, error) {
	for quiet := false; !quiet; {
		_, err := s.g.Board.AwaitBriefly(ctx, s.Name, func(v core.AgentView) bool { return v.State == core.Working })
		quiet = err != nil
		if _, err := s.g.Board.Await(ctx, s.Name, func(v core.AgentView) bool { return v.State != core.Working }); err != nil {
			return api.Reply{}, timedOut(err, s.Name+" got the command, but is still working")
		}
	}
	now := s.k.Sight()
	return s.readOf(ctx, now, now.View.Answers == s.before.View.Answers)
}
