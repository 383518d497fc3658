package main

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"waterbear/core/kind/screen"
)

const (
	cellWidth, cellHeight = 8.4, 18.0
	margin                = 16.0
)

// strokes draws the frames as lines, from the middle of a cell, since fonts leave gaps between them.
var strokes = map[string]string{
	"│": "m0 -9v18",
	"╭": "m0 9v-4.8q0 -4.2 4.2 -4.2", "╮": "m0 9v-4.8q0 -4.2 -4.2 -4.2", "╰": "m0 -9v4.8q0 4.2 4.2 4.2", "╯": "m0 -9v4.8q0 4.2 -4.2 4.2",
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// svg draws a captured screen, with every character in its own cell.
func svg(captured string, colours palette) string {
	styled := uv.NewStyledString(screen.Parse(captured).Styled())
	size := styled.Bounds()
	cells := uv.NewScreenBuffer(size.Dx(), size.Dy())
	styled.Draw(cells, size)

	var out strings.Builder
	width := float64(size.Dx())*cellWidth + 2*margin
	height := float64(size.Dy())*cellHeight + 2*margin
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace" font-size="13.95">`+
		`<rect width="100%%" height="100%%" rx="10" fill="%s"/>`+"\n", width, height, colours.background)
	for y := range size.Dy() {
		for x := 0; x < size.Dx(); {
			// A run is one word, one stretch of a frame or one other character, in one style.
			first := cells.CellAt(x, y)
			run := 1
			for x+run < size.Dx() && joins(first, cells.CellAt(x+run, y)) {
				run++
			}
			var text strings.Builder
			for i := range run {
				text.WriteString(cells.CellAt(x+i, y).Content)
			}
			run = max(run, first.Width)
			colours.draw(&out, first, text.String(), margin+float64(x)*cellWidth, margin+float64(y)*cellHeight, float64(run)*cellWidth)
			x += run
		}
		out.WriteString("\n")
	}
	return out.String() + "</svg>\n"
}

func joins(a, b *uv.Cell) bool {
	word := func(c *uv.Cell) bool { return len(c.Content) == 1 && c.Content != " " }
	words := word(a) && word(b)
	filler := a.Content == " " || a.Content == "─" || a.Content == "╌"
	repeated := a.Content == b.Content && filler
	alike := words || repeated
	return a.Style.Equal(&b.Style) && alike
}

func (colours palette) draw(out *strings.Builder, c *uv.Cell, text string, x, y, width float64) {
	ink := hex(c.Style.Fg, colours.foreground)
	paper := hex(c.Style.Bg, colours.background)
	extra := ""
	if c.Style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if c.Style.Attrs&uv.AttrBold != 0 {
		extra += ` font-weight="bold"`
	}
	if c.Style.Attrs&uv.AttrFaint != 0 {
		extra += ` opacity=".6"`
	}
	if paper != colours.background {
		fmt.Fprintf(out, `<rect x="%.1f" y="%.0f" width="%.1f" height="%.0f" fill="%s"/>`, x, y, width+0.6, cellHeight, paper)
	}
	switch stroke := strokes[c.Content]; {
	case c.Content == "─" || c.Content == "╌":
		dashes := map[string]string{"╌": ` stroke-dasharray="3"`}[c.Content]
		fmt.Fprintf(out, `<path d="M%.1f %.0fh%.1f" stroke="%s"%s/>`, x, y+cellHeight/2, width, ink, extra+dashes)
	case stroke != "":
		fmt.Fprintf(out, `<path d="M%.1f %.0f%s" fill="none" stroke="%s"%s/>`, x+cellWidth/2, y+cellHeight/2, stroke, ink, extra)
	case strings.TrimSpace(text) != "":
		fmt.Fprintf(out, `<text x="%.1f" y="%.1f" fill="%s"%s>%s</text>`, x, y+13.5, ink, extra, html.EscapeString(text))
	}
}
