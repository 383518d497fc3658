package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"waterbear/tui/look"
)

// goldmark's own tables come in a package whose set-up would add a quarter to the time of every hook.

// cutTable finds a table at the end of a paragraph, and returns its rows of cells, the heading first.
func cutTable(paragraph string) (before string, rows [][]string) {
	lines := strings.Split(strings.TrimSpace(paragraph), "\n")
	isDashes := func(cell string) bool { return strings.Contains(cell, "-") && strings.Trim(cell, "-:") == "" }
	for i := 1; i < len(lines); i++ {
		rule := cellsOf(lines[i])
		heading := cellsOf(lines[i-1])
		if len(rule) != len(heading) || slices.ContainsFunc(rule, func(cell string) bool { return !isDashes(cell) }) {
			continue
		}
		rows = [][]string{heading}
		for _, line := range lines[i+1:] {
			cells := cellsOf(line)
			rows = append(rows, append(cells, make([]string, max(len(heading)-len(cells), 0))...)[:len(heading)])
		}
		return strings.Join(lines[:i-1], "\n"), rows
	}
	return "", nil
}

func cellsOf(line string) (cells []string) {
	const escaped = "\x00" // which clean text never has
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, escaped)
	for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|") {
		cells = append(cells, strings.ReplaceAll(strings.TrimSpace(cell), escaped, "|"))
	}
	return cells
}

// cell inks a cell's text. One such as "-" or "1." is not taken for a list.
func (p page) cell(written string, ink look.Ink) string {
	inner := page{p.Theme, []byte(written)}
	if paragraph, ok := syntax().Parse(text.NewReader(inner.source)).FirstChild().(*ast.Paragraph); ok {
		return inner.inline(paragraph, ink)
	}
	return ink(written)
}

// table gives each row a paragraph of its own where the columns do not fit.
func (p page) table(rows [][]string, width int) (lines []string) {
	ink := p.Bold
	for _, row := range rows {
		for i, written := range row {
			row[i] = p.cell(written, ink)
		}
		ink = p.Plain
	}
	aligned := look.Table(rows)
	if !slices.ContainsFunc(aligned, func(line string) bool { return ansi.StringWidth(line) > width }) {
		return aligned
	}
	for _, row := range rows[1:] {
		for i, cell := range row {
			lines = append(lines, look.Wrap(rows[0][i]+": "+cell, width)...)
		}
		lines = append(lines, "")
	}
	return lines
}
