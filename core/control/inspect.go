package control

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/core/archive/usage"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/doctor"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/store"
)

// Select loads the named agents, or all of them.
func (c *Control) Select(names []string) ([]core.Agent, store.Records, error) {
	all, err := c.LoadAll()
	if len(names) == 0 || err != nil {
		return all.Installed(), all, err
	}
	agents := make([]core.Agent, len(names))
	for i, name := range names {
		if agents[i], err = c.Installed(name); err != nil {
			return nil, all, err
		}
	}
	return agents, all, nil
}

// Look observes one agent without the guard.
func (c *Control) Look(ctx context.Context, name string, also observe.Also) (observe.Sight, error) {
	a, err := c.Installed(name)
	if err != nil {
		return observe.Sight{}, err
	}
	c.world().RefreshChats()
	return c.world().Look(ctx, a, c.owner, also), nil
}

// owner loads the records when it is asked, which is only if a body has just switched conversation.
func (c *Control) owner(conversation string) string {
	all, _ := c.LoadAll()
	return all.Owner(conversation)
}

// Twins returns the twin cards of the named Claude Code agents, or of all.
func (c *Control) Twins(ctx context.Context, names []string) ([]core.TwinCard, error) {
	agents, all, err := c.Select(names)
	cards := []core.TwinCard{}
	agents = slices.DeleteFunc(agents, func(a core.Agent) bool { return a.Spec.Kind != core.KindClaude })
	for _, sight := range c.world().LookAll(ctx, agents, all, observe.Also{}) {
		cards = append(cards, sight.Card)
	}
	return cards, err
}

// Doctor checks the machine and the named agents, or all.
func (c *Control) Doctor(ctx context.Context, names []string) ([]doctor.Finding, error) {
	all, err := c.LoadAll()
	if err != nil {
		return nil, err
	}
	p := doctor.Patient{World: c.world(), Service: c.Service(), Records: all}
	_, p.Config = config.Load(c.Home)
	if p.Snapshot, err = c.Snapshot(ctx); err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, known := p.Snapshot.Find(name); !known && !slices.Contains(c.Welcome().Bash, name) {
			return nil, store.NoAgent(name)
		}
	}
	return doctor.Examine(ctx, p, names), nil
}

// Welcome is what the dashboard shows besides agents.
type Welcome struct {
	Lacking []doctor.Finding
	// Bash names the bash waterbear's agents.
	Bash []string
	// Home is the user's home folder.
	Home string
}

// Welcome looks for what is missing, and for agents to take over.
func (c *Control) Welcome() Welcome {
	w := Welcome{Lacking: doctor.Lacking(), Home: c.User}
	for _, job := range doctor.Unclaimed(c.Store) {
		w.Bash = append(w.Bash, job.Name)
	}
	return w
}

// Conversations lists the conversations that match every word of a query, the newest first.
func (c *Control) Conversations(query string) ([]core.Conversation, error) {
	all, err := c.LoadAll()
	list := []core.Conversation{}
	for _, dir := range claude.DirsOf(c.Env, all.Installed()) {
		list = append(list, catalog.Catalog{Home: c.Home, Claude: dir}.Conversations(c.world().Chats(), all.Installed())...)
	}
	slices.SortStableFunc(list, func(a, b core.Conversation) int { return b.Updated.Compare(a.Updated.Time) })
	return slices.DeleteFunc(list, func(found core.Conversation) bool { return !found.Matches(query) }), err
}

// Usage counts tokens from a time on.
func (c *Control) Usage(since time.Time) ([]usage.Row, error) {
	all, err := c.LoadAll()
	meter := usage.Meter{Since: since}
	for _, dir := range claude.DirsOf(c.Env, all.Agents) {
		meter.Read(dir)
	}
	return meter.Rows(all.Agents), err
}

// Attach returns the command that enters an agent's pane.
func (c *Control) Attach(ctx context.Context, name string) (*exec.Cmd, error) {
	a, err := c.Installed(name)
	if err != nil {
		return nil, err
	}
	client := c.world().Tmux(a.Spec.Tmux)
	switch panes, err := client.Marked(ctx, a.ID+"/"); {
	case len(panes) > 0:
		c.Seen(ctx, name)
		return client.Attach(panes[0].ID, c.Env.Get("TMUX")), nil
	case err != nil:
		return nil, err
	case a.Want == core.WantStopped:
		return nil, fmt.Errorf("%s is stopped. Start it with: waterbear start %[1]s", name)
	}
	return nil, fmt.Errorf("%s has no pane just now. See why with: waterbear show %[1]s", name)
}
