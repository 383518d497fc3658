package local

import (
	"context"
	"errors"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/store"
)

// LeaveHook stores a hook for the guard or, on a full disk, hands it over. A change of conversation is
// stored even then, since the guard replays what is on the disk after a power cut.
func LeaveHook(ctx context.Context, s store.Store, token string, h core.Hook) error {
	failed := s.PutHook(token, h)
	if failed == nil {
		return nil
	}
	noted := h.Switches() && s.NoteSwitch(token, h) == nil
	if noted && h.State == "" {
		return nil
	}
	if _, err := api.Hook.Within(time.Second).Call(ctx, api.Socket(s.Socket()), api.Hooked{Token: token, Hook: h}); err != nil {
		s.NoteLostHook(token)
		return failed
	}
	return nil
}

// report leaves a program's own word about itself, as a hook does.
func (m *Machine) report(ctx context.Context, h core.Hook) (api.None, error) {
	token := m.Env.Get(core.LaunchVariable)
	if token == "" {
		return api.None{}, errors.New("report works only from inside a program that waterbear keeps alive")
	}
	if id := h.Conversation; len(id) > 200 || core.Line(id) != id || strings.HasPrefix(id, "-") {
		return api.None{}, errors.New("an id must be one short line, and cannot start with -")
	}
	return api.None{}, LeaveHook(ctx, m.Store, token, core.Hook{Event: core.HookReport, At: time.Now(), Conversation: h.Conversation, State: h.State, Text: h.Text})
}
