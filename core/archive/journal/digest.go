package journal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/transcript"
)

// digest is what has been gathered from a transcript so far. It is stored, so that a
// conversation that goes on for months is still read only once.
type digest struct {
	Read int64 `json:"read"`
	// Place is the transcript as it was read, and Born when it began. Format 1 has neither.
	Place catalog.Place `json:"place,omitzero"`
	Born  time.Time     `json:"born,omitzero"`
	// Messages counts what a person typed, and Last is when they last did.
	Messages int       `json:"messages"`
	Last     time.Time `json:"last"`
	Requests []string  `json:"requests"`
	Answer   string    `json:"answer"`
	Files    []string  `json:"files"`
	// Recent holds the uuids of the last requests, which compaction writes again.
	Recent []string `json:"recent"`

	Summary    string `json:"summary,omitzero"`
	Summarized int    `json:"summarized,omitzero"`
	// Owed means that the last summary failed.
	Owed bool `json:"summary_owed,omitzero"`
	// Note is the note's path, and Body what was last written there.
	Note string `json:"note,omitzero"`
	Body string `json:"body,omitzero"`
}

const (
	firstRequests = 10
	lastRequests  = 40
	mostFiles     = 100
	longestAnswer = 3000
)

// revises reports whether a digest that was made anew is of an edit, and not of a transcript that has
// lost its start or its end. The guard restores such a one, and it must not empty its note.
func (d *digest) revises(old digest) bool { return d.Born.Equal(old.Born) && !d.Last.Before(old.Last) }

func (d *digest) readFrom(f transcript.File) (err error) {
	d.Read, err = f.Rows(d.Read, func(r *transcript.Row) bool {
		d.add(r)
		return true
	})
	return err
}

func (d *digest) add(r *transcript.Row) {
	if text := r.Request(); text != "" && !slices.Contains(d.Recent, r.UUID) {
		if len(d.Requests) == firstRequests+lastRequests {
			d.Requests = slices.Delete(d.Requests, firstRequests, firstRequests+1)
		}
		d.Messages++
		d.Last = r.Time()
		d.Requests = append(d.Requests, core.Excerpt(text, 240))
		d.Recent = append(d.Recent[max(len(d.Recent)-lastRequests, 0):], strings.Clone(r.UUID))
	}
	if r.Type != "assistant" {
		return
	}
	if said := r.Messages(); len(said) > 0 && said[0].From == transcript.Assistant && r.Error == "" {
		d.Answer = strings.Clone(said[0].Text[:min(len(said[0].Text), longestAnswer)])
	}
	for _, tool := range r.Tools() {
		if tool.File != "" && len(d.Files) < mostFiles && !slices.Contains(d.Files, tool.File) {
			d.Files = append(d.Files, strings.Clone(tool.File))
		}
	}
}

// body is the part of the note that is ours.
func (d digest) body(p transcript.Fingerprint) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n- Conversation: `%s`\n- Folder: `%s`\n- Began: %s\n- Last request: %s\n",
		titleOf(p), p.ID, core.Line(p.Dir), core.Stamp(p.Born), core.Stamp(d.Last))
	if d.Summary != "" {
		fmt.Fprintf(&b, "\n## Summary\n\n%s\n", redact(d.Summary))
	}
	b.WriteString("\n## Requests\n\n")
	for i, request := range d.Requests {
		if skipped := d.Messages - len(d.Requests); i == firstRequests && skipped > 0 {
			fmt.Fprintf(&b, "- … %d more …\n", skipped)
		}
		fmt.Fprintf(&b, "- %s\n", redact(request))
	}
	if d.Answer != "" {
		fmt.Fprintf(&b, "\n## Last answer\n\n> %s\n", strings.ReplaceAll(strings.TrimSpace(redact(core.Clean(d.Answer))), "\n", "\n> "))
	}
	if len(d.Files) > 0 {
		b.WriteString("\n## Files changed\n\n")
	}
	for _, file := range d.Files {
		fmt.Fprintf(&b, "- `%s`\n", core.Line(file))
	}
	// Text from a conversation must not be able to close our part, or to hide the rest.
	return strings.ReplaceAll(b.String(), "<!--", `<\!--`)
}

func titleOf(p transcript.Fingerprint) string {
	if p.Title != "" {
		return core.Excerpt(redact(p.Title), 80)
	}
	return core.Excerpt(redact(p.FirstMessage), 60)
}
