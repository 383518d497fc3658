package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
)

// wall tiles the live screens of the list's rows.
type wall struct {
	*app
	screens map[string]*live
	tiles   []tile
	// hidden counts the rows that have no room.
	hidden int
}

type tile struct {
	row
	rect
	selected bool
}

// onWall reports whether an agent is at work, or waits for a person.
func onWall(v core.AgentView) bool { return v.State == core.Working || v.State.NeedsPerson() }

// follow lays out the page of rows that has the selected one, and follows their screens.
func (w *wall) follow(rows []row, selected int, area rect, s core.Snapshot) tea.Cmd {
	const leastWidth, leastHeight, fullWidth = 56, 8, usualScreen + 4
	down := max(area.h/leastHeight, 1)
	across := max(area.w/fullWidth, 1)
	for across*min(down, 2) < len(rows) && (across+1)*leastWidth <= area.w {
		across++
	}
	across = max(min(across, len(rows)), 1)
	first := max(selected, 0) / (across * down) * across * down
	page := rows[first:min(first+across*down, len(rows))]
	down = (len(page) + across - 1) / across
	w.hidden = len(rows) - len(page)
	w.tiles = nil
	for i, r := range page {
		x := i % across
		y := i / across
		at := rect{x: area.w * x / across, y: area.y + area.h*y/down}
		at.w = area.w*(x+1)/across - at.x
		at.h = area.y + area.h*(y+1)/down - at.y
		w.tiles = append(w.tiles, tile{r, at, first+i == selected})
	}
	return w.tune(s)
}

func (w *wall) tune(s core.Snapshot) tea.Cmd {
	var cmds []tea.Cmd
	kept := map[string]*live{}
	for _, t := range w.tiles {
		if guard := s.GuardOf(t.agent).PID; t.agent.PID != 0 && guard != 0 {
			kept[t.key] = cmp.Or(w.screens[t.key], &live{app: w.app})
			cmds = append(cmds, kept[t.key].tune(feed{t.key, t.agent.PID, guard}))
		}
	}
	for name, screen := range w.screens {
		if kept[name] == nil {
			screen.tune(feed{})
		}
	}
	w.screens = kept
	return tea.Batch(cmds...)
}

func (w *wall) view(area rect) []string {
	if len(w.tiles) == 0 {
		return w.box(w.Bold("Wall"), inked(w.Muted, "Nobody is working, and nobody needs you. Press w for the list.", area.w-4), "", area, w.Faint)
	}
	lines := make([]string, area.h)
	for _, t := range w.tiles {
		for i, line := range w.draw(t) {
			lines[t.y-area.y+i] += line
		}
	}
	return lines
}

func (w *wall) draw(t tile) []string {
	height := max(t.h-2, 0)
	content := inked(w.Plain, string(t.agent.Detail), t.w-4)
	if screen := w.screens[t.key]; screen != nil {
		content, _ = screen.lines(t.w-4, height)
	}
	var hints []string
	above := max(len(content)-height, 0)
	if above > 0 {
		hints = append(hints, fmt.Sprintf("↑ %d more", above))
	}
	edge := w.Faint
	if t.selected {
		edge = w.Accent
		hints = append(hints, "t types here")
	}
	if t.selected && w.hidden > 0 {
		hints = append(hints, core.Count(w.hidden, "more agent")+": j k")
	}
	return w.box(w.Bold(t.key)+" "+w.Label(t.agent.State), content[above:], w.Muted(strings.Join(hints, " · ")), t.rect, edge)
}
