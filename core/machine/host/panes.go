package host

import (
	"context"

	"waterbear/core"
	"waterbear/tmux"
)

// ReservePane keeps the caller's pane for the body.
func (h *Host) ReservePane(ctx context.Context, a core.Agent) error {
	return h.m.Tmux(a.Spec.Tmux).Mark(ctx, a.Todo.Handover.Pane, core.Reservation(a.ID))
}

// FreePane gives a reserved pane back to the caller.
func (h *Host) FreePane(ctx context.Context, a core.Agent) error {
	client := h.m.Tmux(a.Todo.Handover.Tmux)
	pane, err := client.Pane(ctx, a.Todo.Handover.Pane)
	if err != nil || pane.Mark != core.Reservation(a.ID) || pane.Dead {
		return err
	}
	return client.Unmark(ctx, pane.ID)
}

// KeepPane makes the body's pane outlive it.
func (h *Host) KeepPane(ctx context.Context, a core.Agent) error {
	return h.m.Tmux(a.Spec.Tmux).Mark(ctx, a.Run.Body.Pane, a.Mark())
}

// ReleasePane lets the body's pane close with it.
func (h *Host) ReleasePane(ctx context.Context, a core.Agent) error {
	return h.m.Tmux(a.Spec.Tmux).Release(ctx, a.Run.Body.Pane)
}

// DefusePane makes a dead pane safe to leave open.
func (h *Host) DefusePane(ctx context.Context, a core.Agent, pane string) error {
	return h.m.Tmux(a.Spec.Tmux).Defuse(ctx, pane)
}

// ClosePane closes the agent's pane, if it has one.
func (h *Host) ClosePane(ctx context.Context, a core.Agent) error {
	return h.m.layoutOf(a.Spec.Tmux).Close(ctx, a.ID, h.lastPane)
}

// RenameSession renames the agent's session, if it was named after the agent.
func (h *Host) RenameSession(ctx context.Context, a core.Agent, name string) error {
	return h.m.layoutOf(a.Spec.Tmux).Rename(ctx, a, name)
}

// paneClosed tells a pane's agent, since on macOS the kernel does not.
func (m *Machine) paneClosed(t core.Tmux, pane tmux.Pane) {
	for h, a := range m.agents() {
		if a.Spec.Tmux == t && a.Run.Body.Pane == pane.ID {
			h.closed.Store(&pane)
			h.poke()
		}
	}
}
