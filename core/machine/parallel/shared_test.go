package parallel

import (
	"log/slog"
	"runtime"
	"strings"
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

func TestAWorkersPanicCanBeContainedByItsCaller(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	var done atomic.Int32
	err := Contain("the chore", func() {
		Wide(8, 4, func(i int) {
			done.Add(1)
			if i%2 == 1 {
				panic("a fault")
			}
		})
	})
	if err == nil || !strings.Contains(err.Error(), "a fault") || done.Load() != 8 {
		t.Errorf("got %v after %d", err, done.Load())
	}
}
