package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
)

// finder is a search in the reader. It goes from the view towards the start.
type finder struct {
	// input is set while the search has the keys.
	input *textinput.Model
	query string
	// hit is the line that was found, if found is set.
	hit   place
	found bool
}

func (r *reader) startFind() {
	r.input = r.newInput("", "")
	r.input.Focus()
	r.query = ""
	r.found = false
	r.hit = r.move(r.top, r.height)
}

func (r *reader) typeFind(msg tea.Msg) (cmd tea.Cmd) {
	switch keyOf(msg) {
	case "esc":
		r.input = nil
		r.then = nil
	case "enter", "up":
		r.find(r.hit, -1)
	case "down":
		r.find(r.hit, 1)
	default:
		*r.input, cmd = r.input.Update(msg)
		if query := strings.ToLower(core.Line(r.input.Value())); query != r.query {
			r.query = query
			r.found = false
			r.hit = r.move(r.hit, 1)
			r.find(r.hit, -1)
		}
	}
	return cmd
}

// find shows the next hit in a direction. Past the oldest that is loaded, it waits for the rest.
func (r *reader) find(from place, direction int) {
	r.then = nil
	for i := min(from.entry, len(r.entries)-1); i >= 0 && i < len(r.entries) && r.query != ""; i += direction {
		hits := r.hitsIn(i)
		if direction < 0 {
			slices.Reverse(hits)
		}
		for _, hit := range hits {
			if hit != from && hit.before(from) == (direction < 0) {
				r.hit = hit
				r.found = true
				r.show(r.move(hit, -r.height/2))
				return
			}
		}
	}
	if direction < 0 && r.start > 0 && r.query != "" {
		r.then = func(r *reader) { r.find(r.hit, direction) }
	}
}

// showRow shows the first of some terms in the message that starts at an offset.
func (r *reader) showRow(offset int64, terms core.Query) {
	i := slices.IndexFunc(r.entries, func(e entry) bool { return e.At >= offset })
	if i < 0 {
		return
	}
	r.hit = place{entry: i}
	for _, term := range terms {
		r.query = term
		if hits := r.hitsIn(i); len(hits) > 0 {
			r.hit = hits[0]
			r.found = true
			break
		}
	}
	r.show(r.move(r.hit, -r.height/3))
}

// hitsIn lists the lines of an entry in which the query begins. One that has it only in what is
// not shown, such as the end of a long command, has a hit in its first line.
func (r *reader) hitsIn(i int) (hits []place) {
	written := strings.ToLower(r.entries[i].Text)
	if !core.Matches(r.query, written) {
		return nil
	}
	lines := r.linesOf(i)
	plain := func(n int) string { return strings.ToLower(core.Line(lines[n])) }
	for n := range lines {
		text := plain(n)
		own := len(text)
		if n+1 < len(lines) {
			text += " " + plain(n+1)
		}
		if at := strings.Index(text, r.query); at >= 0 && at < own {
			hits = append(hits, place{i, n})
		}
	}
	if len(hits) == 0 && strings.Contains(written, r.query) {
		return []place{{i, 0}}
	}
	return hits
}

// marked shows the query in a line, and which hit is the present one.
func (r *reader) marked(line string, at place) string {
	if !r.found {
		return line
	}
	plain := ansi.Strip(line)
	ink := r.Warn
	if at == r.hit {
		ink = r.Badge
	}
	before, _, holds := strings.Cut(strings.ToLower(plain), r.query)
	if !holds && at == r.hit {
		return ink(plain)
	} else if !holds {
		return line
	}
	left := ansi.StringWidth(before)
	right := left + ansi.StringWidth(r.query)
	return ansi.Truncate(line, left, "") + ansi.ResetStyle + ink(ansi.Cut(plain, left, right)) + ansi.TruncateLeft(line, right, "")
}

func (r *reader) findHint() string {
	state := "↑ older ↓ newer · esc"
	switch {
	case r.then != nil:
		state = "looking further back…"
	case r.query != "" && !r.found:
		state = "not found · esc"
	}
	return r.Accent("find ") + r.input.View() + r.Muted(" · "+state)
}
