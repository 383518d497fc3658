package core

import "time"

// Fact is something that may not be known. Its zero value is unknown, so a fact that nobody
// has gathered takes the safe branch.
type Fact[T any] struct {
	// Value is whole only if Known is set. Otherwise it is as much as could be seen.
	Value T    `json:"value,omitzero"`
	Known bool `json:"known,omitzero"`
	// At is when the fact was true or, if it is unknown, since when it has been unknown.
	At time.Time `json:"at,omitzero"`
	// Why says what keeps it from being known.
	Why string `json:"why,omitzero"`
}

// KnownAt is a fact that was true at a time.
func KnownAt[T any](value T, at time.Time) Fact[T] {
	return Fact[T]{Value: value, Known: true, At: at}
}

// Doubted is the fact once something has kept a part of it from being seen. It keeps the first reason.
func (f Fact[T]) Doubted(why string) Fact[T] {
	if f.Known || f.Why == "" {
		f.Why = why
	}
	f.Known = false
	return f
}

// After reports whether the fact is known, and newer than other evidence. A time in the future
// means that the clock has been set back since, and so proves nothing.
func (f Fact[T]) After(evidence, now time.Time) bool {
	return f.Known && f.At.After(evidence) && !f.At.After(now.Add(time.Second))
}
