package transcript

import (
	"bytes"
	"time"

	"github.com/tidwall/gjson"
)

// Reply is the cost of one API call. A reply is written as several rows, and copied into
// forks, so equal IDs must be counted once. Its strings are valid only during the visit.
type Reply struct {
	ID, Request, Model string
	Time               time.Time
	Tokens             Tokens
}

var (
	usageKey = []byte(`input_tokens"`)
	userType = []byte(`"type":"user"`)
)

// Replies visits every row that reports usage, from an offset on, and returns where it stopped.
func (f File) Replies(from int64, visit func(Reply)) (int64, error) {
	var r Row
	return Forward(f, from, func(line Line) bool {
		const opening = 160 // a user row names its type before its message, which may be huge
		b := line.Bytes
		if bytes.HasPrefix(b, bulky[0]) || bytes.Contains(b[:min(len(b), opening)], userType) ||
			!bytes.Contains(b, usageKey) || !r.parse(line) || r.Type != "assistant" {
			return true
		}
		reply := Reply{Request: r.RequestID, Time: r.Time()}
		r.message.ForEach(func(key, v gjson.Result) bool {
			switch key.Str {
			case "id":
				reply.ID = v.Str
			case "model":
				reply.Model = v.Str
			case "usage":
				reply.Tokens = tokensOf(v)
			}
			return true
		})
		if reply.Model != synthetic && reply.Tokens.Total() > 0 {
			visit(reply)
		}
		return true
	})
}
