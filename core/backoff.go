package core

import "time"

const (
	loopDeaths = 4
	loopWindow = 2 * time.Minute
	maxBackoff = 5 * time.Minute
	// maxStreak is enough deaths to reach maxBackoff, so older ones need not be kept.
	maxStreak = 12
	// steady is how long a body in a crash loop must be ready before its own state is shown.
	steady = 10 * time.Second
)

// Backoff is how long to wait before the next launch, given the current streak of deaths.
// The first is free, so a single crash is invisible from the phone.
func Backoff(deaths []time.Time, now time.Time) time.Duration {
	if len(deaths) < 2 {
		return 0
	}
	return remaining(deaths[len(deaths)-1], min(time.Second<<min(len(deaths)-2, maxStreak), maxBackoff), now)
}

// IsCrashLoop reports whether the last four deaths fell within two minutes.
func IsCrashLoop(deaths []time.Time) bool {
	n := len(deaths)
	return n >= loopDeaths && deaths[n-1].Sub(deaths[n-loopDeaths]) <= loopWindow
}

// remaining is what is left of a wait that began at start. A start in the future means
// that the clock was set back, and the wait is then over, not hours long.
func remaining(start time.Time, wait time.Duration, now time.Time) time.Duration {
	if start.After(now.Add(time.Second)) {
		return 0
	}
	return max(start.Add(wait).Sub(now), 0)
}

// within reports whether now is less than d after start.
func within(start time.Time, d time.Duration, now time.Time) bool {
	return remaining(start, d, now) > 0
}
