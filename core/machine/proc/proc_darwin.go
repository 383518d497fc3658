package proc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"waterbear/core"
)

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// Stat describes a process. A zombie has ended.
func Stat(pid int) (Info, error) {
	const stopped, zombie, noDevice, taskInfo = 4, 5, -1, 4
	found, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return Info{}, err
	}
	if len(found) == 0 || found[0].Proc.P_stat == zombie {
		return Info{}, ErrGone
	}
	k := found[0]
	const exiting = 0x2000 // P_WEXIT
	info := Info{
		PID: pid, Start: strconv.FormatInt(k.Proc.P_starttime.Nano(), 10), Boot: Boot(),
		Parent: int(k.Eproc.Ppid), Group: int(k.Eproc.Pgid), Halted: k.Proc.P_stat == stopped,
		Terminal: k.Eproc.Tdev != noDevice || k.Proc.P_flag&exiting != 0,
	}
	if task := make([]byte, 96); pidInfo(pid, taskInfo, task) == nil {
		info.RSS = int64(binary.NativeEndian.Uint64(task[8:]))
	}
	return info, nil
}

// pidInfo is libproc's proc_pidinfo, which x/sys does not wrap.
func pidInfo(pid, flavor int, into []byte) error {
	const procInfo, callPIDInfo = 336, 2
	_, _, errno := unix.Syscall6(procInfo, callPIDInfo, uintptr(pid), uintptr(flavor), 0, uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)))
	if errno != 0 {
		return errno
	}
	return nil
}

// Wrote reports whether a registry file with these start fields belongs to the process.
// A process that reuses the pid is born after the file's writer registered.
func Wrote(p core.Process, _ string, registered time.Time) bool {
	start, err := strconv.ParseInt(p.Start, 10, 64)
	return err == nil && time.Unix(0, start).Before(registered.Add(time.Second))
}

// Wait blocks until the process ends or ctx does.
func Wait(ctx context.Context, p core.Process) error {
	kq, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer unix.Close(kq)
	_, err = unix.Kevent(kq, []unix.Kevent_t{
		{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD},
		{Ident: uint64(p.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT},
	}, nil, nil)
	if errors.Is(err, unix.ESRCH) || !Alive(p) {
		return Outlast(ctx, p)
	} else if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		_, _ = unix.Kevent(kq, []unix.Kevent_t{{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}}, nil, nil)
	})()
	for {
		_, err := unix.Kevent(kq, nil, make([]unix.Kevent_t, 1), nil)
		if err == nil {
			return Outlast(ctx, p)
		} else if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Command returns the arguments and environment that a process was started with.
func Command(pid int) (args, env []string, err error) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil, errors.Join(err, ErrGone)
	}
	// The argument count, the executable's path, padding, then both lists.
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	words := strings.Split(string(bytes.TrimLeft(rest, "\x00")), "\x00")
	count := min(int(binary.NativeEndian.Uint32(data)), len(words))
	for _, word := range words[count:] {
		if word == "" {
			break
		}
		env = append(env, word)
	}
	return words[:count], env, nil
}

// Environ returns the environment that a process was started with.
func Environ(pid int) ([]string, error) {
	_, env, err := Command(pid)
	return env, err
}

// OpenCount is how many descriptors this process has.
func OpenCount() int { return countDescriptors() }

// Cwd returns a process's folder.
func Cwd(pid int) (string, error) {
	const vnodePathInfo, size, pathAt = 9, 2352, 152
	info := make([]byte, size)
	err := pidInfo(pid, vnodePathInfo, info)
	return unix.ByteSliceToString(info[pathAt:]), err
}

// OpenFiles lists the files that a process has open.
func OpenFiles(ctx context.Context, pid int) []string { return Lsof(ctx, "/usr/sbin/lsof", pid) }

// Release is the version of macOS.
func Release() string {
	release, _ := unix.Sysctl("kern.osproductversion")
	return release
}

// All lists the pids of the processes that may be this user's.
func All() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", unix.Getuid())
	for _, k := range all {
		pids = append(pids, int(k.Proc.P_pid))
	}
	return pids
}

// Children lists a process's children.
func Children(pid int) (children []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", unix.Getuid())
	for _, k := range all {
		if int(k.Eproc.Ppid) == pid {
			children = append(children, int(k.Proc.P_pid))
		}
	}
	return children
}

// Peer returns the process and user at the other end of a Unix socket.
func Peer(fd int) (pid, uid int, err error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid, int(cred.Uid), err
}

// TerminalOf is the path of a process's controlling terminal, or "".
func TerminalOf(pid int) string {
	found, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	path := fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(found.Eproc.Tdev)))
	var device unix.Stat_t
	if unix.Stat(path, &device) != nil || device.Rdev != found.Eproc.Tdev {
		return ""
	}
	return path
}

// Started is when a process began.
func Started(p core.Process) time.Time {
	start, _ := strconv.ParseInt(p.Start, 10, 64)
	return time.Unix(0, start)
}

// Space names the set of processes that this one can see.
func Space() string { return Boot() }
