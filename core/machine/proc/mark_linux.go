package proc

import (
	"hash/crc32"

	"golang.org/x/sys/unix"
)

// A process can leave its parents and empty its environment, but it keeps its resource limits.
// Linux has not enforced RLIMIT_LOCKS since 2.4, so a body's value of it is free to be a mark.

func markOf(home string) uint64 { return 1<<40 + uint64(crc32.ChecksumIEEE([]byte(home))) }

// Mark marks this process, and all that it starts, as an agent's of the user with this home folder.
func Mark(home string) { setLocksLimit(func(unix.Rlimit) uint64 { return markOf(home) }) }

// Unmark is for a guard that an agent's command has started, whose tmux server a person may use.
func Unmark() { setLocksLimit(func(limit unix.Rlimit) uint64 { return limit.Max }) }

func setLocksLimit(value func(unix.Rlimit) uint64) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		limit.Cur = value(limit)
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &limit) // under a low hard limit, the other signs of an agent remain
	}
}

// Marked reports whether a process bears the mark.
func Marked(pid int, home string) bool {
	var limit unix.Rlimit
	return unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == markOf(home)
}
