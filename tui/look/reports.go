package look

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/core/archive/usage"
)

// Fields lays out labelled values, wrapped to a width unless that is 0.
func (t Theme) Fields(fields []core.Field, width int) (lines []string) {
	const labels = 15
	for _, f := range fields {
		label := f.Label
		for _, line := range Wrap(f.Value, max(width-labels, 0)) {
			lines = append(lines, t.Muted(Fit(label, labels))+line)
			label = ""
		}
	}
	return lines
}

// Findings lays out what doctor found.
func (t Theme) Findings(findings []core.Finding, width int) (lines []string) {
	for _, f := range core.Shared(findings) {
		shape := t.Good("✓")
		subject := f.Check
		switch f.Level {
		case core.Problem:
			shape = t.Bad("✗")
		case core.Note:
			shape = t.Warn("!")
		}
		if f.Agent != "" {
			subject = string(f.Agent)
		}
		head := shape + " " + t.Bold(Fit(subject, max(ansi.StringWidth(subject), 10))) + " "
		indent := strings.Repeat(" ", ansi.StringWidth(head))
		for _, line := range Wrap(f.Text, max(width-len(indent), 0)) {
			lines = append(lines, head+line)
			head = indent
		}
		if f.Fix != "" {
			for _, line := range Wrap("→ "+string(f.Fix), max(width-len(indent), 0)) {
				lines = append(lines, indent+t.Accent(line))
			}
		}
	}
	return lines
}

// Usage lays out one grouping of tokens as a table with bars.
func (t Theme) Usage(title string, rows []usage.Row, width int) []string {
	var most int64 = 1
	label := 24
	for _, r := range rows {
		if r.Subagent != "" {
			label = 36
		}
		most = max(most, r.Sum)
	}
	const roomy = 98
	table := [][]string{{t.Bold(title), t.Muted("  input"), t.Muted(" output"), t.Muted("cache write"), t.Muted("cache read"), t.Muted("  total"), ""}}
	for _, r := range rows {
		cell := func(n int64, width int) string { return Right(core.Compact(n), width) }
		bar := strings.Repeat("█", int(r.Sum*20/most))
		if bar == "" {
			bar = "▏"
		}
		table = append(table, []string{Fit(r.Label(), label), cell(r.Input, 7), cell(r.Output, 7), cell(r.CacheWrite, 11), cell(r.CacheRead, 10), t.Bold(cell(r.Sum, 7)), t.Accent(bar)})
	}
	for i, row := range table {
		if width > 0 && width < roomy {
			table[i] = []string{row[0], row[5], row[6]}
		}
	}
	return Table(table)
}

// Passage marks the matches in a passage, with asterisks where there is no colour.
func (t Theme) Passage(p core.Passage) (marked string) {
	at := 0
	for _, mark := range p.Marks {
		if mark[0] < at || mark[1] < mark[0] || mark[1] > len(p.Text) {
			break
		}
		match := t.Bold(t.Warn(p.Text[mark[0]:mark[1]]))
		if len(match) == mark[1]-mark[0] {
			match = "**" + match + "**"
		}
		marked += p.Text[at:mark[0]] + match
		at = mark[1]
	}
	return marked + p.Text[at:]
}
