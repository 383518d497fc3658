package layout

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// rebuildAll recreates the sessions of a dead server all at once, before tmux-continuum can.
func (s *Server) rebuildAll(ctx context.Context, panes []tmux.Pane) (rebuilt bool) {
	lost, wanted := s.lost(ctx, panes)
	if len(lost) == 0 {
		return false
	}
	for i, first := range s.newSessions(ctx, len(panes) > 0, wanted...) {
		err := first.Err
		if err == nil {
			s.rehome(lost[i], first.Pane)
			err = s.rebuild(ctx, *lost[i], first.Pane)
			rebuilt = true
		}
		if err != nil {
			slog.Warn("a tmux session was not rebuilt in full", "session", lost[i].Name, "err", err)
		}
	}
	return rebuilt
}

// lost lists the remembered sessions of which nothing is left, each with the one to make in its place.
func (s *Server) lost(ctx context.Context, panes []tmux.Pane) (lost []*Session, wanted []tmux.Session) {
	taken := sessionNames(panes)
	placed := map[string]bool{}
	for _, p := range panes {
		agent, _ := core.ParseMark(p.Mark)
		placed[agent] = true
	}
	for i, session := range s.layout.Sessions {
		agents := session.agents()
		if session.Server == s.process || !slices.ContainsFunc(agents, s.Wanted) || slices.ContainsFunc(agents, func(id string) bool { return placed[id] }) {
			continue
		}
		if taken[session.Name] && s.resurrects(ctx) {
			continue
		}
		w := session.Windows[0]
		name := freeName(taken, session.Name)
		taken[name] = true
		lost = append(lost, &s.layout.Sessions[i])
		wanted = append(wanted, tmux.Session{Name: name, Width: w.Width, Height: w.Height, First: s.revive(w.Panes[0])})
	}
	return lost, wanted
}

// rehome notes that a session lives again, under the ids of its first pane.
func (s *Server) rehome(session *Session, first tmux.Pane) {
	info, err := proc.Stat(first.Server)
	if err != nil {
		return
	}
	old := session.Home
	session.Home = Home{first.Session, first.SessionID, info.Process}
	for agent, seat := range s.layout.Seats {
		if seat.ID == old.ID && seat.Server == old.Server {
			seat.Home = session.Home
			seat.Window.ID = "" // its windows have new ids
			s.layout.Seats[agent] = seat
		}
	}
}

// rebuild adds the rest of a session to its first pane.
func (s *Server) rebuild(ctx context.Context, session Session, pane tmux.Pane) (err error) {
	var focus string
	for i, w := range session.Windows {
		var failed error
		if i > 0 {
			pane, failed = s.Client.NewWindow(ctx, pane.SessionID, s.revive(w.Panes[0]))
		}
		if failed != nil {
			return errors.Join(err, failed)
		}
		active, failed := s.fill(ctx, pane, w)
		err = errors.Join(err, failed, s.label(ctx, pane, w))
		if w.Active && len(session.Windows) > 1 {
			focus = active
		}
	}
	if focus != "" {
		err = errors.Join(err, s.Client.Focus(ctx, focus))
	}
	return err
}

// revive says what a remembered pane comes back as: a body's place, or a shell in its folder.
func (s *Server) revive(p Pane) tmux.NewPane {
	if p.Agent != "" && s.Wanted(p.Agent) {
		return holder(p.Agent)
	}
	return tmux.NewPane{Dir: p.Dir}
}

// fill adds a window's other panes to its first, and returns the one that had the focus.
func (s *Server) fill(ctx context.Context, pane tmux.Pane, w Window) (active string, err error) {
	active = pane.ID
	if len(w.Panes) == 1 {
		return active, nil
	}
	for _, p := range w.Panes[1:] {
		if pane, err = s.Client.Split(ctx, pane.ID, false, s.revive(p)); err != nil {
			return active, err
		}
		if p.Active {
			active = pane.ID
		}
		if err = s.Client.Arrange(ctx, pane.Window, "tiled"); err != nil { // makes room for the next split
			return active, err
		}
	}
	return active, errors.Join(s.Client.Arrange(ctx, pane.Window, w.Splits), s.Client.Focus(ctx, active))
}
