// Package screen turns a captured pane into lines that are safe to show and easy to match.
package screen

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"waterbear/core"
)

// Line is one row of a screen.
type Line struct {
	Text string
	// Solid leaves out dim text, which programs use for hints that nobody typed.
	Solid string
	// Styled keeps colours, and stands alone: it opens with the style that it inherits.
	Styled string
	// Caret is set where one cell is drawn in reverse, as the cursor in a text field is.
	Caret bool
}

// Lines is a screen, top first, without the blank rows at the bottom.
type Lines []Line

// Text is the screen without styles.
func (ls Lines) Text() string { return ls.join(func(l Line) string { return l.Text }) }

// Solid is the screen without styles or hints.
func (ls Lines) Solid() string { return ls.join(func(l Line) string { return l.Solid }) }

// Styled is the screen with its colours, and no other control sequence.
func (ls Lines) Styled() string { return ls.join(func(l Line) string { return l.Styled }) }

func (ls Lines) join(part func(Line) string) string {
	rows := make([]string, len(ls))
	for i, l := range ls {
		rows[i] = part(l)
	}
	return strings.Join(rows, "\n")
}

// Parse reads what `capture-pane -e` prints, in which styles carry over from row to row.
func Parse(captured string) (lines Lines) {
	var pen pen
	for row := range strings.SplitSeq(captured, "\n") {
		if !strings.HasPrefix(row, "Pane is dead (") && !strings.Contains(row, "mPane is dead (") {
			lines = append(lines, pen.draw(row))
		}
	}
	for len(lines) > 0 && lines[len(lines)-1].Text == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func (p *pen) draw(row string) Line {
	var text, solid, styled strings.Builder
	styled.WriteString(p.String())
	cursor := ""
	caret := false
	for row != "" {
		run, params, rest := cutStyle(row)
		run = core.Clean(run)
		row = rest
		text.WriteString(run)
		styled.WriteString(run)
		switch {
		case run == "":
		case p.dim:
			cursor = "" // a hint's first character is under the cursor, where it is not dim
		case p.reverse && utf8.RuneCountInString(run) == 1:
			solid.WriteString(cursor)
			cursor = run
			caret = true
		default:
			solid.WriteString(cursor + run)
			cursor = ""
		}
		if params != "" {
			p.apply(params)
			styled.WriteString("\x1b[" + params + "m")
		}
	}
	return Line{
		Caret:  caret,
		Text:   strings.TrimRightFunc(text.String(), unicode.IsSpace),
		Solid:  strings.TrimRightFunc(solid.String()+cursor, unicode.IsSpace),
		Styled: styled.String() + "\x1b[m",
	}
}

// cutStyle splits a row at its first style sequence.
func cutStyle(row string) (before, params, after string) {
	for from := 0; ; {
		i := strings.Index(row[from:], "\x1b[")
		if i < 0 {
			return row, "", ""
		}
		from += i + 2
		end := strings.TrimLeft(row[from:], "0123456789;:")
		if after, ok := strings.CutPrefix(end, "m"); ok {
			return row[:from-2], cmp.Or(row[from:len(row)-len(end)], "0"), after
		}
	}
}
