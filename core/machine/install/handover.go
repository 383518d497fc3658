package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// socket chooses the tmux server: the default one, unless config.toml names another.
func (r *resolver) socket() (err error) {
	t := &r.Agent.Spec.Tmux
	env := r.req.Environ
	if t.Program, err = r.keepOrFind(t.Program, "tmux", " on your PATH. Install it with `brew install tmux` or `sudo apt install tmux`"); err != nil {
		return err
	}
	if t.Socket == "" {
		dir := cmp.Or(env.Get("TMUX_TMPDIR"), "/tmp")
		if resolved, err := filepath.EvalSymlinks(dir); err == nil { // as tmux does
			dir = resolved
		}
		t.Socket = r.world.Store.Expand(cmp.Or(r.world.Config().TmuxSocket, "default"), filepath.Join(dir, fmt.Sprint("tmux-", os.Getuid())))
	}
	return nil
}

// server finds the agent a place in tmux.
func (r *resolver) server(ctx context.Context) error {
	a := &r.Agent
	if err := r.socket(); err != nil {
		return err
	}
	if err := r.handover(ctx); err != nil {
		return err
	}
	if !r.isNew() || a.Todo.Handover.Here {
		return nil
	}
	panes, err := r.world.Tmux(a.Spec.Tmux).Panes(ctx)
	if slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.Session == a.Name }) {
		return fmt.Errorf("tmux already has a session named %s, which is not waterbear's. Choose another name or, from Claude Code inside that session, add --here", a.Name)
	}
	return err
}

func (r *resolver) handover(ctx context.Context) error {
	a := &r.Agent
	h := core.Handover{}
	if r.Caller.Process.PID != 0 && core.SurfaceOf(r.Caller.Entrypoint) == core.SurfaceCLI && r.Caller.Process != a.Run.Body.Process {
		_, pairs, _ := proc.Command(r.Caller.Process.PID)
		env := core.ParseEnv(pairs)
		h = core.Handover{Caller: r.Caller.Process, Tmux: core.Tmux{Program: a.Spec.Tmux.Program, Socket: tmux.SocketOf(env.Get("TMUX"))}}
		// The variables may have been passed on to another terminal, so the pane must be an ancestor.
		if pane, _ := r.world.Tmux(h.Tmux).Pane(ctx, env.Get("TMUX_PANE")); h.Tmux.Socket != "" && runsIn(r.Caller, pane) {
			_, token := observe.Marked(pane)
			h.Pane = pane.ID
			h.Here = r.req.Here || r.isNew() && pane.Session == a.Name && (r.Bash.Name != "" || token != "")
		}
	}
	switch {
	case r.req.Here && r.Self:
		return nil
	case r.req.Here && (!h.Here || a.Run.Body.Exists()):
		return errors.New("--here keeps a Claude Code session in its own tmux pane, so it must be run by that session, inside tmux, for an agent that has no body yet")
	case r.req.Here && r.req.Defer:
		return errors.New("--here takes over this pane, and --defer leaves it alone; choose one")
	case h.Here:
		a.Spec.Tmux = h.Tmux
	}
	if h.Caller.PID != 0 && !r.req.Defer && h.Caller != a.Todo.Handover.Caller {
		a.Todo.Handover = h
	}
	return nil
}

func runsIn(s core.Session, pane tmux.Pane) bool {
	return slices.ContainsFunc(proc.Lineage(s.Process.PID), func(p core.Process) bool { return p.PID == pane.PID })
}
