// Package parallel spreads work over the machine's cores.
package parallel

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// Each calls work for every index below n, and returns when all are done.
func Each(n int, work func(i int)) { Wide(n, runtime.GOMAXPROCS(0), work) }

// Wide is Each with this many at once, for work that mostly waits. A panic in any of the work
// becomes the caller's own, which is where it can be contained.
func Wide(n, width int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	var fault atomic.Pointer[error]
	worker := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			if err := Contain("a worker", func() { work(int(i)) }); err != nil {
				fault.Store(&err)
			}
		}
	}
	for range min(n, width) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
	if err := fault.Load(); err != nil {
		panic(*err)
	}
}

// Contain runs work, and turns a panic into a line in the log and an error. A fault in a side job
// must not end the process that keeps every agent alive.
func Contain(what string, work func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error(what+" failed", "fault", fault, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s failed: %v", what, fault)
		}
	}()
	work()
	return nil
}

// Try is Contain for work that can also fail in the ordinary way.
func Try(what string, work func() error) error {
	var failure error
	fault := Contain(what, func() { failure = work() })
	return cmp.Or(fault, failure)
}

// Go is Contain on a goroutine of its own, for work that nobody waits for.
func Go(what string, work func()) {
	go func() { _ = Contain(what, work) }() // the fault is in the log
}

// Keep is Go for work that lasts as long as the process. After a fault, it is begun again.
func Keep(what string, work func()) {
	go func() {
		for Contain(what, work) != nil {
			time.Sleep(5 * time.Second)
		}
	}()
}
