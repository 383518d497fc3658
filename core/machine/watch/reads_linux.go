package watch

import (
	"encoding/binary"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Terminals tells when a process reads from its terminal, which it does for each key.
// fsnotify does not report reads.
type Terminals struct {
	mu     sync.Mutex
	fd     int
	queue  *os.File
	called map[int]*func()
}

// Watch calls back, without blocking, at each read until stop is called. It reports whether it can.
func (t *Terminals) Watch(pid int, call func()) (stop func(), ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queue == nil {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if err != nil {
			return nil, false
		}
		t.fd = fd
		t.queue = os.NewFile(uintptr(fd), "inotify")
		t.called = map[int]*func(){}
		go t.run(t.queue)
	}
	id, err := unix.InotifyAddWatch(t.fd, fmt.Sprintf("/proc/%d/fd/0", pid), unix.IN_ACCESS)
	if err != nil {
		return nil, false
	}
	t.called[id] = &call
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.called[id] == &call {
			delete(t.called, id)
			_, _ = unix.InotifyRmWatch(t.fd, uint32(id)) // it goes by itself with the terminal
		}
	}, true
}

func (t *Terminals) run(queue *os.File) {
	events := make([]byte, 64*unix.SizeofInotifyEvent)
	for {
		n, err := queue.Read(events)
		if err != nil {
			return
		}
		// An event on a file that is watched itself has no name, so all are the same size.
		for at := 0; at < n; at += unix.SizeofInotifyEvent {
			id := int(int32(binary.NativeEndian.Uint32(events[at:])))
			mask := binary.NativeEndian.Uint32(events[at+4:])
			t.mu.Lock()
			call := t.called[id]
			t.mu.Unlock()
			if call != nil && mask&unix.IN_ACCESS != 0 {
				(*call)()
			}
		}
	}
}

// Close ends all watches.
func (t *Terminals) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queue != nil {
		_ = t.queue.Close()
		t.queue = nil
		t.called = nil
	}
}
