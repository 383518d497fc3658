package transcript

import (
	"bytes"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// Sieve picks what Said visits.
type Sieve struct {
	// Tools adds tool calls and their output.
	Tools bool
	// MayHave, if set, passes over a line before it is parsed.
	MayHave func(line []byte) bool
}

func (s Sieve) passes(line *Line) bool {
	shape := line.shape()
	switch {
	case shape == bulkyRow, shape == resultRow && !s.Tools:
		return false
	case s.MayHave != nil:
		return s.MayHave(line.Bytes())
	case shape == replyRow && !s.Tools: // most are only a call
		return bytes.Contains(line.Bytes(), []byte(`"text"`)) || bytes.Contains(line.Bytes(), []byte(`ExitPlanMode`)) || !bytes.Contains(line.Bytes(), []byte(`"tool_use"`))
	}
	return true
}

// Said visits what people and the assistant said in the rows from one offset up to another.
// It returns where its last whole row ends.
func (f File) Said(from, to int64, s Sieve, visit func(m Message, end int64) bool) (int64, error) {
	row := new(Row)
	return Forward(io.NewSectionReader(f, 0, to), from, func(line *Line) bool {
		if !s.passes(line) || !row.parse(line) {
			return true
		}
		for _, m := range row.words(s.Tools) {
			if !visit(m, line.End) {
				return false
			}
		}
		return true
	})
}

func (r *Row) words(tools bool) (all []Message) {
	for _, m := range r.shown() {
		plan := m.From == ToolCall && strings.HasPrefix(m.Text, "ExitPlanMode: ")
		spoken := m.From == User || m.From == Assistant || plan
		if spoken && m.Fault == "" {
			all = append(all, m)
		}
	}
	if !tools || r.Sidechain {
		return all
	}
	for _, path := range []string{`content.#(type=="tool_use")#.input`, `content.#(type=="tool_result")#.content`} {
		if text := stringsIn(r.message.Get(path)); text != "" {
			all = append(all, r.said(ToolCall, text))
		}
	}
	return all
}

// stringsIn joins all the text in a JSON value, but for an image's data.
func stringsIn(value gjson.Result) string {
	if !value.IsArray() && !value.IsObject() {
		return value.Str
	}
	var text strings.Builder
	value.ForEach(func(key, inner gjson.Result) bool {
		if part := stringsIn(inner); part != "" && key.Str != "source" && key.Str != "type" {
			text.WriteString(part + "\n")
		}
		return true
	})
	return text.String()
}
