package transcript

import "bytes"

// shape is what the opening of a line says of it, without its being parsed.
type shape int

const (
	otherRow shape = iota
	replyRow
	resultRow
	// bulkyRow holds most of a transcript's bytes, and nothing that we read.
	bulkyRow
)

func (l *Line) shape() shape {
	opening := l.opening()
	if bytes.HasPrefix(opening, []byte(`{"type":"api-request`)) || bytes.HasPrefix(opening, []byte(`{"type":"file-history`)) {
		return bulkyRow
	}
	_, role, _ := bytes.Cut(opening, []byte(`"role":"`))
	content, isUser := bytes.CutPrefix(role, []byte(`user","content":[{"`))
	result := bytes.HasPrefix(content, []byte(`tool_use_id":`)) || bytes.HasPrefix(content, []byte(`type":"tool_result"`))
	switch {
	case bytes.HasPrefix(role, []byte(`assistant"`)):
		return replyRow
	case isUser && result:
		return resultRow
	}
	return otherRow
}

// LastRow finds the last row that passes a test, among those that are neither a reply nor a tool's result.
func (f File) LastRow(is func(*Row) bool) (row Row, found bool) {
	_ = Backward(f, f.Size, func(line *Line) bool { // what cannot be read has no such row
		found = line.shape() == otherRow && row.parse(line) && is(&row)
		return !found
	})
	if !found {
		return Row{}, false
	}
	return row, true
}
