package tui

import (
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

// columns are the widths of the list's columns. One that is empty, or does not fit, is 0.
type columns struct{ name, state, doing, folder, changes, context, remote int }

// cells are the texts of one line.
type cells struct{ mark, name, state, age, doing, folder, changes, context, remote string }

func (l *list) columns(width int) columns {
	const ample = 26
	c := columns{name: 5, state: 7}
	var down bool
	for _, r := range l.rows {
		v := r.agent
		known := l.checkouts.of(v.Dir)
		c.name = max(c.name, len(v.Name), len(r.bash), ansi.StringWidth(string(r.session.Title)))
		c.state = max(c.state, len(v.State)+2, len(r.session.State)+2)
		c.folder = max(c.folder, len(look.Path(v.Dir+r.session.Dir, l.home))+len(l.branch(v))+3, 8)
		if known.Files > 0 {
			c.changes = max(c.changes, ansi.StringWidth(l.changes(v))+2, 9)
		}
		if v.Context != 0 {
			c.context = 6
		}
		if v.Remote == core.Connected || v.Remote == core.Disconnected {
			c.remote = 6
		}
		down = down || linkDown(v)
	}
	c.name = min(c.name, max(width/5, 12))
	c.folder = min(c.folder, width/4+2, 44)
	optional := []*int{&c.context, &c.remote, &c.changes, &c.folder}
	if down {
		optional = []*int{&c.context, &c.changes, &c.folder, &c.remote}
	}
	c.doing = width - (2 + c.name + 2 + c.state + 5 + 2) - c.folder - c.changes - c.context - c.remote
	for _, column := range optional {
		if c.doing < min(ample, width/4) {
			c.doing += *column
			*column = 0
		}
	}
	return c
}

func linkDown(v core.AgentView) bool { return v.Remote == core.Disconnected && v.PID != 0 }

func (c columns) line(text cells) string {
	line := text.mark + look.Fit(text.name, c.name) + "  " + look.Fit(text.state, c.state) + look.Right(text.age, 5) + "  " + look.Fit(text.doing, c.doing)
	if c.folder > 0 {
		line += "  " + look.Fit(text.folder, c.folder-2)
	}
	if c.changes > 0 {
		line += "  " + look.Fit(text.changes, c.changes-2)
	}
	if c.context > 0 {
		line += look.Right(text.context, c.context)
	}
	if c.remote > 0 {
		line += "  " + look.Fit(text.remote, c.remote-2)
	}
	return line
}
