package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/observe"
)

// noMore asks for nothing beyond the usual facts.
var noMore observe.Also

// order is one request to one agent.
type order struct {
	api.Names
	// Self is set when it comes from the agent's own body, whose turn must not be cut off.
	Self bool
}

// verb changes an agent's record, with the keeper's lock held. It returns what to say first,
// and whether the agent's state should then be waited for and reported.
type verb func(*keeper, order) (lines []string, report bool, err error)

// each applies a verb to the named agents at once. An unknown name changes nothing.
func (g *Guard) each(do verb) func(context.Context, api.Peer, api.Names) ([]api.Outcome, error) {
	return func(ctx context.Context, peer api.Peer, n api.Names) ([]api.Outcome, error) {
		g.retryDamaged()
		if n.All == (len(n.Names) > 0) {
			return nil, api.Fail(api.BadRequest, "give either names or all")
		}
		for _, name := range n.Names {
			if _, err := g.named(name); err != nil {
				return nil, err
			}
		}
		names := slices.Compact(slices.Sorted(slices.Values(n.Names)))
		for _, v := range g.board.snapshot().Agents {
			if n.All {
				names = append(names, v.Name)
			}
		}
		from := g.origin(peer).Body.ID
		outcomes := make([]api.Outcome, len(names))
		var work sync.WaitGroup
		for i, name := range names {
			work.Go(func() {
				k, err := g.named(name)
				if err == nil {
					outcomes[i], err = k.obey(ctx, do, order{n, k.id == from})
				}
				if err != nil {
					outcomes[i] = api.Outcome{Name: name, Lines: []string{err.Error()}}
				}
			})
		}
		work.Wait()
		return outcomes, nil
	}
}

func (k *keeper) obey(ctx context.Context, do verb, o order) (out api.Outcome, err error) {
	var report bool
	err = k.do(func() (err error) {
		k.look(noMore)
		draft := k.agent.Run.Draft
		out.Lines, report, err = do(k, o)
		k.converge(noMore)
		out.Say(k.draftSince(draft)...)
		out.Name = k.agent.Name
		out.OK = true
		out.State = k.view.State
		return err
	})
	if err == nil && report {
		k.report(ctx, &out)
	}
	return out, err
}

// startTime is how long a request waits for a body, once it is that body's turn to start.
const startTime = 45 * time.Second

// report waits until the agent has come up, or will not for now, and says which.
func (k *keeper) report(ctx context.Context, out *api.Outcome) {
	var v core.AgentView
	var a core.Agent
	for deadline := time.Now().Add(startTime); ; {
		var settled, queued bool
		if k.do(func() error {
			v = k.view
			a = k.agent.Clone()
			settled = core.Settled(a, v)
			queued = v.State == core.Starting && !a.Run.Body.Exists() && v.RetryAt.IsZero()
			return nil
		}) != nil {
			out.OK = false
			return
		}
		if queued {
			deadline = time.Now().Add(startTime)
		}
		if settled || ctx.Err() != nil || time.Now().After(deadline) {
			break
		}
		_, _ = k.g.board.awaitBriefly(ctx, v.Name, func(now core.AgentView) bool { return now != v })
	}
	var line string
	out.State = v.State
	line, out.OK = core.Verdict(a, v)
	out.Say(line)
}

func (k *keeper) start(order) ([]string, bool, error) {
	if a := k.agent; a.Want == core.WantRunning && !a.Run.Body.Ready.IsZero() && a.Run.Body.Ending.IsZero() {
		return []string{a.Name + " is already running."}, false, k.edit((*core.Agent).Ask)
	}
	return nil, true, k.edit((*core.Agent).Ask)
}

func (k *keeper) stop(o order) ([]string, bool, error) {
	if a := k.agent; a.Want == core.WantStopped && !a.Run.Body.Exists() {
		return []string{a.Name + " is already stopped."}, false, nil
	}
	if err := k.cancelHandover(); err != nil {
		return nil, false, err
	}
	return nil, !o.Self, k.edit(func(a *core.Agent) {
		a.Want = core.WantStopped
		a.Todo.Restart = core.Restart{}
	})
}

func (k *keeper) restart(o order) ([]string, bool, error) {
	if k.agent.Want == core.WantStopped && o.All {
		return []string{k.agent.Name + " is stopped, and was left so."}, false, nil
	}
	return nil, true, k.edit(func(a *core.Agent) {
		if a.Run.Body.Exists() && a.Run.Body.Ending.IsZero() {
			a.Todo.Restart = core.Restart{Why: "by request", Now: !o.WhenIdle && !o.Self}
		}
		a.Ask()
	})
}

const nothingNeeded = "It matches its record: nothing was needed, and nothing was restarted."

// repair is what converge adds to the guard's own passes: it follows continuations under a
// running body, replaces one that has drifted, and ends a back-off.
func (k *keeper) repair(order) (lines []string, report bool, err error) {
	a := &k.agent
	if a.Want != core.WantRunning {
		return []string{fmt.Sprintf("%s is stopped. Start it with: waterbear start %[1]s", a.Name)}, false, nil
	}
	pin := a.Pin.ID
	k.g.RefreshChats()
	o := k.look(observe.Also{Lineage: true})
	if a.Pin.ID != pin && pin != "" {
		lines = append(lines, fmt.Sprintf("Conversation %s was continued as %s, so the pin moved there.", pin, a.Pin.ID))
	}
	if len(o.Tip.Candidates) > 0 {
		lines = append(lines, fmt.Sprintf("The pin stays, though the conversation may go on in %s. To choose one: waterbear install %s --session ID",
			strings.Join(o.Tip.Candidates, " or "), a.Name))
	}
	if a.Todo.Branches != "" {
		lines = append(lines, "It had diverged from another process. Both branches are saved in "+a.Todo.Branches)
	}
	drift := core.Drift(*a, o)
	now := core.View(*a, o, core.Plan(*a, o))
	report = true
	switch line, ok := core.Verdict(*a, now); {
	case drift != "":
		lines = append(lines, fmt.Sprintf("%s needs a new body: %s.", a.Name, drift))
	case a.Run.Body.Exists() && a.Todo.Restart.Why == "" && ok && core.Settled(*a, now) && now.State != core.CrashLoop:
		lines = append(lines, line+" "+nothingNeeded)
		report = false
	}
	return lines, report, k.edit(func(a *core.Agent) {
		if drift != "" && a.Todo.Restart.Why == "" {
			a.Todo.Restart.Why = drift
		}
		a.Ask()
	})
}
