package observe

import (
	"context"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/mail"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/store"
)

// Sight is one look at an agent, taken without the guard.
type Sight struct {
	// Agent is the record as the guard would update it.
	Agent       core.Agent
	Observation core.Observation
	Step        core.Step
	View        core.AgentView
	Card        core.TwinCard
	Transcript  string
}

// Look observes and plans as the guard would, and stores nothing.
func (w *World) Look(ctx context.Context, a core.Agent, owner core.Owner, also Also) Sight {
	ob := Observer{World: w}
	s := Sight{Agent: a.Clone()}
	for again := true; again; also.Lineage = false {
		before := s.Agent.Basis()
		tip := s.Observation.Tip
		s.Observation = ob.Observe(ctx, s.Agent, also)
		if s.Observation.Tip.From == "" {
			s.Observation.Tip = tip
		}
		s.Agent.Learn(s.Observation, owner)
		ob.Learned()
		again = s.Agent.Basis() != before
	}
	s.Step = core.Plan(s.Agent, s.Observation)
	s.Card = ob.Card(s.Agent, s.Observation)
	s.View = core.View(s.Agent, s.Observation, s.Step)
	s.View.Twin = s.Card.Twin
	s.View.Waiting = mail.Waiting(w.Store.Files(a.ID, mail.File))
	s.Transcript, _ = ob.Transcript()
	return s
}

// Unguarded is the view when no guard is there to carry out the step.
func (s Sight) Unguarded() core.AgentView {
	v := s.View
	if s.Step.Do == core.Launch || s.Step.Do == core.Restore || s.Step.Retry && v.State == core.Starting {
		v.State = core.Waiting
		v.Detail = "the guard is not running; start it with: waterbear guard start"
	}
	v.RetryAt = (core.Time{})
	if v.Waiting > 0 {
		v.WaitingWhy = "the guard is not running"
	}
	return v
}

// LookAll looks at several agents at once.
func (w *World) LookAll(ctx context.Context, agents []core.Agent, all store.Records, also Also) []Sight {
	sights := make([]Sight, len(agents))
	parallel.Each(len(agents), func(i int) { sights[i] = w.Look(ctx, agents[i], all.Owner, also) })
	return sights
}

// Snapshot is the state of everything while no guard runs.
func (w *World) Snapshot(ctx context.Context, all store.Records) core.Snapshot {
	s := core.Snapshot{Agents: []core.AgentView{}}
	var agents []core.Agent
	for _, sight := range w.LookAll(ctx, all.Installed(), all, Also{}) {
		s.Agents = append(s.Agents, sight.Unguarded())
		agents = append(agents, sight.Agent)
	}
	for _, d := range all.Damaged {
		s.Agents = append(s.Agents, core.Damaged(d.Name, d))
	}
	core.SortByName(s.Agents)
	s.Sessions = Strays(w.Sessions(claude.DirOf(w.Env), true), agents)
	return s
}
