package proc

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"waterbear/core"
)

// These are parts of the macOS side that any system can run, and so test.

// Outlast looks until a process that is exiting has gone. kqueue tells of an exit, or refuses to
// watch for one, while the process still looks alive.
func Outlast(ctx context.Context, p core.Process) error {
	for wait := time.Millisecond; ctx.Err() == nil && Alive(p); wait = min(wait*2, 100*time.Millisecond) {
		time.Sleep(wait)
	}
	return ctx.Err()
}

// Lsof lists a process's open files. It looks up no name of a host or a port, which can take minutes.
func Lsof(ctx context.Context, program string, pid int) (paths []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-w", "-n", "-P", "-Fn", "-p", strconv.Itoa(pid))
	cmd.WaitDelay = 100 * time.Millisecond
	out, _ := cmd.Output() // what it listed before a failure is still open
	for line := range strings.SplitSeq(string(out), "\n") {
		if path, ok := strings.CutPrefix(line, "n"); ok {
			paths = append(paths, path)
		}
	}
	return paths
}
