package store

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"waterbear/core"
)

// When a record cannot be saved, its pin and mode must still outlive the guard. They are noted
// as the target of a symbolic link, which below 60 bytes takes no block of a full disk.

func (s Store) unsavedPath(id string) string { return s.Files(id, "unsaved") }

const tokenStart = 8

// NoteUnsaved notes the little of a record that must not be lost.
func (s Store) NoteUnsaved(a core.Agent) {
	note := fmt.Sprintf("%d %t %.*s- %s", slices.Index(core.Modes, a.SafeMode()), a.Pin.Spoken, tokenStart, a.Run.Body.Token, a.Pin.ID)
	path := s.unsavedPath(a.ID)
	_ = os.Remove(path + ".new")
	if os.Symlink(note, path+".new") == nil {
		_ = os.Rename(path+".new", path) // nothing is left to try
	}
}

func (s Store) applyUnsaved(a *core.Agent) {
	note, _ := os.Readlink(s.unsavedPath(a.ID))
	var mode int
	var spoken bool
	var token string
	if _, err := fmt.Sscanf(note, "%d %t %s", &mode, &spoken, &token); err != nil {
		return
	}
	_, pin, _ := strings.Cut(note, token+" ")
	a.MovePin(pin, core.PinSwitched, time.Now())
	a.Pin.Spoken = a.Pin.Spoken || spoken
	if mode >= 0 && mode < len(core.Modes) {
		a.Permission.Mode = core.Modes[mode]
	}
	// What an earlier body left behind is older than the note.
	if token != fmt.Sprintf("%.*s-", tokenStart, a.Run.Body.Token) {
		a.Run.Body = core.Body{}
	}
}
