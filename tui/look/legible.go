package look

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// Legible changes the colours of a program's row where they would be lost on this terminal's
// background, as those of a dark theme are on a light one.
func (t Theme) Legible(row string) string {
	if t.Background == nil {
		return row
	}
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	var pen uv.Style
	var out strings.Builder
	for row != "" {
		at := strings.IndexByte(row, ansi.ESC)
		if at < 0 {
			return out.String() + row
		}
		_, _, size, _ := ansi.DecodeSequence(row[at:], ansi.NormalState, parser)
		uv.ReadStyle(parser.Params(), &pen)
		out.WriteString(row[:at] + ansi.ResetStyle)
		if shown := t.contrasted(pen); !shown.IsZero() {
			out.WriteString(shown.String())
		}
		row = row[at+size:]
	}
	return out.String()
}

func (t Theme) contrasted(pen uv.Style) uv.Style {
	// The first sixteen colours are the terminal's own, and suit it.
	if _, basic := pen.Fg.(ansi.BasicColor); basic {
		return pen
	}
	light := lightness(t.Background) > 0.5
	switch {
	case pen.Bg != nil && pen.Fg == nil && light != (lightness(pen.Bg) > 0.5):
		pen.Fg = t.Background
	case pen.Bg != nil || pen.Fg == nil:
	case light && lightness(pen.Fg) > 0.5:
		pen.Fg = withLightness(pen.Fg, 0.42)
	case !light && lightness(pen.Fg) < 0.35:
		pen.Fg = withLightness(pen.Fg, 0.6)
	}
	return pen
}

func lightness(c color.Color) float64 {
	known, _ := colorful.MakeColor(c)
	l, _, _ := known.Lab()
	return l
}

func withLightness(c color.Color, l float64) color.Color {
	known, _ := colorful.MakeColor(c)
	hue, chroma, _ := known.Hcl()
	return colorful.Hcl(hue, chroma*1.5, l).Clamped()
}
