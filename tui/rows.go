package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

// columns are the widths of the list's columns. One that does not fit is 0.
type columns struct{ name, state, doing, folder, context, remote int }

func (l *list) columns(width int) columns {
	c := columns{name: 5, state: 7}
	for _, r := range l.rows {
		c.name = max(c.name, len(r.agent.Name), len(r.bash), ansi.StringWidth(string(r.session.Title)))
		c.state = max(c.state, len(r.agent.State)+2, len(r.session.State)+2)
	}
	c.name = min(c.name, max(width/6, 10))
	if width >= 72 {
		c.remote = 6
	}
	if width >= 84 {
		c.context = 7
	}
	if width >= 96 {
		c.folder = min(width/5+2, 40)
	}
	c.doing = max(width-(2+c.name+2+c.state+5+2)-c.folder-c.context-c.remote, 0)
	return c
}

func (c columns) line(mark, name, state, age, doing, folder, context, remote string) string {
	line := mark + look.Fit(name, c.name) + "  " + look.Fit(state, c.state) + look.Right(age, 5) + "  " + look.Fit(doing, c.doing)
	if c.folder > 0 {
		line += "  " + look.Fit(folder, c.folder-2)
	}
	if c.context > 0 {
		line += look.Right(context, c.context)
	}
	if c.remote > 0 {
		line += "  " + look.Fit(remote, c.remote-2)
	}
	return line
}

func (l *list) view(r rect) []string {
	shown := max(r.h-3, 1)
	at := l.index()
	c := l.columns(r.w - 4)
	l.top = max(min(l.top, at, len(l.rows)-shown), at-shown+1, 0)
	lines := []string{l.Muted(c.line("  ", "NAME", "STATE", "FOR", "DOING", "FOLDER", "CTX", "RC"))}
	for i := l.top; i < min(l.top+shown, len(l.rows)); i++ {
		lines = append(lines, l.draw(l.rows[i], c, i == at))
	}
	if len(l.rows) == 0 {
		lines = append(lines, l.Muted("  Nothing matches. Esc clears the filter."))
	}
	title := l.Bold("Agents")
	hint := ""
	if l.filtering || l.filter() != "" {
		title += l.Accent("  / ") + l.input.View()
	}
	if len(l.rows) > shown {
		hint = l.Muted(fmt.Sprintf("%d of %d", at+1, len(l.rows)))
	}
	return l.box(title, lines, hint, r, l.Faint)
}

func (l *list) draw(r row, c columns, selected bool) string {
	mark := "  "
	name := l.Plain
	if selected {
		mark = l.Accent("▌ ")
		name = l.Bold
	}
	var line string
	v := r.agent
	s := r.session
	switch {
	case r.heading != "":
		return l.Faint("─ ") + l.Muted(r.heading)
	case r.bash != "":
		line = c.line(mark, name(r.bash), l.Label(core.Unknown), "", l.Muted("kept by the bash waterbear"), "", "", "")
	case v.Name == "":
		about := fmt.Sprintf("pid %d, %s", s.PID, s.Origin)
		line = c.line(mark, name(cmp.Or(string(s.Title), core.Line(filepath.Base(s.Dir)))), l.Label(s.State), l.Muted(l.age(core.Idle, s.Since)),
			l.Muted(about), l.Muted(look.Tail(look.Path(s.Dir, l.home), c.folder-2)), "", "")
	default:
		line = c.line(mark, name(v.Name), l.Label(v.State), l.Muted(l.age(v.State, v.Since)), l.doing(v), l.folder(v, c.folder-2), l.context(v), l.remote(v))
	}
	if selected && l.Selected != "" {
		return l.Selected + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+l.Selected) + ansi.ResetStyle
	}
	return line
}

func (l *list) doing(v core.AgentView) string {
	text := l.Marks(v)
	if !v.RetryAt.IsZero() {
		text += l.Warn("retry in "+core.Span(v.RetryAt.Sub(l.now())+time.Second/2)) + " "
	}
	if _, ink := l.State(v.State); v.State.NeedsPerson() {
		return text + ink(string(v.Detail))
	}
	return text + string(v.Detail)
}

func (l *list) folder(v core.AgentView, width int) string {
	branch := ""
	if v.Branch != "" {
		branch = " " + core.Excerpt(string(v.Branch), max(width/2, 1))
	}
	return l.Muted(look.Tail(look.Path(v.Dir, l.home), width-ansi.StringWidth(branch))) + l.Accent(branch)
}

func (l *list) context(v core.AgentView) string {
	switch {
	case v.Context == 0:
		return ""
	case v.Window == 0:
		return l.Muted(core.Compact(int64(v.Context)))
	case v.Context*100/v.Window >= 80:
		return l.Warn(fmt.Sprint(v.Context*100/v.Window, "%"))
	}
	return l.Muted(fmt.Sprint(max(v.Context*100/v.Window, 1), "%"))
}

func (l *list) remote(v core.AgentView) string {
	switch {
	case v.Remote == core.Connected:
		return l.Good("on")
	case v.Remote == core.Disconnected && v.PID != 0:
		return l.Bad("down")
	case v.Remote == core.RemoteUnsure:
		return l.Muted("?")
	}
	return l.Faint("–")
}
