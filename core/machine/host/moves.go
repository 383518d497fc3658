package host

import (
	"errors"
	"slices"

	"waterbear/core"
	"waterbear/core/kind"
)

// UserHome is the user's home folder.
func (m *Machine) UserHome() string { return m.Store.User }

// Portable reports whether an agent's conversation can be carried to another machine.
func (m *Machine) Portable(a core.Agent) bool {
	_, ok := m.Kind(a).(kind.Portable)
	return ok
}

// aside is the folder for the files that a move replaces.
func (m *Machine) aside(move string) string { return m.Store.Path("replaced", move) }

// Relocate files an agent's conversation under another folder.
func (m *Machine) Relocate(a core.Agent, dir string) error {
	portable, ok := m.Kind(a).(kind.Portable)
	if !ok {
		return nil
	}
	files, err := portable.Luggage(a)
	if err != nil {
		return err
	}
	a.Spec.Dir = dir
	return portable.Unpack(a, files, m.aside(a.Move.ID))
}

// Unpack puts the verified files of a move where the agent's program looks for them.
func (m *Machine) Unpack(a core.Agent, move string) error {
	staging, err := m.Store.Staging(move)
	portable, ok := m.Kind(a).(kind.Portable)
	if err != nil || !ok || !staging.Verified() {
		return errors.New("the files of this move are not here. On the machine that it left, `waterbear move NAME --take-back` keeps it there")
	}
	if sessions, ok := m.Kind(a).(kind.Sessions); ok && slices.ContainsFunc(sessions.Running(a), func(s core.Session) bool { return s.Conversation == a.Pin.ID }) {
		return errors.New("a Claude Code has an old copy of this conversation open; quit it, and run this again")
	}
	files, err := kind.FilesIn(staging.Files(), "")
	if err != nil {
		return err
	}
	return portable.Unpack(a, files, m.aside(move))
}

// Discard drops the files of a move that has ended.
func (m *Machine) Discard(move string) { m.Store.Discard(move) }
