package transcript

import (
	"bytes"
	"cmp"
	"time"

	"github.com/goccy/go-json"
)

// Reply is the cost of one API call. A reply is written as several rows, and copied into
// forks, so equal IDs must be counted once. Its strings are valid only during the visit.
type Reply struct {
	ID, Request, Model string
	Time               time.Time
	Tokens             Tokens
	// Relayed marks a subagent's reply that an older version wrote only into its parent's transcript.
	Relayed bool
}

var userType = []byte(`"type":"user"`)

// usageRow is decoded in one pass, which on the text of a reply is several times faster than Row.
type usageRow struct {
	replyRow
	// Data is that of a progress row.
	Data struct {
		Message replyRow `json:"message"`
	} `json:"data"`
}

type replyRow struct {
	Type      string `json:"type"`
	RequestID string `json:"requestId"`
	Timestamp string `json:"timestamp"`
	Message   struct {
		ID    string `json:"id"`
		Model string `json:"model"`
		Usage usage  `json:"usage"`
	} `json:"message"`
}

// usage is Tokens as the API names them.
type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
}

// Replies visits every row that reports usage, from an offset on, and returns where it stopped.
func (f File) Replies(from int64, visit func(Reply)) (int64, error) {
	r := new(usageRow)
	return Forward(f, from, func(line Line) bool {
		const opening = 160 // a user row names its type before its message, which may be huge
		b := line.Bytes
		*r = (usageRow{})
		if bytes.HasPrefix(b, bulky[0]) || bytes.Contains(b[:min(len(b), opening)], userType) || json.Unmarshal(b, r) != nil {
			return true
		}
		row := &r.replyRow
		relayed := r.Type == "progress"
		if relayed {
			row = &r.Data.Message
		}
		if m := row.Message; row.Type == "assistant" && m.Model != synthetic && m.Usage != (usage{}) {
			at, _ := time.Parse(time.RFC3339, cmp.Or(row.Timestamp, r.Timestamp))
			visit(Reply{m.ID, row.RequestID, m.Model, at, Tokens(m.Usage), relayed})
		}
		return true
	})
}
