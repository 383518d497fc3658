// Package proc inspects, waits for and signals processes that need not be our children.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"sync"
	"syscall"
	"time"

	"waterbear/core"
)

// Info is a live process.
type Info struct {
	core.Process
	Parent, Group int
	// Halted is set while a signal has it stopped.
	Halted bool
	// Terminal is false once its controlling terminal has hung up. Giving it up while exiting does not count.
	Terminal bool
	RSS      int64
}

// ErrGone means that the process has ended.
var ErrGone = errors.New("the process has ended")

// Boot identifies this boot of the machine.
var Boot = sync.OnceValue(bootID)

// Check describes a process if it is still the same one.
func Check(p core.Process) (Info, error) {
	if p.PID <= 0 {
		return Info{}, ErrGone
	}
	info, err := Stat(p.PID)
	if err == nil && info.Process != p {
		return Info{}, ErrGone
	}
	return info, err
}

// Alive reports whether a process may still be running. A failure to look is not a death.
func Alive(p core.Process) bool {
	_, err := Check(p)
	return !errors.Is(err, ErrGone)
}

// Signal signals a process unless its pid has passed to another.
func Signal(p core.Process, sig syscall.Signal) error {
	if _, err := Check(p); err != nil {
		return err
	}
	return syscall.Kill(p.PID, sig)
}

const descriptors = "/dev/fd"

func countDescriptors() int {
	dir, err := os.Open(descriptors)
	if err != nil {
		return 0
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // a short list is still a count
	return len(names)
}

// Ancestry lists a process and its ancestors. An ancestor that exits during the walk gives its
// children another parent, so the walk is then made again.
func Ancestry(pid int) (a core.Ancestry) {
	for range 3 {
		a = ancestry(pid)
		if a.Complete || len(a.Processes) == 0 {
			break
		}
	}
	return a
}

func ancestry(pid int) (a core.Ancestry) {
	const deepest = 256
	for pid > 0 && len(a.Processes) < deepest {
		info, err := Stat(pid)
		if err != nil {
			// A /proc that is mounted with hidepid does not show other users' processes.
			a.Complete = len(a.Processes) > 0 && errors.Is(syscall.Kill(pid, 0), syscall.EPERM)
			break
		}
		a.Processes = append(a.Processes, info.Process)
		if info.Parent <= 1 {
			a.Complete = true
			break
		}
		pid = info.Parent
	}
	return a
}

// Lock takes a lock that lasts until the file is closed or the process ends.
// It is a POSIX lock, because those can name their holder.
func Lock(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		_ = f.Close()
		return nil, ErrLocked
	}
	return f, nil
}

// AwaitLock is Lock, once the lock is free.
func AwaitLock(ctx context.Context, path string) (*os.File, error) {
	for {
		if f, err := Lock(path); !errors.Is(err, ErrLocked) || ctx.Err() != nil {
			return f, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// ErrLocked means that another process has the lock.
var ErrLocked = errors.New("another process holds the lock")

// Holder returns the process that has a lock, if any. The holder itself must not ask:
// closing any descriptor of the file releases the lock.
func Holder(path string) (core.Process, bool) {
	f, err := os.Open(path)
	if err != nil {
		return core.Process{}, false
	}
	defer f.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	if syscall.FcntlFlock(f.Fd(), syscall.F_GETLK, &lock) != nil || lock.Type == syscall.F_UNLCK {
		return core.Process{}, false
	}
	info, err := Stat(int(lock.Pid))
	return info.Process, err == nil
}

// Machine names this machine. Only Linux has an id that can be read without privileges.
var Machine = sync.OnceValue(func() core.MachineName {
	id, _ := os.ReadFile("/etc/machine-id")
	host, _ := os.Hostname()
	if len(bytes.TrimSpace(id)) == 0 {
		return core.MachineName{Host: host}
	}
	return core.MachineName{ID: fmt.Sprintf("%08x", crc32.ChecksumIEEE(id)), Host: host} // the id itself is confidential
})
