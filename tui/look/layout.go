package look

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
)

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
