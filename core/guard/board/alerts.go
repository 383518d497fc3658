package board

import (
	"log/slog"

	"waterbear/core"
)

// Alert tells a person of something.
func (b *Board) Alert(e core.Event) {
	e.Time = core.At(b.now())
	e.Type = core.EventAlert
	e.Text = core.Text(core.Line(string(e.Text)))
	slog.Info("alert", "agent", e.Agent, "state", e.State, "text", e.Text)
	if e.Host == "" { // a host's events come from that host, so that none goes round
		b.Emit(e)
	}
	b.notify(e)
}

// Problem shows a fault of the whole machine until it is cleared with "", and tells a person once.
func (b *Board) Problem(key, text string) {
	if b.SetProblem(key, text) && text != "" {
		b.Alert(core.Event{Text: core.Text(text)})
	}
}
