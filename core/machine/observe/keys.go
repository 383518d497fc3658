package observe

import (
	"time"

	"waterbear/core"
)

// Typing is what a watch on a body's terminal has seen.
type Typing struct {
	Watched bool
	// Last is when the body last read a key.
	Last time.Time
}

// Claude Code usually shows a key's effect within glanceTime, and always within settleTime.
const (
	glanceTime = 40 * time.Millisecond
	settleTime = 250 * time.Millisecond
)

// typedInto reports whether the screen should be read for the effect of a key.
func (ob *Observer) typedInto(now time.Time) bool {
	last := ob.Keys.Last
	age := now.Sub(last).Abs()
	glance := age >= glanceTime && !last.Equal(ob.glanced)
	settle := age >= settleTime && !last.Equal(ob.settled)
	return glance || settle
}

func (ob *Observer) keys(screenRead bool, now time.Time) core.Keys {
	last := ob.Keys.Last
	if age := now.Sub(last).Abs(); screenRead && age >= settleTime {
		ob.glanced = last
		ob.settled = last
	} else if screenRead && age >= glanceTime {
		ob.glanced = last
	}
	switch {
	case !last.IsZero() && !last.Equal(ob.settled):
		return core.KeysRecent
	case ob.Keys.Watched:
		return core.KeysQuiet
	}
	return core.KeysUnwatched
}
