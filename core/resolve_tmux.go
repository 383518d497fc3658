package core

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// socket chooses the tmux server: the default one, unless config.toml names another.
func (r *resolver) socket() (err error) {
	t := &r.Agent.Spec.Tmux
	t.Program, err = r.keepOrFind(t.Program, []string{"tmux"}, " on your PATH. Install it with `brew install tmux` or `sudo apt install tmux`")
	if err != nil || t.Socket != "" {
		return err
	}
	dir := cmp.Or(r.req.Environ.Get("TMUX_TMPDIR"), "/tmp")
	if resolved, missing := r.f.Machine.Folder(dir); missing == nil { // as tmux does
		dir = resolved
	}
	t.Socket = Expand(cmp.Or(r.f.TmuxSocket, "default"), r.f.Home, filepath.Join(dir, fmt.Sprint("tmux-", r.f.UID)))
	return nil
}

// server finds the agent a place in tmux.
func (r *resolver) server() error {
	a := &r.Agent
	if err := r.socket(); err != nil {
		return err
	}
	if err := r.handover(); err != nil {
		return err
	}
	if !r.IsNew() || a.Todo.Handover.Here {
		return nil
	}
	panes, err := r.f.Machine.Panes(a.Spec.Tmux)
	if slices.ContainsFunc(panes, func(p Pane) bool { return p.Session == a.Name }) {
		return fmt.Errorf("tmux already has a session named %s, which is not waterbear's. Choose another name or, from Claude Code inside that session, add --here", a.Name)
	}
	return err
}

func (r *resolver) handover() error {
	a := &r.Agent
	h := r.callersHandover()
	impossible := !h.Here || a.Run.Body.Exists()
	switch {
	case r.req.Here && r.Self:
		return nil
	case r.req.Here && impossible:
		return errors.New("--here keeps a Claude Code session in its own tmux pane, so it must be run by that session, inside tmux, for an agent that has no body yet")
	case r.req.Here && r.req.Defer:
		return errors.New("--here takes over this pane, and --defer leaves it alone; choose one")
	case h.Here:
		a.Spec.Tmux = h.Tmux
	}
	if h.Caller.PID != 0 && !r.req.Defer && h.Caller != a.Todo.Handover.Caller {
		h.Mode = a.Todo.Handover.Mode
		a.Todo.Handover = h
	}
	return nil
}

// callersHandover describes a caller that runs in a terminal, and is not the agent's own body.
func (r *resolver) callersHandover() Handover {
	a := r.Agent
	caller := r.Caller.Process
	if caller.PID == 0 || SurfaceOf(r.Caller.Entrypoint) != SurfaceCLI || caller == a.Run.Body.Process {
		return Handover{}
	}
	env := r.f.Machine.Environ(caller.PID)
	h := Handover{Caller: caller, Tmux: Tmux{Program: a.Spec.Tmux.Program, Socket: TmuxSocketOf(env)}}
	if h.Tmux.Socket == "" {
		return h
	}
	panes, _ := r.f.Machine.Panes(h.Tmux) // a pane that cannot be found is one that is not read
	for _, pane := range panes {
		// The variables may have been passed on to another terminal, so the pane must be an ancestor.
		if pane.ID != env.Get("TMUX_PANE") || !r.f.Machine.Under(caller.PID, pane.PID) {
			continue
		}
		_, token := ParseMark(pane.Mark)
		wasKept := r.Bash.Name != "" || token != ""
		ownPane := r.IsNew() && pane.Session == a.Name && wasKept
		h.Pane = pane.ID
		h.Here = h.Here || r.req.Here || ownPane
	}
	return h
}
