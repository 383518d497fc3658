package observe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
)

// folderTime is how long a look at a folder may take. macOS can hold one up behind a
// privacy dialog, and so can a dead network mount.
const folderTime = 3 * time.Second

// CheckFolder says why a body cannot run in a folder.
func CheckFolder(dir string) error {
	result := make(chan error, 1)
	go func() {
		f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err == nil {
			err = f.Close()
		}
		result <- err
	}()
	select {
	case err := <-result:
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the folder %s does not exist", dir)
		} else if err != nil {
			return fmt.Errorf("the folder %s cannot be opened: %w", dir, errors.Unwrap(err))
		}
		return nil
	case <-time.After(folderTime):
		return fmt.Errorf("the folder %s does not answer; a privacy dialog or a network mount may be holding it", dir)
	}
}

// Protected reports whether this system guards a folder with a privacy dialog.
func (w *World) Protected(dir string) bool { return core.Protected(runtime.GOOS, w.Store.User, dir) }

// RealFolder is a folder's path as a program that runs in it sees it: without links, and in the disk's own case.
func RealFolder(path string) (string, error) {
	if err := CheckFolder(path); err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return home.OwnCase(os.DirFS("/"), resolved), nil
}

func (ob *Observer) lacks(a core.Agent, k kind.Kind, kindErr error, now time.Time) core.Missing {
	m := missing(a, k, kindErr)
	m.Since = now
	if m.Need == ob.missing.Need {
		m.Since = ob.missing.Since
	}
	ob.missing = m
	return m
}

func missing(a core.Agent, k kind.Kind, kindErr error) core.Missing {
	if err := CheckFolder(a.Spec.Dir); err != nil {
		return core.Missing{Need: core.NeedFolder, Detail: err.Error()}
	}
	if kindErr != nil {
		return core.Missing{Need: core.NeedSettings, Detail: kindErr.Error()}
	}
	if _, err := exec.LookPath(a.Spec.Program); err != nil {
		return core.Missing{Need: core.NeedProgram}
	}
	if sessions, ok := k.(kind.Sessions); ok {
		if err := sessions.CheckSettings(a.Spec); err != nil {
			return core.Missing{Need: core.NeedSettings, Detail: err.Error()}
		}
	}
	return core.Missing{}
}
