package transcript

import (
	"bytes"
	"hash/maphash"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// Span is where one line is, and enough about it to find it in another file.
type Span struct {
	Start, End int64
	// Whole is false for a last line that has no newline yet.
	Whole bool
	UUID  string
	// Sum can be compared only within one process.
	Sum     uint64
	Damaged bool
}

var seed = maphash.MakeSeed()

// Index accounts for every byte of the file, whatever the length of its lines.
func (f File) Index() ([]Span, error) {
	var spans []Span
	var next int64
	var row Row
	// A line past MaxLine is not visited, and shows as a gap between those that are.
	addGap := func(end int64, whole bool) {
		if end > next {
			spans = append(spans, Span{Start: next, End: end, Whole: whole, Sum: uint64(end - next)})
		}
	}
	lastWhole, err := Forward(io.NewSectionReader(f, 0, f.Size), 0, func(line *Line) bool {
		addGap(line.Start, true)
		next = line.End
		span := Span{Start: line.Start, End: line.End, Whole: line.Whole, Sum: maphash.Bytes(seed, line.Bytes())}
		text := bytes.Trim(line.Bytes(), padding)
		valid := gjson.ValidBytes(text)
		malformed := len(text) > 0 && !valid
		span.Damaged = bytes.IndexByte(line.Bytes(), 0) >= 0 || malformed
		if valid && row.parse(line) {
			span.UUID = strings.Clone(row.UUID)
		}
		spans = append(spans, span)
		return true
	})
	addGap(f.Size, lastWhole == f.Size)
	return spans, err
}
