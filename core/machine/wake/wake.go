// Package wake has a wake-up that is never lost and never piles up.
package wake

// Signal is received from like any channel.
type Signal chan struct{}

// New returns a signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Taken lowers the signal, and reports whether it was raised.
func (s Signal) Taken() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}
