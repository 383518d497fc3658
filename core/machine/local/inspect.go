package local

import (
	"context"
	"fmt"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/machine/observe"
	"waterbear/transcript"
)

// Select loads the named agents, or all of them.
func (m *Machine) Select(names []string) ([]core.Agent, core.Records, error) {
	all, err := m.LoadAll()
	if len(names) == 0 || err != nil {
		return all.Installed(), all, err
	}
	agents := make([]core.Agent, len(names))
	for i, name := range names {
		agents[i], err = m.Installed(name)
		if err != nil {
			return nil, all, err
		}
	}
	return agents, all, nil
}

// look observes one agent without the guard.
func (m *Machine) look(ctx context.Context, name string, also core.Also) (observe.Look, error) {
	a, err := m.Installed(name)
	if err != nil {
		return observe.Look{}, err
	}
	m.world().Kinds.Sessions().Refresh()
	return m.world().Look(ctx, a, m.owner, also), nil
}

// owner loads the records when it is asked, which is only if a body has just switched conversation.
func (m *Machine) owner(conversation string) string {
	all, _ := m.LoadAll()
	return all.Owner(conversation)
}

// lookClosely asks the guard for the card if it can, which spares a search among all the running sessions.
func (m *Machine) lookClosely(ctx context.Context, n api.Name) (look observe.Look, err error) {
	look.Card, err = api.Card.Call(ctx, m.Guard(), n)
	if err != nil {
		return m.look(ctx, n.Name, core.Also{Lineage: true})
	}
	look.Agent, err = m.Installed(n.Name)
	a := look.Agent
	transcripts, ok := m.world().Kind(a).(kind.Transcripts)
	if !ok || a.Pin.ID == "" {
		return look, err
	}
	look.Transcript, _ = transcripts.Locate(a, a.Pin)
	if a.Spec.Chains() {
		look.Observation.Tip = transcripts.TipOf(a, a.Pin)
	}
	return look, err
}

// Details gathers everything about an agent.
func (m *Machine) Details(ctx context.Context, n api.Name) (api.Details, error) {
	look, err := m.lookClosely(ctx, n)
	if err != nil {
		return api.Details{}, err
	}
	a := look.Agent
	spec := a.Spec
	d := api.Details{
		Card: look.Card, Transcript: core.Text(look.Transcript),
		Jobs: a.Work().Redacted(spec.Environ()), Folders: append([]string{}, a.Choices.Folders...),
		Earlier: []api.EarlierPin{}, Candidates: append([]string{}, look.Observation.Tip.Candidates...),
		Settings: api.Settings{
			Program: spec.Program, Args: core.RedactArgs(spec.Args), Mode: core.Text(spec.Mode), Wake: core.Text(spec.Wake), ResumeWake: core.Text(spec.ResumeWake),
			Doorbell: core.Text(spec.Doorbell), Resume: !spec.NoResume, Chain: !spec.NoChain, Env: spec.Env.Names(), Inherited: spec.Inherited.Names(),
		},
	}
	for _, p := range m.AllPins(a) {
		d.Earlier = append(d.Earlier, api.EarlierPin{ID: p.ID, Since: p.Since, Why: p.Why.Words(), Spoken: p.Spoken, Chosen: p.Chosen})
	}
	d.AgentView, err = m.guardsView(ctx, n.Name)
	if noGuard(err) && look.View.Name != "" {
		d.AgentView = look.Unguarded()
	} else if err != nil { // or the guard went away after it gave the card
		return d, err
	}
	d.History, err = m.History(a, 50)
	return d, err
}

// Logs returns the end of an agent's history, which outlasts an uninstall.
func (m *Machine) Logs(_ context.Context, t api.Tail) ([]core.Event, error) {
	a, err := m.Load(t.Name)
	if err != nil {
		return nil, err
	}
	return m.History(a, t.Lines)
}

// Turns reads a part of an agent's conversation.
func (m *Machine) Turns(_ context.Context, p api.Paging) (transcript.Page, error) {
	if p.Conversation != "" {
		return m.Archive().Page(p.Conversation, p.Range)
	}
	a, err := m.Installed(p.Name)
	if err != nil {
		return transcript.Page{}, err
	}
	transcripts, ok := m.world().Kind(a).(kind.Transcripts)
	if !ok {
		return transcript.Page{}, fmt.Errorf("a %s agent keeps no conversation that waterbear can read", a.Spec.Kind)
	}
	return transcripts.Page(a, p.Range)
}

// Twins returns the twin cards of the named agents, or of all, whose kind can have one.
func (m *Machine) Twins(ctx context.Context, names []string) ([]core.TwinCard, error) {
	agents, all, err := m.Select(names)
	cards := []core.TwinCard{}
	agents = slices.DeleteFunc(agents, func(a core.Agent) bool { return !m.world().Kind(a).Traits().Transcripts })
	for _, look := range m.world().LookAll(ctx, agents, all, core.Also{}) {
		cards = append(cards, look.Card)
	}
	return cards, err
}
