package host

import (
	"context"

	"waterbear/core"
	"waterbear/core/kind/screen"
	"waterbear/tmux"
)

// FollowScreen passes on the body's screen whenever it changes.
func (m *Machine) FollowScreen(ctx context.Context, a core.Agent, show func(core.Frame)) error {
	var last tmux.Picture
	return m.Tmux(a.Spec.Tmux).Follow(ctx, a.Run.Body.Pane, func(p tmux.Picture) {
		if p == last {
			return
		}
		last = p
		frame := core.Frame{Text: screen.Parse(p.Text).Styled()}
		if p.CursorShown {
			frame.Cursor = &core.Cell{X: p.CursorX, Y: p.CursorY}
		}
		show(frame)
	})
}

// Relay passes a person's own keys or paste to the body, which sees them as if they were attached.
func (m *Machine) Relay(ctx context.Context, a core.Agent, input string, paste bool) error {
	m.mu.Lock()
	h := m.hosts[a.ID]
	m.mu.Unlock()
	if h != nil && h.Traits(a).Modes && h.keys.pressed(m.Now()) { // macOS would not tell of it
		h.poke()
	}
	if paste {
		return m.Tmux(a.Spec.Tmux).Paste(ctx, target(a), core.Clean(input))
	}
	return m.Tmux(a.Spec.Tmux).Type(ctx, target(a), input)
}
