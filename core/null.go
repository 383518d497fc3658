package core

import (
	"encoding/json"
	"time"
)

// Text is a string that is null in JSON when it is empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) { return nullOr(t == "", string(t)) }

// Number is an integer that is null in JSON when it is zero.
type Number int64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return nullOr(n == 0, int64(n)) }

// Time is a time that is null in JSON when it is zero.
type Time struct{ time.Time }

// At wraps t without its monotonic reading and zone, so that equal times compare equal.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.Time.MarshalJSON()
}

func nullOr[T string | int64](absent bool, value T) ([]byte, error) {
	if absent {
		return []byte("null"), nil
	}
	return json.Marshal(value)
}
