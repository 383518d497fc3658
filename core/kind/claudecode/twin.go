package claudecode

import (
	"fmt"
	"strings"

	"waterbear/core"
	"waterbear/transcript"
)

func (f *follower) Card(a core.Agent, o core.Observation) core.TwinCard {
	const young = 1 << 20 // first words may still be to come
	mayHaveSpoken := f.print.FirstMessage == "" && len(o.Prompts) > 0 && f.size < young
	stale := f.print.ID == "" || mayHaveSpoken
	if f.inode != 0 && stale {
		origins := f.kind.catalog(a).Origins(f.path)
		f.print = origins.Head
		f.writers = origins.Writers
	}
	facts := core.TwinFacts{
		Entrypoint: f.print.Entrypoint, FirstMessage: f.print.FirstMessage, Born: f.print.Born, Holders: o.Holders.Value, Chats: f.kind.desktopChats(),
	}
	for _, w := range f.writers.List {
		if w.Last.After(facts.LastForeign) {
			facts.LastForeign = w.Last
		}
		if core.SurfaceOf(w.Entrypoint) == core.SurfaceDesktop && w.Last.After(facts.LastDesktop) {
			facts.LastDesktop = w.Last
		}
	}
	return core.CardOf(a, o, facts)
}

func (f *follower) Branches(a core.Agent) (name, text string, err error) {
	file, err := transcript.Open(f.path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	divergence, err := file.Diverge(a.Run.Sync.Own, a.Run.Sync.Foreign)
	if err != nil {
		return "", "", err
	}
	own, other, err := file.Branches(divergence)
	var page strings.Builder
	write := func(heading string, branch []transcript.Message) {
		fmt.Fprintf(&page, "\n## %s\n", heading)
		for _, m := range branch {
			fmt.Fprintf(&page, "\n### %s, %s\n\n%s\n", m.From, core.Stamp(m.Time), core.Clean(m.Text))
		}
	}
	fmt.Fprintf(&page, "# Conversation %s went on in two places\n", a.Pin.ID)
	write("In the other window", other)
	write("In the agent's own body", own)
	return fmt.Sprintf("%s-%d.md", a.Pin.ID, divergence.Start), page.String(), err
}
