//go:build chaos

package daemon

import (
	"os"
	"time"

	"waterbear/core/machine/home"
)

// clock is shifted by the duration in a file, so that tests can jump it.
func clock(h home.Home) func() time.Time {
	return func() time.Time {
		text, _ := os.ReadFile(h.Path("clock"))
		shift, _ := time.ParseDuration(string(text))
		return time.Now().Round(0).Add(shift)
	}
}

func tickEvery() time.Duration { return 500 * time.Millisecond }
