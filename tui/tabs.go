package tui

import (
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/tui/look"
)

func inked(ink look.Ink, text string, width int) (lines []string) {
	for _, line := range look.Wrap(core.Clean(text), width) {
		lines = append(lines, ink(line))
	}
	return lines
}

func (d *detail) content(width, height int) (lines []string) {
	v := d.row.agent
	switch {
	case d.tab == usageTab:
		return d.usageLines(width)
	case v.Name == "":
		return d.strayLines(width)
	case d.screen.feed.name != "":
		lines, d.cursor = d.screen.lines(width, height)
		return lines
	case d.tab == turnsTab:
		return d.reader.view(width, height)
	case d.tab == changesTab:
		return d.changes.view(width)
	case d.err != nil:
		return inked(d.Bad, d.err.Error(), width)
	case d.details.Name != v.Name:
		return []string{d.Muted("Loading…")}
	}
	details := d.details
	details.AgentView = v
	switch d.tab {
	case twinTab:
		return d.Fields(append(details.Card.Fields(), details.Lineage()...), width)
	case settingsTab:
		return d.Fields(details.Fields(), width)
	case historyTab:
		return d.historyLines(width)
	}
	return d.absentLines(width)
}

// absentLines stands in for the screen of an agent that has none.
func (d *detail) absentLines(width int) []string {
	v := d.row.agent
	if v.PID != 0 {
		return inked(d.Muted, "The live screen needs the guard. Enter attaches, and S starts the guard.", width)
	}
	lines := append([]string{d.Label(v.State) + d.countdown()}, inked(d.Plain, string(v.Detail), width)...)
	if v.State == core.Stopped {
		return append(lines, d.Accent("s")+" starts it again, in the same conversation.")
	}
	return append(append(lines, ""), d.historyLines(width)...)
}

func (d *detail) countdown() string {
	if at := d.row.agent.RetryAt; !at.IsZero() {
		return d.Warn(" · next try in "+core.Span(at.Sub(d.now())+time.Second/2)) + d.Muted(" · r tries now")
	}
	return ""
}

func (d *detail) strayLines(width int) []string {
	s := d.row.session
	text := "The bash waterbear keeps this agent. Press p to take it over, with its settings and its conversation."
	var fields []core.Field
	if d.row.bash == "" {
		text = "Nothing brings this session back if it ends. Press p to keep it alive: once its turn is over, the same conversation carries on in tmux."
		fields = []core.Field{{Label: "folder", Value: look.Path(s.Dir, d.home)}, {Label: "conversation", Value: core.Line(s.SessionID)}}
	}
	return slices.Concat(inked(d.Plain, text, width), []string{""}, d.Fields(fields, width))
}

// historyLines is a timeline, the newest first, with the screen of the last death.
func (d *detail) historyLines(width int) (lines []string) {
	if count := d.countdown(); count != "" && d.tab == historyTab {
		lines = append(lines, d.Label(d.row.agent.State)+count, "")
	}
	const stamp = "Jan _2 15:04:05"
	rail := strings.Repeat(" ", len(stamp)+1) + d.Faint("│") + " "
	shown := false
	for _, e := range slices.Backward(d.details.History) {
		shape, ink := d.Event(e.Type)
		head := d.Muted(e.Time.Local().Format(stamp)) + " " + ink(shape) + " "
		for i, line := range look.Wrap(string(e.Type)+": "+core.Line(string(e.Text)), width-len(stamp)-3) {
			if what, rest, _ := strings.Cut(line, ":"); i == 0 {
				line = ink(what) + rest
			}
			lines = append(lines, head+line)
			head = rail
		}
		if e.Screen != "" && !shown {
			rows := slices.DeleteFunc(strings.Split(core.Clean(e.Screen), "\n"), func(row string) bool { return row == "" })
			for _, row := range rows[max(len(rows)-10, 0):] {
				lines = append(lines, rail+d.Faint("▏")+d.Muted(strings.ReplaceAll(row, "\t", " ")))
			}
			shown = true
		}
	}
	return lines
}

func (d *detail) usageLines(width int) []string {
	switch {
	case d.usage == nil:
		return []string{d.Muted("Counting…")}
	case len(d.usage) == 0:
		return []string{d.Muted("No tokens were used in the last 7 days.")}
	}
	lines := d.Usage("Last 7 days, by agent", usage.Group(d.usage, usage.ByAgent), width)
	rows := d.usage
	whose := "All"
	if _, name := core.SplitHost(d.row.agent.Name); name != "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r usage.Row) bool { return string(r.Agent) != name })
		whose = name
	}
	if len(rows) == 0 {
		return lines
	}
	return slices.Concat(
		d.Usage(look.Fit(whose+", by model", 24), usage.Group(rows, usage.ByModel), width), []string{""},
		d.Usage(look.Fit(whose+", by day", 24), usage.Group(rows, usage.ByDay), width), []string{""}, lines)
}
