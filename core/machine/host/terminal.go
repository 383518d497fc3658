package host

import (
	"context"
	"errors"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/tmux"
)

// Traits are those of the agent's kind.
func (h *Host) Traits(a core.Agent) core.Traits { return h.m.Kind(a).Traits() }

// Screen reads the body's pane.
func (h *Host) Screen(ctx context.Context, a core.Agent) core.Screen { return h.m.Screen(ctx, a) }

// Report is what the body says of itself now.
func (h *Host) Report(ctx context.Context, a core.Agent, s core.Screen) core.Report {
	return h.m.Kind(a).Report(ctx, a, s)
}

// Keys are those of the body's composer.
func (h *Host) Keys(a core.Agent) core.ComposerKeys { return h.m.Kind(a).Keys(a) }

// Text is what to paste for a message.
func (h *Host) Text(a core.Agent, message string, command bool) string {
	return h.m.Kind(a).Text(message, command)
}

func target(a core.Agent) tmux.Target { return tmux.Target{Pane: a.Run.Body.Pane, Mark: a.Mark()} }

// Paste pastes text into the body.
func (h *Host) Paste(ctx context.Context, a core.Agent, text string) error {
	h.keys.ours()
	return h.m.Tmux(a.Spec.Tmux).Paste(ctx, target(a), text)
}

// Type types bytes into the body.
func (h *Host) Type(ctx context.Context, a core.Agent, keys string) error {
	h.keys.ours()
	return h.m.Tmux(a.Spec.Tmux).Type(ctx, target(a), keys)
}

// Press presses a key as tmux names it.
func (h *Host) Press(ctx context.Context, a core.Agent, key string) error {
	client := h.m.Tmux(a.Spec.Tmux)
	if pane, err := client.Pane(ctx, a.Run.Body.Pane); err != nil || pane.Synchronized {
		return errors.Join(err, errors.New("keys would reach other panes too, since synchronize-panes is on"))
	}
	return client.Press(ctx, a.Run.Body.Pane, key)
}

// Dialog reads the question on the body's screen.
func (h *Host) Dialog(ctx context.Context, a core.Agent, salt string) (core.Dialog, bool) {
	menus, ok := h.m.Kind(a).(kind.Menus)
	if captured, read := h.m.CapturePane(ctx, a); ok && read {
		return menus.Dialog(captured.Text, salt)
	}
	return core.Dialog{}, false
}

// Interrupts reports whether a key can end a turn, as any may where we do not know.
func (h *Host) Interrupts(a core.Agent, key string) bool {
	menus, ok := h.m.Kind(a).(kind.Menus)
	return !ok || menus.Interrupts(key)
}

// CheckKey refuses a key that could change permissions.
func (h *Host) CheckKey(a core.Agent, key, screen string) error {
	if menus, ok := h.m.Kind(a).(kind.Menus); ok {
		return menus.CheckKey(key, screen)
	}
	return errors.New("its menus cannot be driven")
}

// Post hands a message to the body's inbox.
func (h *Host) Post(ctx context.Context, a core.Agent, address, text string, serial int) error {
	if inbox, ok := h.m.Kind(a).(kind.Inbox); ok {
		return inbox.Post(ctx, address, text, serial)
	}
	return errors.New("it has no inbox")
}

// Listening reports whether the body has read its inbox.
func (h *Host) Listening(ctx context.Context, a core.Agent, address string) bool {
	inbox, ok := h.m.Kind(a).(kind.Inbox)
	return ok && inbox.Listening(ctx, address)
}

// Inbound is the user's setting for messages from other sessions.
func (h *Host) Inbound(a core.Agent) core.Inbound { return h.m.Inbound(a) }
