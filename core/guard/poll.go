package guard

import (
	"time"

	"waterbear/core"
	"waterbear/core/machine/observe"
)

// polledScreen is a body's screen, and the launch that it belongs to.
type polledScreen struct {
	token  string
	screen core.Screen
}

const pollEvery = 400 * time.Millisecond

// pollScreens reads the screens of the kinds that have no better source, in one call for each
// tmux server. While there is no such agent it sleeps.
func (g *Guard) pollScreens() {
	for {
		select {
		case <-g.ctx.Done():
			return
		case <-g.polls:
		}
		for g.ctx.Err() == nil && g.pollOnce() {
			time.Sleep(pollEvery)
		}
	}
}

func (g *Guard) pollOnce() (busy bool) {
	servers := map[core.Tmux][]string{}
	marks := map[string]core.Agent{}
	for _, a := range g.records().Installed() {
		if program, _ := g.Kind(a); program.Traits().Polled && a.Run.Body.Pane != "" {
			servers[a.Spec.Tmux] = append(servers[a.Spec.Tmux], a.Run.Body.Pane)
			marks[observe.Mark(a)] = a
		}
	}
	read := map[string]core.Screen{}
	for server, panes := range servers {
		screens, _ := g.Tmux(server).Capture(g.ctx, false, panes...)
		for _, captured := range screens {
			if a, ours := marks[captured.Mark]; ours {
				program, _ := g.Kind(a)
				read[captured.Mark] = program.Screen(captured)
			}
		}
	}
	for mark, a := range marks {
		now := polledScreen{a.Run.Body.Token, read[mark]} // a screen that could not be read is unknown
		if k := g.byToken(now.token); k != nil {
			if old := k.polled.Swap(&now); old == nil || *old != now {
				k.poke.raise()
			}
		}
	}
	return len(marks) > 0
}
