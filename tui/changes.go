package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/tui/look"
)

// changes is the tab with a checkout's files and their diff.
type changes struct {
	*app
	folder string
	// counts is that of the checkout when the diff was asked for.
	counts int
	files  []core.FileChange
	loaded bool
	err    error

	// lines are laid out for this width, and starts has the first of each file's.
	width  int
	lines  []string
	starts []int
}

type diffMsg struct {
	to     *changes
	counts int
	files  []core.FileChange
	err    error
}

func (c *changes) load(counts int) tea.Cmd {
	if counts == c.counts {
		return nil
	}
	c.counts = counts
	return func() tea.Msg {
		files, err := c.core.Diff(c.ctx, c.folder)
		return diffMsg{c, counts, files, err}
	}
}

func (msg diffMsg) show() {
	if c := msg.to; msg.counts == c.counts {
		c.files = msg.files
		c.err = msg.err
		c.loaded = true
		c.width = 0
	}
}

func (c *changes) view(width int) []string {
	switch {
	case c.err != nil:
		return inked(c.Muted, "There is no diff: "+c.err.Error()+".", width)
	case !c.loaded:
		return []string{c.Muted("Loading…")}
	case len(c.files) == 0:
		return []string{c.Muted("Nothing has changed since the last commit.")}
	case width != c.width:
		c.layOut(width)
	}
	return c.lines
}

func (c *changes) layOut(width int) {
	const counts = 13
	c.width = width
	c.lines = nil
	c.starts = nil
	for _, f := range c.files {
		c.lines = append(c.lines, look.Fit(c.counted(f.Added, f.Removed), counts)+look.Tail(c.name(f), width-counts))
	}
	for _, f := range c.files {
		c.starts = append(c.starts, len(c.lines)+1)
		c.lines = append(c.lines, "", c.Bold(look.Tail(c.name(f), width)))
		c.lines = append(c.lines, c.patchLines(f, width)...)
	}
}

func (c *changes) name(f core.FileChange) string {
	if f.New {
		return core.Line(f.Path) + c.Muted(" (new)")
	}
	return core.Line(f.Path)
}

func (c *changes) patchLines(f core.FileChange, width int) (lines []string) {
	inks := map[byte]look.Ink{'+': c.Good, '-': c.Bad, '@': c.Accent}
	for line := range strings.Lines(core.Spelled(f.Patch)) {
		ink := inks[line[0]]
		if ink == nil {
			ink = c.Plain
		}
		for _, piece := range look.Fold(strings.TrimSuffix(line, "\n"), width) {
			lines = append(lines, ink(piece))
		}
	}
	switch {
	case f.Cut:
		return append(lines, c.Warn("The rest is too long to show. ! opens a shell there."))
	case f.Binary:
		return []string{c.Muted("It is not text.")}
	}
	return lines
}

// next is the first line of the file after, or before, a line.
func (c *changes) next(from, direction int) int {
	i, at := slices.BinarySearch(c.starts, from)
	if direction < 0 || at {
		i += direction
	}
	switch {
	case i < 0:
		return 0
	case i >= len(c.starts):
		return from
	}
	return c.starts[i]
}
