package observe

import (
	"context"

	"waterbear/core"
	"waterbear/core/machine/parallel"
	"waterbear/tmux"
)

// Tmux returns a client for a server.
func (w *World) Tmux(t core.Tmux) tmux.Client {
	return tmux.Client{Program: t.Program, Socket: t.Socket, Env: w.Env.Without("TMUX", "TMUX_PANE").Strings()}
}

// server holds the looks at one tmux server that agents share.
type server struct {
	listing  parallel.Shared[listing]
	captures parallel.Batch[string, tmux.Screen]
}

// listing has the marked panes by their agents' ids.
type listing struct {
	panes map[string][]tmux.Pane
	err   error
}

func (w *World) server(t core.Tmux) *server {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.servers[t] == nil {
		w.servers[t] = &server{}
	}
	return w.servers[t]
}

// panesOf searches the whole server for an agent's panes.
func (w *World) panesOf(ctx context.Context, a core.Agent) ([]tmux.Pane, error) {
	all := w.server(a.Spec.Tmux).listing.Get(func() listing {
		panes, err := w.Tmux(a.Spec.Tmux).Marked(context.WithoutCancel(ctx), "?")
		found := listing{map[string][]tmux.Pane{}, err}
		for _, p := range panes {
			agent, _ := core.ParseMark(p.Mark)
			found.panes[agent] = append(found.panes[agent], p)
		}
		return found
	})
	return all.panes[a.ID], all.err
}

func (w *World) capture(ctx context.Context, t core.Tmux, pane string) (screen tmux.Screen, read bool) {
	screen = w.server(t).captures.Do(pane, func(panes []string) []tmux.Screen { return w.Tmux(t).Capture(context.WithoutCancel(ctx), panes...) })
	return screen, screen.Text != ""
}

// CapturePane reads the body's pane, if that is still the body's.
func (w *World) CapturePane(ctx context.Context, a core.Agent) (tmux.Screen, bool) {
	screen, read := w.capture(ctx, a.Spec.Tmux, a.Run.Body.Pane)
	if !read || screen.Mark != a.Mark() {
		return tmux.Screen{}, false
	}
	return screen, true
}

// Screen reads the body's screen. The result is not Read if that fails.
func (w *World) Screen(ctx context.Context, a core.Agent) core.Screen {
	if captured, ok := w.CapturePane(ctx, a); ok {
		return w.Kind(a).Screen(captured)
	}
	return core.Screen{}
}
