package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"waterbear/core"
)

func file(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
}

// Stat describes a process. A zombie has ended.
func Stat(pid int) (Info, error) {
	data, err := os.ReadFile(file(pid, "stat"))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESRCH) {
		return Info{}, ErrGone
	} else if err != nil {
		return Info{}, err
	}
	// The name in brackets may itself hold spaces and brackets. f[0] is field 3 of proc(5).
	f := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(f) < 22 {
		return Info{}, fmt.Errorf("%s is too short", file(pid, "stat"))
	}
	// The first thread is a zombie too while another one calls exec.
	threads, _ := strconv.Atoi(f[17])
	zombie := f[0] == "Z" || f[0] == "X"
	if zombie && threads <= 1 {
		return Info{}, ErrGone
	}
	parent, _ := strconv.Atoi(f[1])
	group, _ := strconv.Atoi(f[2])
	pages, _ := strconv.ParseInt(f[21], 10, 64)
	const exiting = 0x4 // PF_EXITING
	flags, _ := strconv.ParseUint(f[6], 10, 64)
	return Info{
		PID: pid, Start: strings.Clone(f[19]), Boot: Boot(),
		Parent: parent, Group: group, Halted: f[0] == "T", Terminal: f[4] != "0" || flags&exiting != 0, RSS: pages * int64(os.Getpagesize()),
	}, nil
}

// All lists the pids of the processes that may be this user's.
func All() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Wrote reports whether a registry file with these start fields belongs to the process.
func Wrote(p core.Process, procStart string, _ time.Time) bool { return procStart == p.Start }

// Wait blocks until the process ends or ctx does. It takes neither a thread nor any polling.
func Wait(ctx context.Context, p core.Process) error {
	fd, err := unix.PidfdOpen(p.PID, 0)
	if errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return errors.Join(err, unix.Close(fd))
	}
	f := os.NewFile(uintptr(fd), "pidfd")
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Read(func(uintptr) bool { return !Alive(p) })
}

// Command returns the arguments and environment that a process was started with.
func Command(pid int) (args, env []string, err error) {
	args, argsErr := words(pid, "cmdline")
	env, err = Environ(pid)
	return args, env, errors.Join(argsErr, err)
}

// Environ returns the environment that a process was started with.
func Environ(pid int) ([]string, error) { return words(pid, "environ") }

func words(pid int, name string) ([]string, error) {
	data, err := os.ReadFile(file(pid, name))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"), err
}

// OpenCount is how many descriptors this process has. Since Linux 6.2, the size of their folder says.
func OpenCount() int {
	if info, err := os.Stat(descriptors); err == nil && info.Size() > 0 {
		return int(info.Size())
	}
	return countDescriptors()
}

// Cwd returns a process's folder.
func Cwd(pid int) (string, error) { return os.Readlink(file(pid, "cwd")) }

// OpenFiles lists the files that a process has open.
func OpenFiles(_ context.Context, pid int) (paths []string) {
	links, _ := filepath.Glob(file(pid, "fd/*"))
	for _, link := range links {
		if path, err := os.Readlink(link); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// Children lists a process's children.
func Children(pid int) (children []int) {
	lists, _ := filepath.Glob(file(pid, "task/*/children"))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// Peer returns the process and user at the other end of a Unix socket.
func Peer(fd int) (pid, uid int, err error) {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(cred.Pid), int(cred.Uid), nil
}

// TerminalOf is the path of the terminal that a process reads, or "".
func TerminalOf(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid))
	if strings.HasPrefix(path, "/dev/pts/") || strings.HasPrefix(path, "/dev/tty") {
		return path
	}
	return ""
}

// Release is the version of the kernel.
func Release() string {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	return string(bytes.TrimSpace(release))
}

// Started is when a process began, by the wall clock as it is set now.
func Started(p core.Process) time.Time {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports
	ticks, _ := strconv.ParseInt(p.Start, 10, 64)
	var up unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) != nil {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(ticks)*tick - time.Duration(up.Nano()))
}

// Space names the set of processes that this one can see: those of its boot, and of its container.
func Space() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return Boot() + namespace
}
