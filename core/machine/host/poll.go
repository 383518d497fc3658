package host

import (
	"maps"
	"time"

	"waterbear/core"
	"waterbear/tmux"
)

// polledScreen is a body's screen, and the launch that it belongs to.
type polledScreen struct {
	token  string
	screen core.Screen
}

const pollEvery = 400 * time.Millisecond

// pollScreens reads the screens of the kinds that have no better source, in one call for each
// tmux server. While there is no such agent it sleeps.
func (m *Machine) pollScreens() {
	for {
		select {
		case <-m.ctx.Done():
			return
		case <-m.pollWanted:
		}
		for m.ctx.Err() == nil && m.pollOnce() {
			time.Sleep(pollEvery)
		}
	}
}

func (m *Machine) pollOnce() (busy bool) {
	polled := m.agents()
	maps.DeleteFunc(polled, func(_ *Host, a core.Agent) bool {
		return !a.Installed() || a.Run.Body.Pane == "" || !m.Kind(a).Traits().Polled
	})
	servers := map[core.Tmux][]string{}
	for _, a := range polled {
		servers[a.Spec.Tmux] = append(servers[a.Spec.Tmux], a.Run.Body.Pane)
	}
	byMark := map[string]tmux.Screen{}
	for server, panes := range servers {
		for _, captured := range m.Tmux(server).Capture(m.ctx, panes...) {
			byMark[captured.Mark] = captured
		}
	}
	for h, a := range polled {
		now := polledScreen{token: a.Run.Body.Token} // a screen that could not be read is unknown
		if captured, read := byMark[a.Mark()]; read {
			now.screen = m.Kind(a).Screen(captured)
		}
		if old := h.polled.Swap(&now); old == nil || *old != now {
			h.poke()
		}
	}
	return len(polled) > 0
}
