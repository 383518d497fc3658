// Waterbear keeps coding agents alive, in tmux, in the same conversation.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/host"
)

// version is set by a release build.
var version string

// A launcher must exec from its first thread. From any other, its pid seems to die for a moment.
func init() {
	if len(os.Args) > 1 && os.Args[1] == host.LaunchCommand {
		runtime.LockOSThread()
	}
}

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

func run(ctx context.Context, args []string, stdout, stderr *os.File) int {
	// Hooks and launchers are on an agent's hot path, and skip the command tree.
	handled, err := runHidden(ctx, args)
	if !handled {
		root := newRoot(&cli{out: stdout})
		root.SetOut(stdout)
		root.SetArgs(args)
		err = root.ExecuteContext(ctx)
	}
	if err != nil && !errors.Is(err, errReported) {
		_, _ = fmt.Fprintln(stderr, "waterbear:", core.Clean(err.Error()))
	}
	return exitStatus(err)
}

// errReported is a failure that the command has already described.
var errReported = errors.New("a problem was found")

// usageError is wrong usage, on which nothing was changed.
type usageError struct{ error }

// statusError carries one of selfcmd's own exit statuses.
type statusError struct {
	error
	status int
}

func exitStatus(err error) int {
	if own, ok := errors.AsType[statusError](err); ok {
		return own.status
	}
	failed, fromGuard := errors.AsType[*api.Error](err)
	_, misused := errors.AsType[usageError](err)
	badRequest := fromGuard && failed.Code == api.BadRequest
	switch {
	case err == nil:
		return 0
	case misused || badRequest || errors.Is(err, core.ErrOwnAgent):
		return 2
	}
	return 1
}

// release is the version of this build. One that is no release says so, and never counts as higher.
func release() string {
	if version != "" {
		return version
	}
	var name strings.Builder
	name.WriteString("dev")
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				name.WriteString("-" + s.Value[:min(len(s.Value), 7)])
			} else if s.Key == "vcs.modified" && s.Value == "true" {
				name.WriteString("-modified")
			}
		}
	}
	return name.String()
}
