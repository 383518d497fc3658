package host

import (
	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/machine/home"
	"waterbear/core/machine/mail"
)

// Mailbox opens the agent's queue of rings.
func (h *Host) Mailbox() (*mail.Box, error) { return mail.Open(h.m.Store.Files(h.id, mail.File)) }

func (h *Host) copyPath(pin core.Pin) string { return backup.CopyPath(h.m.Store, h.id, pin.ID) }

// Compare says how the transcript stands beside our copy.
func (h *Host) Compare(a core.Agent) core.Comparison {
	return backup.Compare(h.observer.Transcript(), h.copyPath(a.Pin))
}

// SetCopyAside begins a new copy, of a transcript that a person has cut short.
func (h *Host) SetCopyAside(a core.Agent) (aside string, err error) {
	aside, err = h.copies.SetAside(h.copyPath(a.Pin), h.m.Now())
	h.observer.Restored(err)
	if err == nil {
		_ = h.copies.Update(h.observer.Transcript(), h.copyPath(a.Pin)) // the transcript's next change tries again
	}
	return aside, err
}

// Restore merges the transcript with our copy.
func (h *Host) Restore(a core.Agent) (replaced string, err error) {
	replaced, err = h.copies.Restore(h.observer.Transcript(), h.copyPath(a.Pin), h.m.Now())
	h.observer.Restored(err)
	return replaced, err
}

// divergence identifies two branches as they stand.
type divergence struct{ own, foreign, stamp string }

func (h *Host) divergence(a core.Agent) divergence {
	if a.Run.Sync.Foreign == "" {
		return divergence{}
	}
	return divergence{a.Run.Sync.Own, a.Run.Sync.Foreign, home.Stamp(h.observer.Transcript())}
}

// SaveBranches writes out both sides of a divergence. One that fails is tried again when either grows.
func (h *Host) SaveBranches(a core.Agent) (string, error) {
	h.branched = h.divergence(a)
	name, text, err := h.observer.Branches(a)
	if err != nil {
		return "", err
	}
	file := h.m.Store.Files(h.id, "diverged", name)
	return file, home.Refresh(file, []byte(text))
}

// SaveDraft replaces a file that it has written or, given none, writes a new one.
func (h *Host) SaveDraft(_ core.Agent, file, text string) (string, error) {
	if file == "" {
		file = h.m.Store.Files(h.id, "drafts", h.m.Now().Format("20060102-150405.000")+".txt")
	}
	return file, home.Write(file, []byte(text))
}
