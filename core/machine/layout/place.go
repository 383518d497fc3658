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
	return tmux.NewPane{Process: tmux.Process{"sleep", "600"}, Mark: core.Reservation(agent)}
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

// Close closes an agent's pane, which may be the one that it last had. Only a mark proves whose a pane is.
func (s *Server) Close(ctx context.Context, agent, last string) error {
	if s.due.Load() || s.changed.Load() || !s.watching.Load() {
		s.Remember(ctx)
	}
	mark := core.Reservation(agent)
	if last != "" {
		if killed, _ := s.Client.Kill(ctx, last, mark); killed {
			return nil
		}
	}
	panes, err := s.Client.Marked(ctx, mark)
	if len(panes) > 0 {
		_, err = s.Client.Kill(ctx, panes[0].ID, mark)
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
	if len(session) > 0 {
		pane, err := s.rejoin(ctx, session, a.ID)
		return pane.ID, err
	}
	made := s.newSessions(ctx, len(panes) > 0, tmux.Session{Name: freeName(sessionNames(panes), name), Width: width, Height: height, First: holder(a.ID)})
	return made[0].ID, made[0].Err
}

func sessionNames(panes []tmux.Pane) map[string]bool {
	names := map[string]bool{}
	for _, p := range panes {
		names[p.Session] = true
	}
	return names
}

// freeName leaves a session that is not ours alone, and still brings the agent back.
func freeName(taken map[string]bool, name string) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// newSessions starts a server that is not running in a scope of its own, if it can.
func (s *Server) newSessions(ctx context.Context, running bool, sessions ...tmux.Session) []tmux.Made {
	if running {
		return s.Client.NewSessions(ctx, sessions...)
	}
	for _, scope := range s.Scopes {
		scoped := s.Client
		scoped.Wrap = scope
		first := scoped.NewSessions(ctx, sessions[0])
		if first[0].Err == nil {
			return append(first, s.Client.NewSessions(ctx, sessions[1:]...)...)
		}
		slog.Info("tmux could not be started in this kind of scope", "scope", scope, "err", first[0].Err)
	}
	return s.Client.NewSessions(ctx, sessions...)
}

// Respawn runs a body's launcher in its pane, together with any others that are due.
func (s *Server) Respawn(ctx context.Context, l tmux.Launch) (tmux.Pane, error) {
	made := s.launches.Do(l, func(all []tmux.Launch) []tmux.Made { return s.Client.Respawn(ctx, all...) })
	return made.Pane, made.Err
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
	if rest := inOrder(where(session, func(p tmux.Pane) bool { return p.Window == w.ID })); len(rest) > 0 {
		if pane, err := s.Client.Split(ctx, rest[min(max(at-1, 0), len(rest)-1)].ID, at == 0, holder(agent)); err == nil {
			if len(rest)+1 == len(w.Panes) {
				_ = s.Client.Arrange(ctx, pane.Window, w.Splits) // it has a pane, which matters more than its size
			}
			return pane, nil
		}
	}
	pane, err := s.Client.NewWindow(ctx, session[0].SessionID, holder(agent))
	if err == nil && at >= 0 {
		_ = s.label(ctx, pane, w) // its index may have been taken meanwhile
	}
	return pane, err
}

func (s *Server) label(ctx context.Context, pane tmux.Pane, w Window) (err error) {
	if w.Name != "" {
		err = s.Client.NameWindow(ctx, pane.Window, w.Name)
	}
	if pane.WindowIndex != w.Index && w.Index != anyIndex {
		err = errors.Join(err, s.Client.MoveWindow(ctx, pane.Window, pane.SessionID, w.Index))
	}
	return err
}

// Rename renames an agent's session, if it was named after the agent.
func (s *Server) Rename(ctx context.Context, a core.Agent, name string) error {
	return s.do(ctx, func() error { return s.rename(ctx, a, name) })
}

func (s *Server) rename(ctx context.Context, a core.Agent, name string) error {
	panes, err := s.panes(ctx)
	p, placed := paneOf(panes, a.ID)
	if in := named(panes, name); len(in) > 0 && in[0].SessionID != p.SessionID {
		return fmt.Errorf("tmux already has a session named %s, which is not this agent's", name)
	}
	if h := s.layout.Seats[a.ID]; h.Name == a.Name {
		h.Name = name
		s.layout.Seats[a.ID] = h
		s.save()
	}
	if placed && p.Session == a.Name {
		return s.Client.NameSession(ctx, p.ID, name)
	}
	return err
}
