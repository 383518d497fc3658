package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

// live is the picture of one body's screen.
type live struct {
	*app
	feed  feed
	stop  context.CancelFunc
	frame core.Frame
	// folds is set if a row was too long when it was last drawn.
	folds bool
}

// feed identifies a live screen. A new guard or a new body needs a new one.
type feed struct {
	name       string
	pid, guard core.Number
}

type frameMsg struct {
	to    *live
	feed  feed
	frame core.Frame
	more  tea.Cmd
}

// dwell keeps a held arrow key from starting work for every row that it passes.
const dwell = 40 * time.Millisecond

// tune follows another screen, or none.
func (l *live) tune(want feed) tea.Cmd {
	if want == l.feed {
		return nil
	}
	if l.stop != nil {
		l.stop()
	}
	l.feed = want
	l.frame = core.Frame{}
	if want.name == "" {
		return nil
	}
	ctx, stop := context.WithCancel(l.ctx)
	l.stop = stop
	frames := make(latest[frameMsg], 1)
	go func() {
		for pause := dwell; ; pause = 2 * time.Second {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			_ = l.core.Screen(ctx, want.name, func(f core.Frame) { frames.put(frameMsg{l, want, f, frames.next(ctx)}) }) // it is tried again
		}
	}()
	return frames.next(ctx)
}

func (msg frameMsg) show() tea.Cmd {
	if msg.feed != msg.to.feed {
		return nil
	}
	msg.to.frame = msg.frame
	return msg.more
}

func isBlank(row string) bool { return strings.TrimSpace(ansi.Strip(row)) == "" }

// lines fits the screen to a box. Blank rows are squeezed out as far as needed, and a long row
// goes on in the next line, so that nothing is lost.
func (l *live) lines(width, height int) (lines []string, cursor *core.Cell) {
	rows := strings.Split(l.frame.Text, "\n")
	at := core.Cell{Y: -1}
	if l.frame.Cursor != nil {
		at = *l.frame.Cursor
	}
	for len(rows) <= at.Y {
		rows = append(rows, "")
	}
	folded := make([][]string, len(rows))
	extra := -height
	for y, row := range rows {
		folded[y] = foldRow(l.Legible(row), width)
		extra += len(folded[y])
	}
	l.folds = extra > len(rows)-height
	for y, pieces := range folded {
		afterBlank := y == 0 || isBlank(rows[y-1])
		switch {
		case y == at.Y:
			cursor = &core.Cell{X: at.X % width, Y: len(lines) + at.X/width}
			pieces = append(pieces, make([]string, max(at.X/width+1-len(pieces), 0))...)
		case extra > 0 && isBlank(rows[y]) && afterBlank:
			extra--
			continue
		}
		lines = append(lines, pieces...)
	}
	return lines, cursor
}

// foldRow shortens a rule, and the space before something at the right edge, and folds anything else.
func foldRow(row string, width int) []string {
	const wideGap = 20
	plain := ansi.Strip(row)
	over := ansi.StringWidth(strings.TrimRight(plain, " ")) - width
	if over <= 0 {
		return []string{ansi.Truncate(row, width, "")}
	}
	row = ansi.Truncate(row, width+over, "")
	for _, filler := range []string{"─", "╌", "▔", "▁", "━", " "} {
		if run := strings.Repeat(filler, max(over+2, wideGap)); strings.Contains(row, run) {
			return []string{strings.Replace(row, run, run[over*len(filler):], 1)}
		}
	}
	return look.Fold(row, width)
}
