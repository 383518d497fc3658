package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// Fault is how a tool call, or a turn, went wrong.
type Fault string

// A call is denied by a person, a rule or a hook before it runs.
const (
	Denied Fault = "denied"
	Failed Fault = "failed"
)

// Range picks the rows from Since up to Before. A Before of 0 is the end, and without Since a
// page is as long as is quick to read.
type Range struct {
	Since  *int64 `json:",omitempty"`
	Before int64
}

// Page is a run of messages, oldest first.
type Page struct {
	Messages []Message
	// Start is where it begins, and so where the page before it ends. It is 0 on the first.
	Start int64
}

const pageLength = 100

// Page reads a part of the conversation. A call and its failure are kept on one page.
func (f File) Page(s Range) (Page, error) {
	var p Page
	faults := map[string]Message{}
	end := min(cmp.Or(s.Before, f.Size), f.Size)
	err := Backward(f, end, parsed(func(r *Row) bool {
		if s.Since != nil && r.Start < *s.Since {
			p.Start = *s.Since
			return false
		}
		r.noteFaults(faults)
		for _, m := range slices.Backward(r.shown()) {
			if fault, found := faults[m.call]; found {
				m.Fault = fault.Fault
				m.Reason = fault.Reason
				delete(faults, m.call)
			}
			p.Messages = append(p.Messages, m)
		}
		paired := len(faults) == 0 || len(p.Messages) >= 2*pageLength
		full := s.Since == nil && len(p.Messages) >= pageLength && paired
		if full {
			p.Start = r.Start
		}
		return !full
	}))
	slices.Reverse(p.Messages)
	return p, err
}

// shown is Messages as a person would read them.
func (r *Row) shown() []Message {
	switch request := r.Request(); {
	case r.Sidechain:
		return nil
	case request != "":
		return []Message{r.said(User, request)}
	case r.Subtype == "compact_boundary":
		return []Message{r.said(Notice, "The conversation was compacted here.")}
	case r.Type == "user" && strings.HasPrefix(r.brief(), interrupted):
		return []Message{r.said(Notice, "Interrupted.")}
	}
	all := r.Messages()
	if r.Error != "" && len(all) > 0 {
		all[0].Fault = Failed
	}
	return all
}

// denials are in the result of a call that was not allowed to run.
var denials = []string{"The user doesn't want to", "Permission to use", "Permission for this", "Permission prompt was aborted", "requested permissions to", "PreToolUse:"}

// noteFaults adds the row's failed results, by their calls' ids.
func (r *Row) noteFaults(faults map[string]Message) {
	if r.Type != "user" || r.Sidechain {
		return
	}
	for _, result := range r.message.Get("content.#(is_error==true)#").Array() {
		reason := keep(cmp.Or(result.Get("content.0.text").Str, result.Get("content").Str))
		m := Message{Fault: Failed, Reason: reason}
		opening := reason[:min(len(reason), 60)]
		if slices.ContainsFunc(denials, func(words string) bool { return strings.Contains(opening, words) }) {
			m.Fault = Denied
		}
		if id := result.Get("tool_use_id").Str; id != "" {
			faults[id] = m
		}
	}
}
