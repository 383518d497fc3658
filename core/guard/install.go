package guard

import (
	"context"
	"fmt"
	"strings"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/install"
	"waterbear/core/machine/observe"
)

func (g *Guard) install(ctx context.Context, peer api.Peer, req api.Installation) (api.Outcome, error) {
	g.reloadConfig()
	g.retryDamaged()
	k, r, err := g.commit(req, peer)
	if err != nil {
		return api.Outcome{}, err
	}
	name := r.Agent.Name
	lines := r.Notes
	if changes := r.Changes(); r.Old.ID == "" || !r.Old.Installed() {
		lines = append([]string{"Installed " + name + "."}, lines...)
	} else if len(changes) > 0 {
		lines = append([]string{fmt.Sprintf("Updated %s: %s.", name, strings.Join(changes, ", "))}, lines...)
	}
	out, err := k.obey(ctx, func(k *keeper, o order) ([]string, bool, error) {
		if r.Old.ID == "" || req.Defer {
			return lines, true, nil
		}
		more, report, err := k.repair(o)
		return append(lines, more...), report, err
	}, order{Self: r.Self})
	if len(r.Changes()) > 0 {
		for i, line := range out.Lines {
			out.Lines[i] = strings.Replace(line, nothingNeeded, "The change needed no restart.", 1)
		}
	}
	if err != nil || req.Edit {
		return out, err
	}
	err = k.do(func() error {
		out.Say(g.farewell(r, k.agent, k.view, k.ob.Card(k.agent, k.seen))...)
		return nil
	})
	g.strays.raise()
	return out, err
}

// commit stores what an install asks for. Installs of one name take turns. Of several names
// on one conversation, the first to reach take wins.
func (g *Guard) commit(req api.Installation, peer api.Peer) (*keeper, install.Resolution, error) {
	if req.Name == "" {
		r, err := install.Resolve(g.ctx, g.World, g.records(), req, peer)
		if err != nil {
			return nil, r, err
		}
		req.Name = r.Agent.Name
	}
	defer g.names.lock(req.Name)()
	r, err := install.Resolve(g.ctx, g.World, g.records(), req, peer)
	if err != nil {
		return nil, r, err
	}
	if err := r.Bash.Retire(g.ctx, g.Home.User, g.Options.Env); err != nil {
		return nil, r, fmt.Errorf("the bash waterbear's job could not be unloaded, so nothing was installed: %w", err)
	}
	k := g.find(func(a *core.Agent) bool { return a.ID == r.Agent.ID })
	isNew := k == nil
	if isNew {
		k = g.add(core.Agent{ID: r.Agent.ID, Name: r.Agent.Name, Want: core.WantUninstalled, Earlier: r.Agent.Earlier})
	}
	err = k.do(func() error {
		err := k.take(r)
		if err != nil && isNew {
			k.retire()
		}
		return err
	})
	if err == nil && isNew {
		go k.run(func() {})
	}
	return k, r, err
}

func (k *keeper) take(r install.Resolution) error {
	if r.Agent.Want == core.WantStopped {
		if err := k.cancelHandover(); err != nil {
			return err
		}
	}
	g := k.g
	before := k.agent
	next := before.Clone()
	r.Apply(&next)
	// A body may have switched to this conversation since it was resolved.
	g.mu.Lock()
	other := g.ownerLocked(next.Pin.ID)
	if other == "" {
		k.shared = next
	}
	g.mu.Unlock()
	if other != "" && other != next.Name {
		return fmt.Errorf("%s is already this conversation's agent. Open it with: waterbear attach %[1]s", other)
	}
	if err := k.edit(func(a *core.Agent) { *a = next }); err != nil {
		return err
	}
	if changes := r.Changes(); !before.Installed() {
		k.record(next.Event(g.Now(), core.EventInstalled, "in "+next.Spec.Dir))
	} else if len(changes) > 0 {
		k.record(next.Event(g.Now(), core.EventInstalled, "changed: "+strings.Join(changes, ", ")))
	}
	client := g.Tmux(next.Spec.Tmux)
	h := next.Todo.Handover
	b := next.Run.Body
	switch {
	case h.Here && !b.Exists():
		return client.Mark(g.ctx, h.Pane, next.ID+"/")
	case !before.Installed() && k.seen.Presence == core.Alive:
		return client.Mark(g.ctx, b.Pane, observe.Mark(next))
	}
	return nil
}

// farewell is the end of an install's report: how to reach the agent, and which conversation it is.
func (g *Guard) farewell(r install.Resolution, a core.Agent, v core.AgentView, card core.TwinCard) (lines []string) {
	say := func(on bool, line string) {
		if on {
			lines = append(lines, line)
		}
	}
	app := core.SurfaceOf(r.Caller.Entrypoint).App()
	say(r.Bash.Label != "", "It was taken over from the bash waterbear, whose job "+r.Bash.Label+" is unloaded.")
	say(a.Todo.Handover.Caller.PID != 0, fmt.Sprintf(
		"When the present turn is over, that Claude Code (pid %d) is closed and the same conversation carries on in tmux. There is nothing else to do.", a.Todo.Handover.Caller.PID))
	say(a.Want == core.WantStopped && r.Caller.Conversation != "", "This session was left alone. Once you have quit it, start the agent.")
	if app != "" {
		for _, f := range card.Fields() {
			say(true, fmt.Sprintf("  %-14s %s", f.Label, f.Value))
		}
		say(true, fmt.Sprintf("Tell your person: this window in %s is retired, so don't type here again. I now live in tmux as %q, and this same conversation goes on there.", app, a.Spec.Title))
	}
	say(g.Service == core.ServiceEmbedded, "The guard runs without a service manager, so it does NOT survive a reboot. After one, run: waterbear guard start")
	reach := "Reach it with: waterbear attach " + a.Name
	if v.Remote != core.Unavailable {
		reach += fmt.Sprintf("; or in the Claude app, under Code, as %q", a.Spec.Title)
	}
	say(true, reach)
	say(v.Remote == core.Unavailable && a.Spec.Kind == core.KindClaude, fmt.Sprintf("It cannot be reached from a phone: %s.", v.RemoteDetail))
	fresh := !a.Pin.Spoken && (a.Pin.Why == core.PinNew || a.Pin.ID == "") || v.Fresh && a.Pin.ID != r.Old.Pin.ID && r.Caller.Conversation == ""
	switch {
	case a.Spec.Kind == core.KindCommand:
	case a.Pin.ID == "":
		say(true, "Conversation: FRESH, with no history. It gets its id when it starts.")
	case fresh:
		say(true, "Conversation: "+a.Pin.ID+", FRESH, with no history.")
	default:
		say(card.FirstMessage == "", "Conversation: "+a.Pin.ID)
		say(card.FirstMessage != "", fmt.Sprintf("Conversation: %s, which began \"%s\"", a.Pin.ID, core.Excerpt(string(card.FirstMessage), 60)))
	}
	return lines
}
