package observe

import (
	"context"
	"runtime"

	"waterbear/core"
	"waterbear/core/machine/mail"
	"waterbear/core/machine/parallel"
)

// Look is one look at an agent, taken without the guard. Its record is as the guard would update it.
type Look struct {
	core.Sight
	Card       core.TwinCard
	Transcript string
}

// dryRun is a core.Observer that stores nothing.
type dryRun struct {
	agent   core.Agent
	owner   core.Owner
	observe func(core.Agent, core.Also) core.Observation
	learned func()
}

func (d *dryRun) Record() core.Agent                      { return d.agent }
func (d *dryRun) Observe(also core.Also) core.Observation { return d.observe(d.agent, also) }
func (d *dryRun) MayStart(string) bool                    { return true }

func (d *dryRun) Learn(o core.Observation) {
	d.agent.Learn(o, d.owner)
	d.learned()
}

// Look observes and plans as the guard would, and stores nothing.
func (w *World) Look(ctx context.Context, a core.Agent, owner core.Owner, also core.Also) Look {
	ob := Observer{World: w}
	d := dryRun{agent: a.Clone(), owner: owner, learned: ob.Learned}
	d.observe = func(a core.Agent, also core.Also) core.Observation {
		o := ob.Observe(ctx, a, also)
		// The guard deals with these at once, and they would hide the step after them.
		o.Leftovers.Ours = nil
		o.BranchesSaved = true
		o.Unread.Value = nil
		return o
	}
	o, step := core.Look(&d, also)
	l := Look{Sight: core.SightOf(d.agent, o, step), Card: ob.Card(d.agent, o), Transcript: ob.Transcript()}
	l.View.Twin = l.Card.Twin
	l.View.Waiting = mail.Waiting(w.Store.Files(a.ID, mail.File))
	return l
}

// LookAll looks at several agents at once.
func (w *World) LookAll(ctx context.Context, agents []core.Agent, all core.Records, also core.Also) []Look {
	looks := make([]Look, len(agents))
	width := runtime.GOMAXPROCS(0)
	if also.Pulse { // which waits for bodies and for tmux
		width *= 16
	}
	parallel.Wide(len(agents), width, func(i int) { looks[i] = w.Look(ctx, agents[i], all.Owner, also) })
	return looks
}

// Snapshot is the state of everything while no guard runs.
func (w *World) Snapshot(ctx context.Context, all core.Records) core.Snapshot {
	s := core.Snapshot{Agents: []core.AgentView{}}
	var agents []core.Agent
	for _, l := range w.LookAll(ctx, all.Installed(), all, core.Also{}) {
		s.Agents = append(s.Agents, l.Unguarded())
		agents = append(agents, l.Agent)
	}
	for _, d := range all.Damaged {
		s.Agents = append(s.Agents, core.Damaged(d.Name, d))
	}
	core.SortByName(s.Agents)
	usersOwn := w.Kinds.Sessions().Accounts(nil)[0]
	s.Sessions = Unkept(w.Sessions(usersOwn, true).Value, agents)
	return s
}
