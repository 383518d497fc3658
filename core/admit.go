package core

import "time"

// Starter is an agent that is starting, or waits to.
type Starter struct {
	// Login names the stored login that it shares with others. One with a key has none.
	Login string
	// Proven is when a body on that login last came up.
	Proven time.Time
}

const (
	// mostStarts keeps a boot from swamping the machine. They go in waves, which share their looks at it.
	mostStarts = 32
	// provenTime is how long a login that has just worked is taken to need no refreshing.
	provenTime = time.Minute
)

// Alone reports whether it must start with no other on its login, which it may have to refresh.
func (s Starter) Alone(now time.Time) bool {
	return s.Login != "" && !within(s.Proven, provenTime, now)
}

// Turn is the longest that its start holds up the next.
func (s Starter) Turn(now time.Time) time.Duration {
	if s.Alone(now) {
		return 3 * time.Second
	}
	return 15 * time.Second
}

// Admit picks, by their places in the queue, those who may start now.
func Admit(starting, queue []Starter, now time.Time) (admitted []int) {
	if len(starting) > mostStarts/2 {
		return nil
	}
	busy := map[string]bool{}
	for _, s := range starting {
		busy[s.Login] = true
	}
	for i, s := range queue {
		if len(starting)+len(admitted) == mostStarts {
			break
		}
		if !busy[s.Login] || !s.Alone(now) {
			admitted = append(admitted, i)
			busy[s.Login] = true
		}
	}
	return admitted
}
