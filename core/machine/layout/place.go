package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// A new session is wide, since Claude Code hides parts of its footer in a narrow pane.
const width, height = 160, 48

// holder keeps an agent's place until its body is launched there.
func holder(agent string) tmux.NewPane {
	return tmux.NewPane{Process: tmux.Process{"sleep", "10"}, Mark: core.Reservation(agent)}
}

func paneOf(panes []tmux.Pane, agent string) (tmux.Pane, bool) {
	i := slices.IndexFunc(panes, func(p tmux.Pane) bool { id, _ := core.ParseMark(p.Mark); return id == agent })
	if i < 0 {
		return tmux.Pane{}, false
	}
	return panes[i], true
}

func where(panes []tmux.Pane, is func(tmux.Pane) bool) []tmux.Pane {
	return slices.DeleteFunc(slices.Clone(panes), func(p tmux.Pane) bool { return !is(p) })
}

func named(panes []tmux.Pane, session string) []tmux.Pane {
	return where(panes, func(p tmux.Pane) bool { return p.Session == session })
}

// Close closes an agent's pane. Only a mark proves whose a pane is.
func (s *Server) Close(ctx context.Context, agent string) error {
	s.Remember(ctx)
	panes, err := s.Client.Marked(ctx, core.Reservation(agent))
	if len(panes) > 0 {
		return s.Client.Kill(ctx, panes[0].ID)
	}
	return err
}

// Place returns the pane to launch an agent in: its own, or a new one where it was last seen.
// After the server's death, the first call rebuilds every remembered session.
func (s *Server) Place(ctx context.Context, a core.Agent) (pane string, err error) {
	err = s.do(ctx, func() error {
		pane, err = s.place(ctx, a)
		return err
	})
	return pane, err
}

func (s *Server) place(ctx context.Context, a core.Agent) (string, error) {
	panes, err := s.panes(ctx)
	if _, ok := paneOf(panes, a.ID); !ok && err == nil && s.rebuildAll(ctx, panes) {
		panes, err = s.panes(ctx)
	}
	if p, ok := paneOf(panes, a.ID); ok || err != nil {
		return p.ID, err
	}

	h := s.layout.Seats[a.ID]
	name := cmp.Or(h.Name, a.Name)
	session := where(panes, func(p tmux.Pane) bool { return p.SessionID == h.ID && h.Server == s.process })
	if namesake := named(panes, name); len(namesake) > 0 && h.Name != "" && s.resurrects(ctx) {
		if p, ok := s.standIn(namesake, a); ok {
			return p, nil
		}
		session = namesake
		h.Window.ID = ""
		s.layout.Seats[a.ID] = h
	}
	var pane tmux.Pane
	if len(session) > 0 {
		pane, err = s.rejoin(ctx, session, a.ID)
	} else {
		pane, err = s.newSession(ctx, panes, freeName(panes, name), width, height, holder(a.ID))
	}
	return pane.ID, err
}

// freeName leaves a session that is not ours alone, and still brings the agent back.
func freeName(panes []tmux.Pane, name string) string {
	free := name
	for n := 2; len(named(panes, free)) > 0; n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

func (s *Server) newSession(ctx context.Context, panes []tmux.Pane, name string, w, h int, first tmux.NewPane) (tmux.Pane, error) {
	plain := s.Client
	plain.Wrap = nil
	if len(panes) == 0 && len(s.Client.Wrap) > 0 {
		pane, err := s.Client.NewSession(ctx, name, w, h, first)
		if err == nil {
			return pane, nil
		}
		slog.Warn("tmux could not be started in a scope of its own", "err", err)
	}
	return plain.NewSession(ctx, name, w, h, first)
}

// resurrects reports whether tmux-resurrect is loaded, which recreates our sessions as shells.
func (s *Server) resurrects(ctx context.Context) bool {
	script, _ := s.Client.Option(ctx, "@resurrect-restore-script-path")
	return script != ""
}

// standIn finds the idle shell that tmux-resurrect put in a body's place.
func (s *Server) standIn(session []tmux.Pane, a core.Agent) (string, bool) {
	w := s.layout.Seats[a.ID].Window
	at := w.index(a.ID)
	now := where(session, func(p tmux.Pane) bool { return p.WindowIndex == w.Index })
	if at < 0 || len(now) != len(w.Panes) {
		return "", false
	}
	p := now[at]
	return p.ID, p.Mark == "" && p.Dir == a.Spec.Dir && len(proc.Children(p.PID)) == 0
}

// rejoin makes a pane in a session that is still there: in its old place if its window is too.
func (s *Server) rejoin(ctx context.Context, session []tmux.Pane, agent string) (tmux.Pane, error) {
	w := s.layout.Seats[agent].Window
	at := w.index(agent)
	if rest := where(session, func(p tmux.Pane) bool { return p.Window == w.ID }); len(rest) > 0 {
		if pane, err := s.Client.Split(ctx, rest[min(max(at-1, 0), len(rest)-1)].ID, at == 0, holder(agent)); err == nil {
			if len(rest)+1 == len(w.Panes) {
				_ = s.Client.Arrange(ctx, pane.Window, w.Splits) // it has a pane, which matters more than its size
			}
			return pane, nil
		}
	}
	pane, err := s.Client.NewWindow(ctx, session[0].Session, holder(agent))
	if err == nil && at >= 0 {
		_ = s.label(ctx, pane, w) // its index may have been taken meanwhile
	}
	return pane, err
}

func (s *Server) label(ctx context.Context, pane tmux.Pane, w Window) (err error) {
	if w.Name != "" {
		err = s.Client.NameWindow(ctx, pane.Window, w.Name)
	}
	if pane.WindowIndex != w.Index {
		err = errors.Join(err, s.Client.MoveWindow(ctx, pane.Window, pane.Session, w.Index))
	}
	return err
}

// rebuildAll recreates the sessions of a dead server all at once, before tmux-continuum can.
func (s *Server) rebuildAll(ctx context.Context, panes []tmux.Pane) (rebuilt bool) {
	for i, session := range s.layout.Sessions {
		lost := slices.ContainsFunc(session.agents(), s.Wanted) &&
			!slices.ContainsFunc(session.agents(), func(agent string) bool { _, ok := paneOf(panes, agent); return ok })
		if !lost || session.Server == s.process {
			continue
		}
		if len(named(panes, session.Name)) > 0 && s.resurrects(ctx) {
			continue
		}
		first, err := s.rebuild(ctx, panes, session)
		if err != nil {
			slog.Warn("a tmux session was not rebuilt in full", "session", session.Name, "err", err)
		}
		if info, err := proc.Stat(first.Server); err == nil && first.ID != "" {
			panes = append(panes, first)
			rebuilt = true
			s.layout.Sessions[i].Home = Home{first.Session, first.SessionID, info.Process}
			for agent, seat := range s.layout.Seats {
				if seat.ID == session.ID && seat.Server == session.Server {
					seat.Home = s.layout.Sessions[i].Home
					seat.Window.ID = "" // its windows have new ids
					s.layout.Seats[agent] = seat
				}
			}
		}
	}
	return rebuilt
}

func (s *Server) rebuild(ctx context.Context, panes []tmux.Pane, session Session) (first tmux.Pane, err error) {
	var focus string
	for _, w := range session.Windows {
		var pane tmux.Pane
		var failed error
		if first.ID == "" {
			pane, failed = s.newSession(ctx, panes, freeName(panes, session.Name), w.Width, w.Height, s.revive(w.Panes[0]))
			first = pane
		} else {
			pane, failed = s.Client.NewWindow(ctx, first.Session, s.revive(w.Panes[0]))
		}
		if failed != nil {
			return first, errors.Join(err, failed)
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
	return first, err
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
