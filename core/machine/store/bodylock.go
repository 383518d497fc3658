package store

import (
	"errors"
	"hash/crc32"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"waterbear/core/machine/proc"
)

// Machines that share a home folder, as over NFS, share the state folder, and cannot see each other's
// processes. So each body holds a read lock on one byte of a file there, at a place that stands
// for its machine. The kernel, or the file server, drops the lock when the body ends.

func (s Store) bodyLock() string { return s.Path("bodies.lock") }

// ownByte is this machine's place in the file. It fits the 32-bit offsets of old lock servers.
func ownByte() int64 { return 1 + int64(crc32.ChecksumIEEE([]byte(proc.Space()))>>2) }

// HoldBodyLock takes the lock in a way that lasts through exec.
func (s Store) HoldBodyLock() (release func()) {
	fd, err := unix.Open(s.bodyLock(), unix.O_RDONLY|unix.O_CREAT, 0o600)
	if err != nil {
		return func() {}
	}
	// On a file system without locks, the machine's name in the record is all that is left.
	_ = unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_RDLCK, Start: ownByte(), Len: 1})
	return func() { _ = unix.Close(fd) }
}

// ErrOtherMachine means that the state folder's agents run where this machine cannot see them.
var ErrOtherMachine = errors.New("this state folder is shared with another machine or container, whose agents are still running. " +
	"Reach them with `waterbear host add`, or give this machine a state folder of its own with WATERBEAR_HOME")

// UsedElsewhere reports whether a body on another machine holds the lock.
func (s Store) UsedElsewhere() bool {
	f, err := os.Open(s.bodyLock())
	if err != nil {
		return false
	}
	defer f.Close()
	below := unix.Flock_t{Type: unix.F_WRLCK, Len: ownByte()}
	above := unix.Flock_t{Type: unix.F_WRLCK, Start: ownByte() + 1}
	return slices.ContainsFunc([]unix.Flock_t{below, above}, func(lock unix.Flock_t) bool {
		return unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
	})
}
