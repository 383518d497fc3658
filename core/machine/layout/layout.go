// Package layout remembers where bodies sit in a tmux server, and finds a pane for each launch.
package layout

import (
	"maps"
	"slices"

	"waterbear/core"
	"waterbear/tmux"
)

// Layout is the remembered part of a server: each session that holds a body.
type Layout struct {
	Sessions []Session `json:"sessions"`
	// Seats says where each agent was last seen, by agent id. A seat outlasts its pane.
	Seats map[string]Seat `json:"seats"`
}

// Seat is the window that an agent was last seen in, and that window's session.
type Seat struct {
	Home
	Window Window `json:"window"`
}

// Home identifies a session. tmux reuses ids after a restart, so the server is part of it.
type Home struct {
	Name   string       `json:"name"`
	ID     string       `json:"id"`
	Server core.Process `json:"server"`
}

// Session is a tmux session.
type Session struct {
	Home
	Windows []Window `json:"windows"`
}

// Window is a tmux window. Name is empty where tmux names it automatically.
type Window struct {
	ID     string `json:"id"`
	Index  int    `json:"index"`
	Name   string `json:"name,omitzero"`
	Splits string `json:"splits"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Active bool   `json:"active,omitzero"`
	Panes  []Pane `json:"panes"`
}

// Pane is a tmux pane. What it runs is not kept, since it is never run again.
type Pane struct {
	Agent  string `json:"agent,omitzero"`
	Dir    string `json:"dir"`
	Active bool   `json:"active,omitzero"`
	PID    int    `json:"pid,omitzero"`
}

// index is an agent's place in the window, or -1.
func (w Window) index(agent string) int {
	return slices.IndexFunc(w.Panes, func(p Pane) bool { return p.Agent == agent })
}

func (s Session) agents() (agents []string) {
	for _, w := range s.Windows {
		for _, p := range w.Panes {
			if p.Agent != "" {
				agents = append(agents, p.Agent)
			}
		}
	}
	return agents
}

// next is the layout after a look at a live server. A session of an earlier server is kept for
// as long as one of its agents is wanted and has no pane in this one.
func (l Layout) next(server core.Process, panes []tmux.Pane, wanted func(agent string) bool) Layout {
	next := Layout{Seats: map[string]Seat{}}
	maps.Copy(next.Seats, l.Seats)
	placed := map[string]bool{}
	for _, s := range group(server, panes) {
		// Grouped sessions show the same panes, and only the first is rebuilt.
		agents := slices.DeleteFunc(s.agents(), func(agent string) bool { return placed[agent] || !wanted(agent) })
		for _, agent := range agents {
			in := slices.IndexFunc(s.Windows, func(w Window) bool { return w.index(agent) >= 0 })
			placed[agent] = true
			next.Seats[agent] = Seat{s.Home, s.Windows[in]}
		}
		if len(agents) > 0 {
			next.Sessions = append(next.Sessions, s)
		}
	}
	for _, s := range l.Sessions {
		if s.Server != server && slices.ContainsFunc(s.agents(), func(agent string) bool { return wanted(agent) && !placed[agent] }) {
			next.Sessions = append(next.Sessions, s)
		}
	}
	return next
}

// runs splits a listing where a key changes.
func runs(panes []tmux.Pane, key func(tmux.Pane) string) (all [][]tmux.Pane) {
	start := 0
	for i, p := range panes {
		if last := i == len(panes)-1; last || key(panes[i+1]) != key(p) {
			all = append(all, panes[start:i+1])
			start = i + 1
		}
	}
	return all
}

func group(server core.Process, panes []tmux.Pane) (sessions []Session) {
	for _, inSession := range runs(panes, func(p tmux.Pane) string { return p.SessionID }) {
		s := Session{Home: Home{inSession[0].Session, inSession[0].SessionID, server}}
		var floating []Window
		for _, inWindow := range runs(inSession, func(p tmux.Pane) string { return p.Window }) {
			tiled, rest := windowOf(inWindow)
			if len(tiled.Panes) > 0 {
				s.Windows = append(s.Windows, tiled)
			}
			floating = append(floating, rest...)
		}
		s.Windows = append(s.Windows, floating...)
		sessions = append(sessions, s)
	}
	return sessions
}

// anyIndex is that of a window which a floating pane comes back in.
const anyIndex = -1

func windowOf(panes []tmux.Pane) (w Window, floating []Window) {
	first := panes[0]
	tiling := tmux.TilingOf(first.Layout)
	w = Window{ID: first.Window, Index: first.WindowIndex, Splits: tiling.Layout, Width: first.Width, Height: first.Height, Active: first.WindowActive}
	if !first.AutoName {
		w.Name = first.WindowName
	}
	for _, p := range inOrder(panes) {
		pane := Pane{Active: p.Active}
		pane.Agent, _ = core.ParseMark(p.Mark)
		if pane.Agent == "" {
			pane.Dir = p.Dir
			pane.PID = p.PID
		}
		if slices.Contains(tiling.Panes, p.ID) {
			w.Panes = append(w.Panes, pane)
		} else {
			floating = append(floating, Window{Index: anyIndex, Width: p.Width, Height: p.Height, Panes: []Pane{pane}})
		}
	}
	return w, floating
}

// inOrder puts one window's panes in the order of its layout, after any that float.
func inOrder(panes []tmux.Pane) []tmux.Pane {
	if len(panes) < 2 {
		return panes
	}
	order := tmux.TilingOf(panes[0].Layout).Panes
	return slices.SortedStableFunc(slices.Values(panes), func(a, b tmux.Pane) int { return slices.Index(order, a.ID) - slices.Index(order, b.ID) })
}
