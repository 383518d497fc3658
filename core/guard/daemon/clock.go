//go:build !chaos

package daemon

import (
	"time"

	"waterbear/core/machine/home"
)

// clock is the wall clock. Go's monotonic one stops while the machine sleeps.
func clock(home.Home) func() time.Time { return func() time.Time { return time.Now().Round(0) } }

func tickEvery() time.Duration { return tick }
