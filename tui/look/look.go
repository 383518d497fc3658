// Package look is the shapes, colours and alignment that the dashboard and the commands share.
package look

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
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
