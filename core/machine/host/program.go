package host

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"waterbear/core/machine/home"

	"github.com/google/renameio/v2"
)

// TeammateProgram is the name under which waterbear starts a teammate. It is a link among the lead's files.
const TeammateProgram = "waterbear-teammate"

// program is where waterbear is now. A guard's own file can be found after it has been moved.
func (m *Machine) program() string {
	own, _ := os.Executable()
	for _, path := range []string{m.Self, own, fmt.Sprintf("/proc/%d/exe", os.Getpid())} {
		if home.Exists(path) {
			return path
		}
	}
	return m.Self
}

// watchProgram keeps the link that hooks fall back on, and says when the service no longer leads to waterbear.
func (m *Machine) watchProgram() {
	const upgradeTime = 5 * time.Second
	complain := time.AfterFunc(time.Hour, func() {
		text := ""
		if !home.Exists(m.Self) && m.ctx.Err() == nil {
			text = m.Self + " is gone, so the guard would not come back after a reboot. From its new place, run: waterbear guard start"
		}
		m.Problem("program", text)
	})
	m.Files.Set("program", func(string) {
		_ = link(m.Store.ProgramLink(), m.program()) // hooks then need the program where it was
		complain.Reset(upgradeTime)
	}, m.Self)
}

// link points a link at a target, and needs no room on the disk if it does so already.
func link(path, target string) error {
	if old, _ := os.Readlink(path); old == target {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.Symlink(target, path)
}

// teammateLink returns "" if it cannot be made, and teammates then get only what tmux has.
func (h *Host) teammateLink() string {
	path := h.m.Store.Files(h.id, TeammateProgram)
	if link(path, h.m.Store.ProgramLink()) != nil {
		return ""
	}
	return path
}
