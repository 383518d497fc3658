package transcript

import (
	"bytes"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// opening is the part of a line that says what kind of row it is. Quotes inside text are
// escaped, so nothing that is said can pass for these marks.
func opening(line []byte) []byte { return line[:min(len(line), 400)] }

func isToolResult(line []byte) bool {
	return bytes.Contains(opening(line), []byte(`"content":[{"tool_use_id":`)) || bytes.Contains(opening(line), []byte(`"content":[{"type":"tool_result"`))
}

func isReply(line []byte) bool { return bytes.Contains(opening(line), []byte(`"role":"assistant"`)) }

// Said visits what people and the assistant said in the rows from one offset up to another, and with
// tools their calls and output too. It returns where its last whole row ends.
func (f File) Said(from, to int64, tools bool, visit func(m Message, end int64) bool) (int64, error) {
	row := new(Row)
	return Forward(io.NewSectionReader(f, 0, to), from, func(line Line) bool {
		passedOver := !tools && isToolResult(line.Bytes)
		if passedOver || !row.parse(line) {
			return true
		}
		for _, m := range row.words(tools) {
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
