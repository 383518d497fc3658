package observe

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// presence asks the kernel whether the body runs, and tmux only when it does not.
func (ob *Observer) presence(ctx context.Context, a core.Agent, k kind.Kind, o *core.Observation) {
	b := a.Run.Body
	info, err := proc.Check(b.Process)
	switch {
	case err == nil:
		o.Presence = core.Alive
		ob.Began = time.Time{}
		o.RSS = info.RSS
		o.Halted = info.Halted
		if !info.Terminal && o.Now.Sub(b.Started) > time.Second {
			o.Presence = core.Orphaned
		}
		if inner, err := proc.Stat(b.Inner); b.Inner != 0 && err == nil {
			o.RSS = inner.RSS
			o.Halted = o.Halted || inner.Halted
		}
		return
	case !errors.Is(err, proc.ErrGone):
		o.Presence = core.Doubtful
		o.Doubt = err.Error()
		return
	case !b.Exists() && a.Want != core.WantRunning:
		return
	}
	client := ob.Tmux(a.Spec.Tmux)
	panes, err := client.Marked(ctx, core.Reservation(a.ID))
	if err != nil {
		// Even with the recorded process gone, a pane might hold a launch that was never stored.
		o.Presence = core.Doubtful
		o.Doubt = err.Error()
		return
	}
	var own tmux.Pane
	for _, p := range panes {
		_, token := core.ParseMark(p.Mark)
		if p.Dead || token == "" {
			o.Vacant = p.ID
		}
		if token == "" {
			continue
		}
		if token == b.Token {
			own = p
		}
		// A pane that a person respawned keeps its mark, but a stored pid is the only body of its launch.
		unrecorded := token != b.Token || b.Phase == core.PhaseLaunching
		if info, err := proc.Stat(p.PID); err == nil && !p.Dead && unrecorded && launched(p.PID, token) {
			o.Presence = core.Alive
			o.Found = core.Body{Token: token, Pane: p.ID, Process: info.Process}
			return
		}
	}
	if b.Exists() {
		o.Presence = core.Dead
		o.Exit.Rebooted = b.Process.PID != 0 && b.Process.Boot != proc.Boot()
		remains(ctx, client, own, k, o)
		o.Exit.Unwitnessed = !o.Exit.Pane && b.Started.Before(ob.Began)
	}
}

// launched reports whether a process came from the launch with this token. Its launcher has
// the token as an argument, and passes it on in the environment.
func launched(pid int, token string) bool {
	args, env, err := proc.Command(pid)
	return err != nil || len(env) <= 1 || strings.Contains(strings.Join(append(args, env...), " "), token)
}

// remains reads the exit status and last screen from a dead pane.
func remains(ctx context.Context, client tmux.Client, pane tmux.Pane, k kind.Kind, o *core.Observation) {
	// The kernel tells us and tmux at the same moment, and tmux can miss its SIGCHLD.
	for wait := time.Millisecond; pane.ID != "" && !pane.Reaped() && wait < 200*time.Millisecond; wait *= 2 {
		_ = syscall.Kill(pane.Server, syscall.SIGCHLD)
		time.Sleep(wait)
		pane, _ = client.Pane(ctx, pane.ID)
	}
	if !pane.Reaped() {
		return
	}
	o.Exit.Pane = true
	o.Exit.Status = max(pane.Status, 0)
	o.Exit.Signal = max(pane.Signal, 0)
	if screens, _ := client.Capture(ctx, true, pane.ID); len(screens) == 1 {
		o.Screen = k.Screen(screens[0])
		o.Screen.LoggedOut = false
		o.Screen.LoggedIn = false
	}
}
