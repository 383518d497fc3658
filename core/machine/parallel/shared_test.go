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
		double, _ := batch.Get(asked, func(keys []int64) map[int64]int64 {
			runtime.Gosched()
			answers := map[int64]int64{}
			for _, key := range keys {
				answers[key] = 2 * key
			}
			return answers
		})
		if double != 2*asked {
			t.Errorf("asked about %d, and was told %d", asked, double)
		}
	})
}
