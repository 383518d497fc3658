package checkout

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"

	"waterbear/core"
)

// ErrNoGit means that there is no git to run.
var ErrNoGit = errors.New("git is not installed")

// Installed returns ErrNoGit also for the stub of a Mac without developer tools, which opens a dialog at every call.
func Installed(ctx context.Context) error {
	if found.Load() {
		return nil
	}
	err := installed(ctx, runtime.GOOS, "/usr/bin/xcode-select")
	found.Store(err == nil)
	return cmp.Or(ctx.Err(), err)
}

// found spares asking again, once there has been a git.
var found atomic.Bool

func installed(ctx context.Context, system, xcodeSelect string) error {
	path, err := exec.LookPath("git")
	if err == nil && core.MayBeGitStub(system, path) {
		var folder []byte
		folder, _ = exec.CommandContext(ctx, xcodeSelect, "-p").Output() // it prints nothing if there are none
		_, err = os.Stat(strings.TrimSpace(string(folder)))
	}
	if err != nil {
		return ErrNoGit
	}
	return nil
}
