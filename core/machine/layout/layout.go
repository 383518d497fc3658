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
	Name   string `json:"name,omitempty"`
	Splits string `json:"splits"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Active bool   `json:"active,omitempty"`
	Panes  []Pane `json:"panes"`
}

// Pane is a tmux pane. What it runs is not kept, since it is never run again.
type Pane struct {
	Agent  string `json:"agent,omitempty"`
	Dir    string `json:"dir"`
	Active bool   `json:"active,omitempty"`
	PID    int    `json:"pid,omitempty"`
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

func group(server core.Process, panes []tmux.Pane) (sessions []Session) {
	for _, p := range panes {
		if len(sessions) == 0 || sessions[len(sessions)-1].ID != p.SessionID {
			sessions = append(sessions, Session{Home: Home{p.Session, p.SessionID, server}})
		}
		s := &sessions[len(sessions)-1]
		if len(s.Windows) == 0 || s.Windows[len(s.Windows)-1].ID != p.Window {
			w := Window{ID: p.Window, Index: p.WindowIndex, Splits: p.Layout, Width: p.Width, Height: p.Height, Active: p.WindowActive}
			if !p.AutoName {
				w.Name = p.WindowName
			}
			s.Windows = append(s.Windows, w)
		}
		w := &s.Windows[len(s.Windows)-1]
		pane := Pane{Active: p.Active}
		pane.Agent, _ = core.ParseMark(p.Mark)
		if pane.Agent == "" {
			pane.Dir = p.Dir
			pane.PID = p.PID
		}
		w.Panes = append(w.Panes, pane)
	}
	return sessions
}
