package core

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"
)

// Text is a string that is null in JSON when it is empty.
type Text string

// MarshalJSONTo implements json.MarshalerTo.
func (t Text) MarshalJSONTo(out *jsontext.Encoder) error { return nullOr(out, t == "", string(t)) }

// Number is an integer that is null in JSON when it is zero.
type Number int64

// MarshalJSONTo implements json.MarshalerTo.
func (n Number) MarshalJSONTo(out *jsontext.Encoder) error { return nullOr(out, n == 0, int64(n)) }

// Time is a time that is null in JSON when it is zero.
type Time struct{ time.Time }

// At wraps t without its monotonic reading and zone, so that equal times compare equal.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// MarshalJSONTo implements json.MarshalerTo.
func (t Time) MarshalJSONTo(out *jsontext.Encoder) error { return nullOr(out, t.IsZero(), t.Time) }

func nullOr[T any](out *jsontext.Encoder, absent bool, value T) error {
	if absent {
		return out.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(out, value)
}
