package e2e

import (
	"runtime"
	"syscall"
	"testing"
)

// freeze holds a process's main thread as a debugger does, which no SIGCONT undoes.
func freeze(pid int) error {
	attached := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine, and lets go
		err := syscall.PtraceAttach(pid)
		attached <- err
		var status syscall.WaitStatus
		for err == nil {
			_, err = syscall.Wait4(pid, &status, syscall.WALL, nil)
			if status.Signaled() {
				return
			}
		}
	}()
	return <-attached
}

func TestConvergeReplacesAFrozenBody(t *testing.T) {
	m := withClaude(t)
	before := m.install("max", "PLUM")
	m.until("its inbox to answer", func() bool { return m.record("max").Run.Body.Health.Answers })
	m.say("max", "HOLD")
	m.heard("HOLD")
	if err := freeze(int(before.PID)); err != nil {
		t.Skip("this user may not trace the body: ", err)
	}
	m.fails(1, "does not answer", "doctor")
	m.lacks(m.wb("converge", "max"), "nothing was needed")
	m.reborn(before)
	m.has(m.wb("logs", "max"), "it was frozen")
	m.has(m.heard("middle of the last turn").History, "PLUM")
}
