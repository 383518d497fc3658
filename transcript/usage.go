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
	costRow
	// Data is that of a progress row.
	Data struct {
		Message costRow `json:"message"`
	} `json:"data"`
}

type costRow struct {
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
	return Forward(f, from, func(line *Line) bool {
		const typed = 160 // a user row names its type before its message, which may be huge
		opening := line.opening()
		*r = usageRow{}
		if line.shape() == bulkyRow || bytes.Contains(opening[:min(len(opening), typed)], userType) || json.Unmarshal(line.Bytes(), r) != nil {
			return true
		}
		row := &r.costRow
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

// Tokens is what one reply used.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
}

// Total is the sum of all four kinds.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheWrite + t.CacheRead }

// Plus adds two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheWrite + u.CacheWrite, t.CacheRead + u.CacheRead}
}
