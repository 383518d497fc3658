package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/transcript"
)

// reader is an agent's whole conversation. It is read from the end, a page at a time, and only
// what comes into view is laid out.
type reader struct {
	*app
	name, conversation string
	// past is the id of a conversation that is read by itself, and not as an agent's.
	past    string
	entries []entry
	// start is where the loaded part begins. The newest page begins at newest, after this many entries.
	start, newest int64
	older         int
	loaded        bool
	loading       bool
	// stale is set when the end has to be read again, and then is done once older pages have come.
	stale bool
	then  func(*reader)
	err   error

	// top is the first line in view, unless the view follows the end.
	top           place
	following     bool
	width, height int
	finder
}

// entry is a message, with its lines once they have been needed.
type entry struct {
	transcript.Message
	lines []string
}

// place is a line of an entry.
type place struct{ entry, line int }

func (p place) before(q place) bool { return cmp.Or(p.entry-q.entry, p.line-q.line) < 0 }

type pageMsg struct {
	to    *reader
	older bool
	page  transcript.Page
	err   error
}

func (a *app) newReader(v core.AgentView) *reader {
	return &reader{app: a, name: v.Name, conversation: string(v.SessionID), following: true, stale: true, width: 80, height: 20}
}

// load asks for what the view needs next, one request at a time.
func (r *reader) load() tea.Cmd {
	const margin = 20
	var want transcript.Range
	nearTop := !r.following && r.top.entry < margin
	switch {
	case r.loading:
		return nil
	case r.stale && r.loaded:
		want.Since = new(r.newest)
	case r.stale:
	case r.start == 0 || r.err != nil:
		return nil
	case r.then != nil:
		want = transcript.Range{Since: new(int64(0)), Before: r.start}
	case nearTop:
		want.Before = r.start
	default:
		return nil
	}
	r.stale = false
	r.loading = true
	return func() tea.Msg {
		page, err := r.core.Turns(r.ctx, api.Paging{Name: r.name, Conversation: r.past, Range: want})
		return pageMsg{r, want.Before != 0, page, err}
	}
}

func (msg pageMsg) add() {
	r := msg.to
	r.loading = false
	r.err = msg.err
	entries := make([]entry, len(msg.page.Messages))
	for i, m := range msg.page.Messages {
		entries[i].Message = m
	}
	switch {
	case msg.err != nil:
	case msg.older:
		r.entries = append(entries, r.entries...)
		r.start = msg.page.Start
		r.older += len(entries)
		r.top.entry += len(entries)
		r.hit.entry += len(entries)
	case r.loaded:
		r.entries = append(r.entries[:r.older], entries...)
	default:
		r.entries = entries
		r.start = msg.page.Start
		r.newest = msg.page.Start
		r.loaded = true
	}
	if then := r.then; then != nil && r.start == 0 {
		r.then = nil
		then(r)
	}
}

// whole does something once all of the conversation is here.
func (r *reader) whole(do func(*reader)) {
	if r.loaded && r.start == 0 {
		do(r)
	} else {
		r.then = do
	}
}

func (r *reader) linesOf(i int) []string {
	e := &r.entries[i]
	if e.lines == nil {
		e.lines = r.turnLines(e.Message, r.width)
	}
	return e.lines
}

// move goes some lines down, or up, as far as there are any.
func (r *reader) move(p place, down int) place {
	p.line += down
	for p.line < 0 && p.entry > 0 {
		p.entry--
		p.line += len(r.linesOf(p.entry))
	}
	for p.entry < len(r.entries) && p.line >= len(r.linesOf(p.entry)) {
		p.line -= len(r.linesOf(p.entry))
		p.entry++
	}
	p.line = max(p.line, 0)
	return p
}

// show puts a line at the top, or follows the end if that is in view then.
func (r *reader) show(top place) {
	last := r.move(place{entry: len(r.entries)}, -r.height)
	r.following = !top.before(last)
	r.top = top
	if r.following {
		r.top = last
	}
}

func (r *reader) scroll(down int) {
	r.then = nil
	r.show(r.move(r.top, down))
}

func (r *reader) toStart() { r.whole(func(r *reader) { r.show(place{}) }) }

func (r *reader) toEnd() {
	r.then = nil
	r.show(place{entry: len(r.entries)})
}

// forget has everything laid out again.
func (r *reader) forget() {
	for i := range r.entries {
		r.entries[i].lines = nil
	}
}

func (r *reader) view(width, height int) (lines []string) {
	if width != r.width {
		r.forget()
	}
	r.width = width
	r.height = height
	switch {
	case r.err != nil:
		return inked(r.Bad, r.err.Error(), width)
	case !r.loaded:
		return []string{r.Muted("Loading…")}
	case len(r.entries) == 0:
		return []string{r.Muted("No turns yet.")}
	case r.following:
		r.show(place{entry: len(r.entries)})
	}
	for at := r.move(r.top, 0); len(lines) < height && at.entry < len(r.entries); at = r.move(at, 1) {
		lines = append(lines, r.marked(r.linesOf(at.entry)[at.line], at))
	}
	return lines
}

func (r *reader) hint() string {
	switch {
	case r.input != nil:
		return r.findHint()
	case r.then != nil:
		return r.Muted("Reading all of it…")
	case r.following:
		return r.Muted("J K scroll · f find · y copy")
	}
	at := r.entries[min(r.top.entry, len(r.entries)-1)].Time
	return r.Muted(core.Stamp(at) + " · ↓ more · f find · y copy")
}

// answer is the last answer that is in view or, failing that, above it.
func (r *reader) answer() string {
	bottom := r.move(r.top, r.height-1)
	for _, e := range slices.Backward(r.entries[:min(bottom.entry+1, len(r.entries))]) {
		if e.From == transcript.Assistant {
			return core.Clean(e.Text)
		}
	}
	return ""
}
