package transcript

import (
	"strings"
	"time"
)

// Speaker says who a message is from.
type Speaker string

// The speakers. A tool call is shown as a line of its own.
const (
	User      Speaker = "user"
	Assistant Speaker = "assistant"
	ToolCall  Speaker = "tool"
	// Notice is Claude Code's own word of an interruption or a compaction.
	Notice Speaker = "notice"
)

// Message is one thing that was said or done.
type Message struct {
	From Speaker   `json:"from"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
	// Fault is set for a call that did not succeed, and Reason then has its result.
	Fault  Fault  `json:"fault,omitempty"`
	Reason string `json:"reason,omitempty"`
	// At is where its row starts.
	At   int64 `json:"at"`
	call string
}

// Messages lists what the row says and does.
func (r *Row) Messages() (all []Message) {
	if text, ok := r.Prompt(); ok {
		return []Message{r.said(User, text)}
	}
	filler := r.Type == "assistant" && r.Error == "" && r.message.Get("model").Str == synthetic
	if r.Type != "assistant" || r.Sidechain || filler {
		return nil
	}
	if text := r.Text(); text != "" {
		all = append(all, r.said(Assistant, text))
	}
	for _, tool := range r.Tools() {
		call := r.said(ToolCall, tool.String())
		call.call = tool.ID
		all = append(all, call)
	}
	return all
}

func (r *Row) said(from Speaker, text string) Message {
	return Message{From: from, Time: r.Time(), Text: text, At: r.Start}
}

// LastAnswer returns the last reply that has words, whole: it is stored as one row per block.
func (f File) LastAnswer() (answer Message, err error) {
	var id string
	r := new(Row)
	err = Backward(f, f.Size, func(line *Line) bool {
		if line.shape() == resultRow {
			return answer.Text == ""
		}
		if !r.parse(line) || !r.IsMessage() {
			return true
		}
		this := r.message.Get("id").Str
		anotherMessage := this != id || id == ""
		if answer.Text != "" && anotherMessage {
			return false
		}
		if said := r.Messages(); len(said) > 0 && said[0].From == Assistant {
			answer = r.said(Assistant, strings.TrimSpace(said[0].Text+"\n"+answer.Text))
			id = this
		}
		return true
	})
	return answer, err
}

// Divergence is where two rows' ancestries meet.
type Divergence struct {
	// Start is the offset of the first row that only one of them descends from.
	Start int64
	// A and B hold the rows that only a, or only b, descends from, themselves included.
	A, B map[string]bool
}

// Diverge walks back from two rows until their ancestries meet.
func (f File) Diverge(a, b string) (Divergence, error) {
	p := Divergence{A: map[string]bool{}, B: map[string]bool{}}
	err := f.RowsBack(func(r *Row) bool {
		switch {
		case r.UUID == "" || a == b:
		case r.UUID == a:
			p.A[strings.Clone(a)] = true
			p.Start = r.Start
			a = r.Parent
		case r.UUID == b:
			p.B[strings.Clone(b)] = true
			p.Start = r.Start
			b = r.Parent
		}
		return a != b
	})
	return p, err
}

// Branches returns the messages on each side of a divergence.
func (f File) Branches(p Divergence) (a, b []Message, err error) {
	side := map[string]*[]Message{}
	_, err = f.Rows(p.Start, func(r *Row) bool {
		on := side[r.Parent]
		if p.A[r.UUID] {
			on = &a
		} else if p.B[r.UUID] {
			on = &b
		}
		if on != nil && r.UUID != "" && side[r.UUID] == nil {
			side[strings.Clone(r.UUID)] = on
			*on = append(*on, r.Messages()...)
		}
		return true
	})
	return a, b, err
}
