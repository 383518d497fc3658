package guard

import (
	"log/slog"

	"waterbear/core"
	"waterbear/core/machine/notify"
)

func (g *Guard) alert(e core.Event) {
	e.Time = core.At(g.Now())
	e.Type = core.EventAlert
	e.Text = core.Text(core.Line(string(e.Text)))
	slog.Info("alert", "agent", e.Agent, "state", e.State, "text", e.Text)
	g.board.emit(e)
	notify.Send(g.ctx, g.Config().Notify, e, func(err error) {
		g.board.setProblem("notify", describe("The last notification was not sent, since its command failed: ", err))
	})
}

// problem shows a fault of the whole machine until it is cleared with "", and tells a person once.
func (g *Guard) problem(key, text string) {
	if g.board.setProblem(key, text) && text != "" {
		g.alert(core.Event{Text: core.Text(text)})
	}
}

// alert tells a person, once, of a state that needs them. The key is stored, so a new guard does not repeat it.
func (k *keeper) alert(v core.AgentView) {
	a := &k.agent
	g := k.g
	key := core.AlertKey(v.State, k.seen)
	// A restart, or a moment of calm inside a crash loop, does not end the condition.
	lull := key == "" && (v.State == core.Starting || v.State == core.Unknown || a.Run.Looping) ||
		v.State == core.Working && a.Run.Alerted == string(core.NeedsLogin)
	if key == a.Run.Alerted || lull || !a.Installed() {
		return
	}
	g.mu.Lock()
	told := false
	for _, other := range g.keepers {
		told = told || v.State == core.NeedsLogin && other.shared.Installed() && other.shared.Run.Alerted == key
	}
	a.Run.Alerted = key
	k.shared.Run.Alerted = key
	g.mu.Unlock()
	if key != "" && !told {
		g.alert(core.Event{Agent: core.Text(a.Name), State: v.State, Text: v.Detail})
	}
}
