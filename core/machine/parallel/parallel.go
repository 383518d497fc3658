// Package parallel spreads work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below n, and returns when all are done.
func Each(n int, work func(i int)) { Wide(n, runtime.GOMAXPROCS(0), work) }

// Wide is Each with this many at once, for work that mostly waits.
func Wide(n, width int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	worker := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	for range min(n, width) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}
