// Package look is the shapes, colours and alignment that the dashboard and the commands share.
package look

import (
	"image/color"
	"regexp"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/core/archive/usage"
)

// Ink styles a piece of text.
type Ink func(string) string

// Theme is a set of inks.
type Theme struct {
	Plain, Bold, Muted, Faint            Ink
	Accent, Good, Warn, Bad, Busy, Other Ink
	Badge                                Ink
	// Selected is the sequence that sets the selected row's background, if there is one.
	Selected string
	// Background is nil until the terminal has said whether it is light or dark.
	Background color.Color
}

func plain(s string) string { return s }

func ink(style ansi.Style) Ink {
	open := style.String()
	return func(s string) string {
		if s == "" {
			return ""
		}
		return open + s + ansi.ResetStyle
	}
}

func coloured(c color.Color) Ink { return ink(ansi.Style{}.ForegroundColor(c)) }

// None adds nothing, for output that is not a terminal.
func None() Theme {
	return Theme{plain, plain, plain, plain, plain, plain, plain, plain, plain, plain, plain, "", nil}
}

// Basic uses the terminal's own palette, which suits whatever background it has.
func Basic() Theme {
	faint := ink(ansi.Style{}.Faint())
	return Theme{
		Plain: plain, Bold: ink(ansi.Style{}.Bold()), Muted: faint, Faint: faint,
		Accent: coloured(ansi.Cyan), Good: coloured(ansi.Green), Warn: coloured(ansi.Yellow), Bad: coloured(ansi.Red),
		Busy: coloured(ansi.Blue), Other: coloured(ansi.Magenta), Badge: ink(ansi.Style{}.Bold().Reverse(true)),
	}
}

// For is tuned to a background that is known.
func For(dark bool) Theme {
	pick := func(onLight, onDark string) color.Color {
		return lipgloss.LightDark(dark)(lipgloss.Color(onLight), lipgloss.Color(onDark))
	}
	t := Basic()
	accent := pick("#00796b", "#5eead4")
	t.Background = pick("#ffffff", "#000000")
	t.Muted = coloured(pick("#5b6472", "#8b93a7"))
	t.Faint = coloured(pick("#b4bac4", "#464e63"))
	t.Accent = coloured(accent)
	t.Good = coloured(pick("#1a7f37", "#86e08a"))
	t.Warn = coloured(pick("#9a6700", "#f5c451"))
	t.Bad = coloured(pick("#cf222e", "#ff7b86"))
	t.Busy = coloured(pick("#0969da", "#7ab7ff"))
	t.Other = coloured(pick("#8250df", "#c9a7ff"))
	t.Badge = ink(ansi.Style{}.Bold().Reverse(true).ForegroundColor(accent))
	t.Selected = ansi.Style{}.BackgroundColor(pick("#e4e9f0", "#272d3f")).String()
	return t
}

// State gives a state's shape and ink. Each has its own shape, so none depends on colour.
func (t Theme) State(s core.State) (shape string, ink Ink) {
	switch s {
	case core.Blocked:
		return "◆", t.Warn
	case core.NeedsLogin:
		return "▲", t.Bad
	case core.CrashLoop:
		return "↻", t.Bad
	case core.Broken:
		return "✗", t.Bad
	case core.Failed:
		return "!", t.Bad
	case core.Stuck:
		return "≡", t.Bad
	case core.Done:
		return "✓", t.Good
	case core.Working:
		return "●", t.Busy
	case core.Starting:
		return "◐", t.Busy
	case core.Limited:
		return "◔", t.Other
	case core.Waiting:
		return "◇", t.Other
	case core.Idle:
		return "○", t.Muted
	case core.Stopped:
		return "■", t.Muted
	}
	return "?", t.Muted
}

// Label is a state with its shape.
func (t Theme) Label(s core.State) string {
	shape, ink := t.State(s)
	return ink(shape + " " + string(s))
}

// Marks is an agent's marks, each followed by a space.
func (t Theme) Marks(v core.AgentView) (text string) {
	for _, mark := range v.Marks() {
		text += t.Other("["+mark+"]") + " "
	}
	return text
}

// Event gives the shape and ink of a line in a history.
func (t Theme) Event(e core.EventType) (shape string, ink Ink) {
	switch e {
	case core.EventStarted:
		return "●", t.Good
	case core.EventDied:
		return "✗", t.Bad
	case core.EventEnded, core.EventUninstalled:
		return "■", t.Muted
	case core.EventPinned:
		return "◆", t.Other
	}
	return "○", t.Accent
}

// Fit cuts or pads text to exactly so many cells.
func Fit(s string, width int) string {
	w := ansi.StringWidth(s)
	if w > width {
		s = ansi.Truncate(s, max(width, 0), "…")
		w = ansi.StringWidth(s)
	}
	return s + strings.Repeat(" ", max(width-w, 0))
}

// Right is Fit, aligned to the right.
func Right(s string, width int) string {
	return Fit(strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))+s, width)
}

// Tail cuts text from the left, which suits a path.
func Tail(s string, width int) string {
	if over := ansi.StringWidth(s) - width; over > 0 {
		return ansi.TruncateLeft(s, over+2, "…")
	}
	return s
}

// Wrap breaks text into lines, of which none is too long. A width of 0 leaves it as it is.
func Wrap(s string, width int) []string {
	return Fold(ansi.Wrap(strings.ReplaceAll(s, "\t", "    "), width, ""), width)
}

// Fold breaks text at exactly the width, and keeps every character. Each line stands alone, with its colours.
func Fold(s string, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(s, "\t", "    "), "\n") {
		if width < 2 || ansi.StringWidth(line) <= width {
			lines = append(lines, line)
			continue
		}
		styles := ""
		for piece := range strings.SplitSeq(ansi.Hardwrap(line, width, true), "\n") {
			piece = styles + piece
			styles = openStyles(piece)
			if styles != "" {
				piece += ansi.ResetStyle
			}
			lines = append(lines, piece)
		}
	}
	return lines
}

var style = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;:]*m") })

// openStyles are the sequences that are still in force at the end of a text.
func openStyles(s string) string {
	if at := strings.LastIndex(s, ansi.ResetStyle); at >= 0 {
		s = s[at+len(ansi.ResetStyle):]
	}
	return strings.Join(style().FindAllString(s, -1), "")
}

// Path shortens the user's home to ~.
func Path(path, home string) string { return core.Line(core.Abbreviate(path, home)) }

// Table aligns rows of cells. The last column is not padded.
func Table(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell)
			if i < len(row)-1 {
				line.WriteString(strings.Repeat(" ", widths[i]+2-ansi.StringWidth(cell)))
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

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
