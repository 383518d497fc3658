package local

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
	"waterbear/core/machine/observe"
)

// Shell implements api.Transport.
func (m *Machine) Shell(folder string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(m.Env.Get("SHELL"), "/bin/sh")) //nolint:noctx // it lasts until the person leaves it
	cmd.Dir = folder
	return cmd
}

// Edit returns the command that opens a text in the person's editor, and what reads it back.
func (m *Machine) Edit(text string) (editor *exec.Cmd, result func() (string, error), err error) {
	folder, err := os.MkdirTemp("", "waterbear-")
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(folder, "message.md")
	result = func() (string, error) {
		defer os.RemoveAll(folder)
		edited, err := home.ReadText(file)
		return string(edited), err
	}
	command := cmp.Or(m.Env.Get("VISUAL"), m.Env.Get("EDITOR"), "vi")
	editor = exec.Command("/bin/sh", "-c", command+` "$1"`, "sh", file) //nolint:noctx // it lasts until the person leaves it
	return editor, result, os.WriteFile(file, []byte(text), 0o600)
}

// Locate finds an agent's pane for a person who is about to look at it.
func (m *Machine) Locate(ctx context.Context, n api.Name) (api.Pane, error) {
	a, err := m.Installed(n.Name)
	if err != nil {
		return api.Pane{}, err
	}
	switch panes, err := m.world().Tmux(a.Spec.Tmux).Marked(ctx, core.Reservation(a.ID)); {
	case len(panes) > 0:
		_, _ = api.Seen.Within(time.Second).Call(ctx, m.Guard(), n) // without a guard there is nobody to tell
		return api.Pane{Tmux: a.Spec.Tmux, ID: panes[0].ID}, nil
	case err != nil:
		return api.Pane{}, err
	case a.Want == core.WantStopped:
		return api.Pane{}, fmt.Errorf("%s is stopped. Start it with: waterbear start %[1]s", a.Name)
	}
	return api.Pane{}, fmt.Errorf("%s has no pane just now. See why with: waterbear show %[1]s", a.Name)
}

// Folders completes the start of a folder's path, keeping the way that it was typed.
func (m *Machine) Folders(typed string) (folders []string) {
	dir, start := filepath.Split(typed)
	cwd, _ := os.Getwd()
	resolved := cmp.Or(m.Expand(dir, cwd), cwd)
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") && start == ""
		if !strings.HasPrefix(name, start) || hidden || core.Line(name) != name {
			continue
		}
		linksToFolder := entry.Type()&fs.ModeSymlink != 0 && observe.CheckFolder(filepath.Join(resolved, name)) == nil
		if entry.IsDir() || linksToFolder {
			folders = append(folders, dir+name+"/")
		}
	}
	return folders
}
