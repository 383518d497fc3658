package requests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
	"waterbear/core/machine/parallel"
)

// order is one request to one agent.
type order struct {
	api.Names
	// Self is set when it comes from the agent's own body, whose turn must not be cut off.
	Self bool
	// Person is set when it comes from a person, who alone can undo what a person did.
	Person bool
}

// mayEnd says why the order may not end an agent's body.
func (o order) mayEnd(a core.Agent) error {
	return core.Authorize(core.Actor{Person: o.Person}, core.Request{Act: core.ActEnd, Target: a})
}

// result is what an order says first, and whether the agent's state should then be waited for and reported.
type result struct {
	lines  []string
	report bool
}

func says(line string) result { return result{lines: []string{line}} }

// verb carries out an order on the keeper's turn.
type verb func(*guard.Loop, order) (result, error)

// each applies a verb to the named agents at once. An unknown name changes nothing.
func (h *handler) each(do verb) func(context.Context, api.Peer, api.Names) ([]api.Outcome, error) {
	return func(ctx context.Context, peer api.Peer, n api.Names) ([]api.Outcome, error) {
		h.g.RetryDamaged()
		actor := h.origin(peer).Actor
		names, err := h.chosen(n)
		if err != nil {
			return nil, err
		}
		outcomes := make([]api.Outcome, len(names))
		parallel.Wide(len(names), len(names), func(i int) {
			name := names[i]
			k, err := h.g.Named(name)
			if err == nil {
				outcomes[i], err = h.carryOut(ctx, k, do, order{Names: n, Self: actor.Is(k.Sight().Agent), Person: actor.Person})
			}
			if err != nil {
				outcomes[i] = api.Outcome{Name: name, Lines: []string{err.Error()}}
			}
		})
		return outcomes, nil
	}
}

func (h *handler) chosen(n api.Names) (names []string, err error) {
	if n.All == (len(n.Names) > 0) {
		return nil, api.Fail(api.BadRequest, "give either names or all")
	}
	if n.All {
		for _, v := range h.g.Board.Snapshot().Agents {
			names = append(names, v.Name)
		}
		return names, nil
	}
	for _, name := range n.Names {
		if _, err := h.g.Named(name); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(n.Names))), nil
}

func (h *handler) carryOut(ctx context.Context, k *guard.Keeper, do verb, o order) (api.Outcome, error) {
	var r result
	var s core.Sight
	news := k.News.Listen()
	defer news()
	err := k.Do(ctx, func(l *guard.Loop) (err error) {
		l.Look(core.Also{})
		r, err = do(l, o)
		s = l.Converge()
		return err
	})
	out := api.Outcome{Name: s.Agent.Name, OK: true, State: s.View.State, Lines: r.lines}
	if err != nil || !r.report {
		return out, err
	}
	s = h.settled(ctx, k)
	told := newsLines(s, news())
	out.Say(told...)
	line, ok := core.Verdict(s.Agent, s.View)
	out.Say(line)
	if s.View.State == core.Stopped {
		told = append(told, s.Agent.Name+" is stopped. Press s to start it again.")
		out.Brief = told
	}
	out.State = s.View.State
	out.OK = ok
	return out, nil
}

// newsLines words what happened to an agent during a request, and a caution that still stands from before it.
func newsLines(s core.Sight, news []string) (lines []string) {
	if caution := string(s.View.Caution); caution != "" && !slices.Contains(news, caution) {
		news = append(news, caution)
	}
	for _, text := range news {
		lines = append(lines, s.Agent.Name+": "+text)
	}
	return lines
}

// startTime is how long a request waits for a body, once it is that body's turn to start.
const startTime = 45 * time.Second

// settled waits until the agent has come up, or will not for now.
func (h *handler) settled(ctx context.Context, k *guard.Keeper) core.Sight {
	for deadline := time.Now().Add(startTime); ; {
		s := k.Sight()
		if s.Queued() {
			deadline = time.Now().Add(startTime)
		}
		if s.Settled() || ctx.Err() != nil || time.Now().After(deadline) {
			return s
		}
		if !h.awaitChange(ctx, k, s) {
			return k.Sight()
		}
	}
}

// awaitChange waits a second at most for another view, and reports whether the agent is still there.
func (h *handler) awaitChange(ctx context.Context, k *guard.Keeper, s core.Sight) bool {
	_, err := h.g.Board.AwaitBriefly(ctx, s.Agent.Name, func(core.AgentView) bool { return k.Sight().View != s.View })
	return !errors.Is(err, core.ErrNoAgent)
}

func start(l *guard.Loop, o order) (result, error) {
	a := l.Record()
	if a.Move.Gone() {
		return result{}, a.Whereabouts()
	}
	l.Change((*core.Agent).Stay)
	if o.named() {
		l.Change((*core.Agent).BelongsHere)
		a = l.Look(core.Also{}).Agent
	}
	running := a.Want == core.WantRunning && a.Run.Body.Phase == core.PhaseRunning
	switch {
	case running && o.named() && a.Run.Caution.Holds():
		return says(a.Name + " is running, and may now go on."), l.Edit((*core.Agent).Confirm)
	case running:
		return says(a.Name + " is already running."), l.Edit((*core.Agent).Ask)
	}
	return ask(l, (*core.Agent).Ask, o.named() && a.Want == core.WantStopped)
}

// named reports whether a person asked for this very agent, which is what it takes to undo a person's earlier act.
func (o order) named() bool { return o.Person && !o.All }

// ask records a wish for a new body, which may also reopen a link that a person had ended.
func ask(l *guard.Loop, wish func(*core.Agent), reopen bool) (result, error) {
	const reopened = "its link to the phone had been ended by a person, and is opened again at your request"
	r := result{report: true}
	err := l.Edit(func(a *core.Agent) {
		wish(a)
		reopen = reopen && a.Reclaim()
	})
	if reopen && err == nil {
		l.Note(reopened)
		r.lines = []string{l.Record().Name + ": " + reopened}
	}
	return r, err
}

func stop(l *guard.Loop, o order) (result, error) {
	if a := l.Record(); a.Want == core.WantStopped && !a.Run.Body.Exists() {
		return says(a.Name + " is already stopped."), nil
	}
	if err := o.mayEnd(l.Record()); err != nil {
		return result{}, err
	}
	return result{report: !o.Self}, l.Stop()
}

func restart(l *guard.Loop, o order) (result, error) {
	if a := l.Record(); a.Want == core.WantStopped && o.All {
		return says(a.Name + " is stopped, and was left so."), nil
	}
	if err := o.mayEnd(l.Record()); err != nil {
		return result{}, err
	}
	asked := core.Restart{Why: core.ReasonAsked, Now: !o.WhenIdle && !o.Self}
	return ask(l, func(a *core.Agent) { a.AskRestart(asked) }, o.named())
}

func recoverTranscript(l *guard.Loop, _ order) (result, error) {
	line, err := l.Recover()
	return result{lines: []string{line}, report: l.Record().Todo.Restart.Due()}, err
}

func (h *handler) converge(l *guard.Loop, _ order) (result, error) { return h.repair(l, false) }

// repair also follows continuations under a running body. changed means that its settings just have.
func (h *handler) repair(l *guard.Loop, changed bool) (result, error) {
	before := l.Record()
	if before.Want != core.WantRunning {
		return says(fmt.Sprintf("%s is stopped. Start it with: waterbear start %[1]s", before.Name)), nil
	}
	h.machine.RefreshShared()
	s := l.Look(core.Also{Lineage: true, Pulse: true})
	repair := core.PlanRepair(s)
	r := result{lines: repair.Lines(s, before.Pin.ID, changed), report: !repair.Needless}
	return r, l.Edit(func(a *core.Agent) { a.Repair(repair) })
}
