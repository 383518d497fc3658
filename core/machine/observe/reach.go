package observe

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// reach finds out whether a live body's tmux server is still the one behind its socket. A cleaner
// of /tmp deletes the socket, and the next tmux starts another server in its place.
func (ob *Observer) reach(ctx context.Context, a core.Agent, o *core.Observation) {
	b := a.Run.Body
	o.Socket = home.Stamp(a.Spec.Tmux.Socket)
	justLaunched := b.Health.Socket == "" && !b.WasReady()
	switch {
	case o.Socket == "" || o.Socket == b.Health.Socket || justLaunched || b.Pane == "":
	case ob.strandedAt == o.Socket+b.Token:
		o.Stranded = true
	default:
		pane, err := ob.Tmux(a.Spec.Tmux).Pane(ctx, b.Pane)
		if err != nil {
			o.Socket = ""
		} else if pane.PID != b.Process.PID {
			o.Stranded = true
			ob.strandedAt = o.Socket + b.Token
		}
	}
}

// shortcuts finds the links among an agent's folders of programs, whenever those change and for each body.
func (ob *Observer) shortcuts(a core.Agent) (found []core.Shortcut) {
	folders := a.Spec.ProgramFolders()
	key := home.Tag(a.Run.Body.Token + strings.Join(folders, ":"))
	if key == ob.shortcutsFor || ob.Poke == nil {
		return nil
	}
	ob.shortcutsFor = key
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		if target, err := filepath.EvalSymlinks(folder); err == nil && target != filepath.Clean(folder) {
			found = append(found, core.Shortcut{Folder: folder, Real: target})
		}
	}
	return found
}

// moved looks for a missing program where its folder's link led and, once an upgrade would be over, on the agent's PATH.
func moved(a core.Agent, m core.Missing, now time.Time) string {
	dir, name := filepath.Split(a.Spec.Program)
	folders := []string{a.Run.Real(filepath.Clean(dir))}
	if !m.MayBeUpgrade(now) && a.Spec.Kind != core.KindCommand {
		folders = append(folders, filepath.SplitList(a.Environ(home.Exists).Get("PATH"))...)
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}
