package transcript

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Row is the top level of one line. Its strings share the memory of the whole line,
// so one that is kept for long should be cloned.
type Row struct {
	Start, End int64
	Whole      bool

	Type, Subtype            string
	UUID, Parent             string
	SessionID, StartedAs     string
	Entrypoint, Cwd          string
	PromptID, Source, Origin string
	Mode, Error, RequestID   string
	ForkedFrom               string
	// Operation and Reason say what happened to the queue of messages.
	Operation, Reason string
	// Value is the one payload of a row such as a title, a move or a link.
	Value                    string
	Meta, Sidechain, Summary bool

	timestamp                  string
	resetsAt                   int64
	message, attachment, notes gjson.Result
}

// padding is what an editor or a power cut may leave around a row.
const padding = " \t\r\x00\ufeff"

func (r *Row) parse(line *Line) bool {
	if line.shape() == bulkyRow {
		return false
	}
	b := bytes.Trim(line.Bytes(), padding)
	if len(b) < 2 || b[0] != '{' || b[len(b)-1] != '}' {
		return false
	}
	*r = Row{Start: line.Start, End: line.End, Whole: line.Whole}
	gjson.ParseBytes(b).ForEach(r.set)
	return r.Type != ""
}

func (r *Row) set(key, v gjson.Result) bool {
	switch key.Str {
	case "type":
		r.Type = v.Str
	case "subtype":
		r.Subtype = v.Str
	case "uuid":
		r.UUID = v.Str
	case "parentUuid", "logicalParentUuid":
		r.Parent = cmp.Or(r.Parent, v.Str)
	case "sessionId":
		r.SessionID = v.Str
	case "session_id":
		r.StartedAs = v.Str
	case "timestamp":
		r.timestamp = v.Str
	case "entrypoint":
		r.Entrypoint = v.Str
	case "cwd":
		r.Cwd = v.Str
	case "promptId":
		r.PromptID = v.Str
	case "promptSource":
		r.Source = v.Str
	case "origin":
		r.Origin = v.Get("kind").Str
	case "permissionMode":
		r.Mode = v.Str
	case "error":
		r.Error = v.Str
	case "requestId":
		r.RequestID = v.Str
	case "forkedFrom":
		r.ForkedFrom = v.Get("sessionId").Str
	case "customTitle", "aiTitle", "relocatedCwd", "continuedInSessionId", "url":
		r.Value = v.Str
	case "isMeta":
		r.Meta = v.Bool()
	case "isSidechain":
		r.Sidechain = v.Bool()
	case "isCompactSummary":
		r.Summary = v.Bool()
	case "quotaLimits":
		r.resetsAt = v.Get("resetsAt").Int()
	case "message":
		r.message = v
	case "attachment":
		r.attachment = v
	case "content":
		r.notes = v
	default:
		r.setQueue(key.Str, v)
	}
	return true
}

func (r *Row) setQueue(key string, v gjson.Result) {
	switch key {
	case "operation":
		r.Operation = v.Str
	case "reason":
		r.Reason = v.Str
	}
}

// Time is the row's timestamp, or zero.
func (r *Row) Time() time.Time {
	t, _ := time.Parse(time.RFC3339, r.timestamp)
	return t
}

// IsMessage reports whether the row is part of the main dialogue.
func (r *Row) IsMessage() bool {
	said := r.Type == "user" || r.Type == "assistant"
	return said && !r.Sidechain
}

// texts returns a message's text blocks, and whether it carries a tool's result.
func (r *Row) texts() (texts []string, toolResult bool) {
	content := r.message.Get("content")
	if content.Type == gjson.String {
		return []string{content.Str}, false
	}
	content.ForEach(func(_, block gjson.Result) bool {
		switch block.Get("type").Str {
		case "text":
			texts = append(texts, block.Get("text").Str)
		case "tool_result":
			toolResult = true
		}
		return !toolResult
	})
	return texts, toolResult
}

// Text is everything that a message says in words.
func (r *Row) Text() string {
	texts, _ := r.texts()
	return strings.Join(texts, "\n")
}

// brief is the text of a short row, such as one of Claude Code's own notices. A long one is not unpacked.
func (r *Row) brief() string {
	if r.End-r.Start > 2048 {
		return ""
	}
	return r.Text() + r.notes.Str
}

// Tool is a call that an assistant row makes.
type Tool struct {
	ID, Name string
	// Subject is its main argument, and File the file that it changes, if any.
	Subject, File string
}

// Tools lists the row's tool calls.
func (r *Row) Tools() (tools []Tool) {
	r.message.Get("content").ForEach(func(_, block gjson.Result) bool {
		if block.Get("type").Str == "tool_use" {
			tool := ToolOf(block.Get("name").Str, block.Get("input"))
			tool.ID = block.Get("id").Str
			tools = append(tools, tool)
		}
		return true
	})
	return tools
}

// ToolOf describes a call from its name and input.
func ToolOf(name string, input gjson.Result) Tool {
	t := Tool{Name: name}
	for _, path := range []string{"command", "questions.0.question", "file_path", "notebook_path", "pattern", "url", "query", "description", "plan"} {
		t.Subject = input.Get(path).Str
		if t.Subject != "" {
			break
		}
	}
	if name == "Edit" || name == "Write" || name == "MultiEdit" || name == "NotebookEdit" {
		t.File = t.Subject
	}
	return t
}

func (t Tool) String() string {
	if t.Subject == "" {
		return t.Name
	}
	if t.Name == "AskUserQuestion" {
		return t.Subject
	}
	return t.Name + ": " + t.Subject
}

// keep copies the start of s, so that the line it came from can be freed.
func keep(s string) string {
	if len(s) > excerpt {
		s = strings.ToValidUTF8(s[:excerpt], "")
	}
	return strings.Clone(s)
}
