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

// NoteUnsaved notes the little of a record that must not be lost.
func (s Store) NoteUnsaved(a core.Agent) {
	e := core.EssentialsOf(a)
	sign := "-"
	if e.Cautious {
		sign = "?"
	}
	note := fmt.Sprintf("%d %t %s%s %s", slices.Index(core.Modes, e.Mode), e.Spoken, e.Launch, sign, e.Pin)
	path := s.unsavedPath(a.ID)
	_ = os.Remove(path + ".new")
	if os.Symlink(note, path+".new") == nil {
		_ = os.Rename(path+".new", path) // nothing is left to try
	}
}

func (s Store) applyUnsaved(a *core.Agent) {
	note, _ := os.Readlink(s.unsavedPath(a.ID))
	var e core.Essentials
	var mode int
	if _, err := fmt.Sscanf(note, "%d %t %s", &mode, &e.Spoken, &e.Launch); err != nil {
		return
	}
	_, e.Pin, _ = strings.Cut(note, e.Launch+" ")
	e.Launch, e.Cautious = strings.CutSuffix(e.Launch, "?")
	e.Launch = strings.TrimSuffix(e.Launch, "-")
	if mode >= 0 && mode < len(core.Modes) {
		e.Mode = core.Modes[mode]
	}
	a.Recall(e, time.Now())
}
