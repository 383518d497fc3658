package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

func (l *list) view(r rect) []string {
	shown := max(r.h-3, 1)
	at := l.index()
	c := l.columns(r.w - 4)
	l.top = max(min(l.top, at, len(l.rows)-shown), at-shown+1, 0)
	lines := []string{l.Muted(c.line(cells{"  ", "NAME", "STATE", "FOR", "DOING", "FOLDER", "CHANGES", "CTX", "RC"}))}
	for i := l.top; i < min(l.top+shown, len(l.rows)); i++ {
		lines = append(lines, l.draw(l.rows[i], c, i == at))
	}
	if len(l.rows) == 0 {
		lines = append(lines, l.Muted("  Nothing matches. Esc clears the filter."))
	}
	title := l.Bold("Agents")
	hint := ""
	if len(l.marked) > 0 {
		title += l.Accent(fmt.Sprintf("  %d marked", len(l.marked))) + l.Muted(" · m c r s act on them")
	}
	if l.filtering || l.filter() != "" {
		title += l.Accent("  / ") + l.input.View()
	}
	if len(l.rows) > shown {
		hint = l.Muted(fmt.Sprintf("%d of %d", at+1, len(l.rows)))
	}
	return l.box(title, lines, hint, r, l.Faint)
}

func (l *list) draw(r row, c columns, selected bool) string {
	if r.heading != "" {
		return l.Faint("─ ") + l.Muted(r.heading)
	}
	text := l.cells(r, c.folder-2)
	bar := " "
	tick := " "
	if selected {
		bar = "▌"
		text.name = l.Bold(text.name)
	}
	if slices.Contains(l.marked, r.key) {
		tick = "+"
	}
	text.mark = l.Accent(bar + tick)
	line := c.line(text)
	if selected && l.Selected != "" {
		return l.Selected + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+l.Selected) + ansi.ResetStyle
	}
	return line
}

func (l *list) cells(r row, folderWidth int) cells {
	v := r.agent
	s := r.session
	switch {
	case r.bash != "":
		return cells{name: r.bash, state: l.Label(core.Unknown), doing: l.Muted("kept by the bash waterbear")}
	case v.Name == "":
		return cells{
			name: cmp.Or(string(s.Title), core.Line(filepath.Base(s.Dir))), state: l.Label(s.State), age: l.Muted(l.age(core.Idle, s.Since)),
			doing: l.Muted(fmt.Sprintf("pid %d, %s", s.PID, s.Origin)), folder: l.Muted(look.Tail(look.Path(core.OnHost(string(s.Host), s.Dir), l.home), folderWidth)),
		}
	}
	return cells{
		name: v.Name, state: l.Label(v.State), age: l.Muted(l.age(v.State, v.Since)), doing: l.doing(v),
		folder: l.folder(v, folderWidth), changes: l.changes(v), context: l.context(v), remote: l.remote(v),
	}
}

// branch has a star while there are changes.
func (l *list) branch(v core.AgentView) string {
	known := l.checkouts.of(v.Dir)
	branch := cmp.Or(known.Branch, string(v.Branch))
	if known.Files > 0 {
		return branch + "*"
	}
	return branch
}

func (l *list) changes(v core.AgentView) string {
	if known := l.checkouts.of(v.Dir); known.Files > 0 {
		return l.counted(known.Added, known.Removed)
	}
	return ""
}

func (l *list) doing(v core.AgentView) string {
	text := l.Marks(v)
	if !v.RetryAt.IsZero() {
		text += l.Warn("retry in "+core.Span(v.RetryAt.Sub(l.now())+time.Second/2)) + " "
	}
	if _, ink := l.State(v.State); v.State.NeedsPerson() {
		return text + ink(string(v.Detail))
	}
	if v.Detail == "" && v.Title != v.Name {
		text += l.Muted(core.Line(v.Title)) + " "
	}
	if v.Detail == "" && v.Topic != "" {
		return text + l.Muted("❯ "+string(v.Topic))
	}
	return text + string(v.Detail)
}

func (l *list) folder(v core.AgentView, width int) string {
	branch := l.branch(v)
	if branch != "" {
		branch = " " + look.Tail(branch, max(width/2, 4))
	}
	return l.Muted(look.Tail(look.Path(v.Dir, l.home), width-ansi.StringWidth(branch))) + l.Accent(branch)
}

// context is in tokens, since not every agent says how many it has room for.
func (l *list) context(v core.AgentView) string {
	tokens := core.Compact(int64(v.Context))
	switch {
	case v.Context == 0:
		return ""
	case v.Window != 0 && v.Context*100/v.Window >= 80:
		return l.Warn(tokens)
	}
	return l.Muted(tokens)
}

func (l *list) remote(v core.AgentView) string {
	switch {
	case v.Remote == core.Connected:
		return l.Good("on")
	case linkDown(v):
		return l.Bad("down")
	case v.Remote == core.RemoteUnsure:
		return l.Muted("?")
	}
	return l.Faint("–")
}
