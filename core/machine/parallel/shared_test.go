package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestASharedLookIsNeverOlderThanTheQuestion(t *testing.T) {
	var shared Shared[int64]
	var batch Batch[int64, int64]
	var clock atomic.Int64
	Wide(2000, 50, func(int) {
		asked := clock.Add(1)
		if seen := shared.Get(clock.Load); seen < asked {
			t.Errorf("asked at %d, and was told of %d", asked, seen)
		}
		double := batch.Do(asked, func(numbers []int64) (doubles []int64) {
			runtime.Gosched()
			for _, n := range numbers {
				doubles = append(doubles, 2*n)
			}
			return doubles
		})
		if double != 2*asked {
			t.Errorf("asked about %d, and was told %d", asked, double)
		}
	})
}
