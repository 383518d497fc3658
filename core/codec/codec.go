// Package codec reads and writes JSON with the options that all of waterbear shares.
package codec

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
)

// lenient accepts what other programs write: a title or a path need not be valid UTF-8, and one
// such byte must not keep a record from being saved. Equal values always give equal bytes.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

func with(more []json.Options) json.Options {
	return json.JoinOptions(append([]json.Options{lenient}, more...)...)
}

// Marshal encodes a value.
func Marshal[T any](value T, more ...json.Options) ([]byte, error) {
	return json.Marshal(value, with(more))
}

// Unmarshal decodes one value, which must be all of data.
func Unmarshal[T any](data []byte, into *T, more ...json.Options) error {
	return json.Unmarshal(data, into, with(more))
}

// WriteLine writes a value and a newline in one call, so that two writers cannot mix their lines.
func WriteLine[T any](w io.Writer, value T, more ...json.Options) error {
	data, err := Marshal(value, more...)
	if err != nil {
		return err
	}
	_, err = w.Write(append(data, '\n'))
	return err
}

// NewDecoder reads a stream of values, each with json.UnmarshalDecode.
func NewDecoder(r io.Reader) *jsontext.Decoder { return jsontext.NewDecoder(r, lenient) }
