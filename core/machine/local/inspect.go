package local

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/machine/config"
	"waterbear/core/machine/doctor"
	"waterbear/core/machine/far"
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
	for _, p := range a.Earlier {
		d.Earlier = append(d.Earlier, api.EarlierPin{ID: p.ID, Since: p.Since, Why: p.Why.Words(), Spoken: p.Spoken, Chosen: p.Chosen})
	}
	d.AgentView, err = m.guardsView(ctx, n.Name)
	if noGuard(err) {
		d.AgentView = look.Unguarded()
	} else if err != nil {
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

// Doctor checks the machine and the named agents, or all.
func (m *Machine) Doctor(ctx context.Context, names []string) ([]core.Finding, error) {
	all, err := m.LoadAll()
	if err != nil {
		return nil, err
	}
	c := doctor.Checker{World: m.world(), Service: m.Service(), Records: all, Deletion: m.Archive().Repo().Alarm()}
	_, c.Config = config.Load(m.Home)
	c.Snapshot, err = m.Snapshot(ctx)
	if len(names) == 0 {
		c.Hosts = c.Snapshot.With(far.Identity(m.Home), m.HostStates(ctx))
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, known := c.Snapshot.Find(name); !known && !slices.Contains(m.Welcome().Bash, name) {
			return nil, all.NoAgent(name)
		}
	}
	return c.Check(ctx, names), nil
}

// Welcome looks for what is missing, and for agents to take over.
func (m *Machine) Welcome() api.Greeting {
	g := api.Greeting{Lacking: doctor.Lacking(m.world()), Home: m.User}
	for _, job := range doctor.Unclaimed(m.Store) {
		g.Bash = append(g.Bash, job.Name)
	}
	all, _ := m.LoadAll() // without records, nothing is remembered
	g.Folders, g.Arguments = all.Recent()
	return g
}

// Locate finds an agent's pane for a person who is about to look at it.
func (m *Machine) Locate(ctx context.Context, n api.Name) (api.Pane, error) {
	a, err := m.Installed(n.Name)
	if err != nil {
		return api.Pane{}, err
	}
	switch panes, err := m.world().Tmux(a.Spec.Tmux).Marked(ctx, core.Reservation(a.ID)); {
	case len(panes) > 0:
		_, _ = api.Seen.Within(time.Second).Call(ctx, m.Guard(), n) // without a guard there is nobody to tell
		return api.Pane{Tmux: a.Spec.Tmux, ID: panes[0].ID}, nil
	case err != nil:
		return api.Pane{}, err
	case a.Want == core.WantStopped:
		return api.Pane{}, fmt.Errorf("%s is stopped. Start it with: waterbear start %[1]s", a.Name)
	}
	return api.Pane{}, fmt.Errorf("%s has no pane just now. See why with: waterbear show %[1]s", a.Name)
}

// Folders completes the start of a folder's path, keeping the way that it was typed.
func (m *Machine) Folders(typed string) (folders []string) {
	dir, start := filepath.Split(typed)
	cwd, _ := os.Getwd()
	resolved := cmp.Or(m.Expand(dir, cwd), cwd)
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") && start == ""
		if !strings.HasPrefix(name, start) || hidden || core.Line(name) != name {
			continue
		}
		linksToFolder := entry.Type()&fs.ModeSymlink != 0 && observe.CheckFolder(filepath.Join(resolved, name)) == nil
		if entry.IsDir() || linksToFolder {
			folders = append(folders, dir+name+"/")
		}
	}
	return folders
}
