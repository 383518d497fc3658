package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
)

// needle finds, in a line's raw bytes, a part of a term that JSON and folding leave as it is. It is
// wrong only in saying yes, and spares the parsing of nearly every line.
type needle struct {
	part    []byte
	lowered []byte
}

func needleOf(term string) *needle {
	changeable := func(r rune) bool {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r)
		cased := r > unicode.MaxASCII && unicode.SimpleFold(r) != r
		return !plain || cased
	}
	part := slices.MaxFunc(append(strings.FieldsFunc(term, changeable), ""), func(a, b string) int { return len(a) - len(b) })
	return &needle{part: lower(nil, []byte(part))}
}

// lower sets the bit that tells an ASCII letter's case, in every byte.
func lower(to, text []byte) []byte {
	const bit, bits = 0x20, 0x2020202020202020
	to = slices.Grow(to[:0], len(text))[:len(text)]
	i := 0
	for ; i+8 <= len(text); i += 8 {
		binary.LittleEndian.PutUint64(to[i:], binary.LittleEndian.Uint64(text[i:])|bits)
	}
	for ; i < len(text); i++ {
		to[i] = text[i] | bit
	}
	return to
}

func (n *needle) mayBeIn(line []byte) bool {
	n.lowered = lower(n.lowered, line)
	if bytes.Contains(n.lowered, n.part) {
		return true
	}
	// Another program may have escaped what is not ASCII, and two such letters fold to ASCII ones.
	return bytes.Contains(line, []byte(`\u`)) || bytes.Contains(line, []byte("\u0130")) || bytes.Contains(line, []byte("\u212a"))
}
