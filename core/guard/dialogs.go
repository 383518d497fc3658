package guard

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
)

// dialog reads the prompt or question that a body is showing now.
func (k *keeper) dialog() (core.Dialog, error) {
	k.converge(noMore)
	a := k.agent
	report := k.seen.Report
	if !k.seen.Traits.Native || k.view.State != core.Blocked {
		return core.Dialog{}, fmt.Errorf("%s is not asking anything that can be answered from here", a.Name)
	}
	// Claude Code holds a dialog back for a second or so after any typing.
	for wait := 5 * time.Millisecond; report.State == core.Blocked && !report.Menu && wait < drawTime/3; wait = wait * 3 / 2 {
		if screens, _ := k.g.Tmux(a.Spec.Tmux).Capture(k.g.ctx, false, a.Run.Body.Pane); len(screens) == 1 && screens[0].Mark == observe.Mark(a) {
			if d, ok := claude.ReadDialog(screens[0].Text, fmt.Sprint(a.Run.Body.Token, report.Since.UnixMilli())); ok {
				if d.ID != k.asked {
					k.asked = d.ID
					k.askedAt = time.Now()
				}
				return d, nil
			}
		}
		time.Sleep(wait)
	}
	return core.Dialog{}, fmt.Errorf("this dialog can only be answered in the agent's own pane: waterbear attach %s", a.Name)
}

func (g *Guard) dialog(_ context.Context, _ api.Peer, n api.Name) (d core.Dialog, err error) {
	k, err := g.named(n.Name)
	if err == nil {
		err = k.do(func() (err error) { d, err = k.dialog(); return err })
	}
	return d, err
}

func (g *Guard) answer(_ context.Context, peer api.Peer, c api.Choice) (api.Outcome, error) {
	out := api.Outcome{Name: c.Name, OK: true}
	if err := core.Authorize(g.origin(peer).Actor(), core.Request{Act: core.ActAnswer}); err != nil {
		return out, err
	}
	k, err := g.named(c.Name)
	if err != nil {
		return out, err
	}
	err = k.do(func() error {
		time.Sleep(time.Until(k.askedAt.Add(time.Second))) // a dialog ignores keys while it is new
		d, err := k.dialog()
		if err != nil || d.ID != c.Dialog {
			return fmt.Errorf("that dialog is no longer on %s's screen, so nothing was sent", c.Name)
		}
		if c.Choice < 1 || c.Choice > len(d.Choices) {
			return fmt.Errorf("choose from 1 to %d", len(d.Choices))
		}
		program, _ := g.Kind(k.agent)
		shown := g.Capture(g.ctx, k.agent, program)
		if err := g.Tmux(k.agent.Spec.Tmux).Type(g.ctx, k.agent.Run.Body.Pane, strconv.Itoa(c.Choice)); err != nil {
			return err
		}
		k.note("a person answered from the dashboard: " + d.Choices[c.Choice-1])
		// The lock is held until the dialog has changed, so that a second dashboard cannot answer it too.
		below := func(s core.Screen) string { return s.Text[max(strings.LastIndex(s.Text, "1. "), 0):] }
		if _, taken := k.until(program, func(s core.Screen) bool {
			return below(s) != below(shown) || program.Report(g.ctx, k.agent, s) != k.seen.Report
		}); !taken {
			return fmt.Errorf("%s did not take the answer. Give it in its own pane: waterbear attach %[1]s", c.Name)
		}
		out.Say(fmt.Sprintf("Answered %s: %s", c.Name, core.Line(d.Choices[c.Choice-1])))
		return nil
	})
	return out, err
}
