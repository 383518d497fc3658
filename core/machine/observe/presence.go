package observe

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// presence asks the kernel whether the body runs, and tmux only when it does not.
func (ob *Observer) presence(ctx context.Context, a core.Agent, k kind.Kind, o *core.Observation) {
	b := a.Run.Body
	vacated := ob.vacated
	ob.vacated = ""
	info, err := proc.Check(b.Process)
	switch {
	case err == nil:
		o.Presence = core.Alive
		ob.Began = time.Time{}
		o.RSS = info.RSS
		o.Halted = info.Halted
		seat := core.Seat{Terminal: info.Terminal, Parent: info.Parent, ClosedBy: ob.ClosedBy}
		if seat.Lost(runtime.GOOS) && o.Now.Sub(b.Started) > time.Second {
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
	if seenAlive := ob.Began.IsZero(); !seenAlive {
		o.Doubt = core.Elsewhere(a, proc.Machine(), ob.Store.UsedElsewhere())
	}
	if o.Doubt != "" {
		o.Presence = core.Doubtful
		return
	}
	if !b.Exists() && vacated != "" {
		o.Vacant = vacated
		return
	}
	// A later launch would have taken the body's own pane. Only without that is the server searched.
	client := ob.Tmux(a.Spec.Tmux)
	var own tmux.Pane
	var screen tmux.Screen
	if seenAlive := ob.Began.IsZero(); seenAlive {
		own, screen = remains(ctx, client, b.Pane, a)
	}
	if own.Dead {
		o.Vacant = own.ID
		ob.vacated = own.ID
	} else if found := ob.search(ctx, a, o); found != "" && found != own.ID {
		own, screen = remains(ctx, client, found, a)
	}
	if b.Exists() && o.Presence == core.Absent {
		o.Presence = core.Dead
		o.Exit = exitOf(own)
		o.Exit.Rebooted = b.Process.PID != 0 && b.Process.Boot != proc.Boot()
		o.Exit.Unwitnessed = !o.Exit.Pane && b.Started.Before(ob.Began)
		o.Exit.Unwatched = b.Started.Before(ob.Began) && home.Exists(ob.Store.GuardStopped())
	}
	if o.Exit.Pane {
		o.Screen = k.Screen(screen)
		o.Screen.LoggedOut = false
		o.Screen.LoggedIn = false
	}
}

func exitOf(p tmux.Pane) core.Exit {
	if !p.Reaped() {
		return core.Exit{}
	}
	return core.Exit{Pane: true, Status: max(p.Status, 0), Signal: max(p.Signal, 0)}
}

// search looks through the agent's panes for a vacant one, and for a launch that was never stored.
// It returns the pane of the recorded launch, if that has no process.
func (ob *Observer) search(ctx context.Context, a core.Agent, o *core.Observation) (own string) {
	b := a.Run.Body
	panes, err := ob.panesOf(ctx, a)
	if err != nil {
		o.Presence = core.Doubtful
		o.Doubt = err.Error()
	}
	for _, p := range panes {
		_, token := core.ParseMark(p.Mark)
		if p.Dead || token == "" {
			o.Vacant = p.ID
		}
		if token == "" {
			continue
		}
		if token == b.Token {
			own = p.ID
		}
		// A pane that a person respawned keeps its mark, but a stored pid is the only body of its launch.
		unrecorded := token != b.Token || b.Phase == core.PhaseLaunching
		if info, err := proc.Stat(p.PID); err == nil && !p.Dead && unrecorded && launched(p.PID, token) {
			o.Presence = core.Alive
			o.Found = core.Body{Token: token, Pane: p.ID, Process: info.Process}
			return ""
		}
	}
	return own
}

// launched reports whether a process came from the launch with this token. Its launcher has
// the token as an argument, and passes it on in the environment.
func launched(pid int, token string) bool {
	args, env, err := proc.Command(pid)
	return err != nil || len(env) <= 1 || strings.Contains(strings.Join(append(args, env...), " "), token)
}

// remains reads the exit status and last screen from a pane, if it is the body's.
func remains(ctx context.Context, client tmux.Client, id string, a core.Agent) (tmux.Pane, tmux.Screen) {
	for wait := time.Millisecond; id != ""; wait *= 2 {
		pane, screen := client.Remains(ctx, id)
		if pane.Mark != a.Mark() {
			break
		}
		// The kernel tells us and tmux at the same moment, and tmux can miss its SIGCHLD.
		dying := pane.PID == a.Run.Body.Process.PID || pane.Dead
		if pane.Reaped() || !dying || wait > 200*time.Millisecond {
			return pane, screen
		}
		_ = syscall.Kill(pane.Server, syscall.SIGCHLD)
		time.Sleep(wait)
	}
	return tmux.Pane{}, tmux.Screen{}
}
