package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"syscall"

	"github.com/google/uuid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/install"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// The hidden commands that a pane and a hook run. Each takes the state folder first.
const (
	LaunchCommand = "_launch"
	HookCommand   = "_hook"
	StatusCommand = "_status"
)

// apply carries out a step, and reports whether things must be looked at again.
// If a launch has to wait, the step is changed to say why.
func (k *keeper) apply(step *core.Step, o core.Observation) (again bool) {
	a := &k.agent
	switch step.Do {
	case core.Launch:
		// A body that died alone is revived at once, whoever else is starting.
		if !a.Run.Last.InPlace && !k.g.gate.enter(k) {
			step.Why = "waiting for its turn to start"
			return false
		}
		k.launch(step.Start, o)
		return true
	case core.Restore:
		_ = k.restoreTranscript() // a failure is in the next observation
		return true
	case core.EndBody:
		k.endBody(*step, o)
		return true
	case core.KillBody:
		// The pane's process leads its own group, which takes a wrapper's child along.
		if proc.Alive(a.Run.Body.Process) {
			_ = syscall.Kill(-a.Run.Body.Process.PID, syscall.SIGKILL)
		}
	case core.EndCaller:
		a.Todo.Handover.Ending = o.Now
		a.Todo.Parting = cmp.Or(o.CallerScreen.Mode, a.Todo.Parting)
		k.note(fmt.Sprintf("handover: ending process %d, whose turn is over", a.Todo.Handover.Caller.PID))
		_ = proc.Signal(a.Todo.Handover.Caller, syscall.SIGTERM) // if it is gone already, so much the better
		return true
	case core.KillCaller:
		_ = proc.Signal(a.Todo.Handover.Caller, syscall.SIGKILL)
	case core.Hold:
		if step.State == core.Stopped && k.view.State != core.Stopped && !a.Run.Body.Exists() && a.Installed() {
			k.closePane()
		}
	}
	return false
}

// cancelHandover leaves the caller as it was. Its pane may have been reserved for the body,
// and must then be neither closed nor launched in.
func (k *keeper) cancelHandover() error {
	h := k.agent.Todo.Handover
	if h.Here && !k.agent.Run.Body.Exists() {
		client := k.g.Tmux(h.Tmux)
		pane, err := client.Pane(k.g.ctx, h.Pane)
		if err == nil && pane.Mark == k.id+"/" && !pane.Dead {
			err = client.Unmark(k.g.ctx, h.Pane)
		}
		if err != nil {
			return err
		}
	}
	k.agent.Todo.Handover = core.Handover{}
	return nil
}

func (k *keeper) closePane() {
	if err := k.g.layoutOf(k.agent.Spec.Tmux).Close(k.g.ctx, k.id); err != nil {
		slog.Warn("a pane was not closed", "agent", k.agent.Name, "err", err)
	}
}

func (k *keeper) endBody(step core.Step, o core.Observation) {
	a := &k.agent
	b := &a.Run.Body
	if o.Screen.Composer != core.EmptyComposer || o.Screen.Stashed {
		k.rescueDrafts()
	}
	if step.Repair {
		a.Run.Link.Repairs++
	}
	b.Ending = k.g.Now()
	b.EndWhy = step.Why
	_ = k.save() // without it, a new guard would only count this as a crash
	if proc.Alive(b.Process) {
		target := b.PID()
		if !k.seen.Traits.Native {
			target = -target // it may be a script, which would leave its children running
		}
		_ = syscall.Kill(target, syscall.SIGTERM)
	}
}

func (k *keeper) launch(start core.Start, o core.Observation) {
	a := &k.agent
	g := k.g
	if start.Conversation == "" && o.Traits.Mints {
		start.Conversation = uuid.NewString()
	}
	before := a.Clone()
	token := uuid.NewString()
	fail := func(err error) {
		*a = before
		k.record(a.FailedToLaunch(err.Error(), g.Now()))
	}
	exec, err := k.command(start, token)
	if err != nil {
		fail(err)
		return
	}
	// A launch that has begun is finished, even if the guard is told to stop.
	ctx := context.WithoutCancel(g.ctx)
	server := g.layoutOf(a.Spec.Tmux)
	place := o.Vacant
	if place == "" {
		if place, err = server.Place(ctx, *a); err != nil {
			fail(err)
			return
		}
	}
	_, size := k.ob.Transcript()
	a.Launched(start, token, o, size)
	a.Run.Body.Program = home.Stamp(a.Spec.Program)
	a.Run.Body.Pane = place
	k.share()
	_ = k.save() // on a full disk the mark on the pane still names the launch
	// Two guards may have looked at the same moment. Each looks again once its own launch is on record.
	if rival := g.Store.Rival(a.Pin); rival.Running && o.Traits.Resumes {
		fail(errors.New(rival.String()))
		return
	}
	k.exec.Store(&exec)
	pane, err := server.Client.Respawn(ctx, place, observe.Mark(*a), tmux.Process{g.Self, LaunchCommand, g.Home.State, token})
	if err != nil {
		if k.exec.Swap(nil) != nil { // otherwise it did start, and the next look adopts it
			fail(err)
		}
		return
	}
	a.Run.Body.Process = core.Process{PID: pane.PID, Boot: proc.Boot()}
	if info, err := proc.Stat(pane.PID); err == nil {
		a.Run.Body.Process = info.Process
	}
	k.record(a.Event(g.Now(), core.EventStarted, describeStart(start, pane.PID, o.Traits.Mints)))
	server.Soon(g.ctx)
}

func describeStart(s core.Start, pid int, mints bool) string {
	text := fmt.Sprint("pid ", pid)
	if s.Resume {
		text += ", resuming " + s.Conversation
	} else if mints {
		text += ", FRESH conversation " + s.Conversation
	}
	if s.Mode != "" {
		text += ", " + string(s.Mode) + " mode"
	}
	if s.Continues {
		text += ", asked to go on with its turn"
	} else if s.Prompt != "" {
		text += ", with a wake"
	}
	return text
}

func (k *keeper) command(start core.Start, token string) (api.Exec, error) {
	a := k.agent
	g := k.g
	program, err := g.Kind(a)
	if err != nil {
		return api.Exec{}, err
	}
	args, own, err := program.Launch(a, start, kind.Hooks{
		Command: []string{g.Self, HookCommand, g.Home.State},
		Status:  []string{g.Self, StatusCommand, g.Home.State, a.Spec.Tmux.Program},
		Dir:     g.Store.Files(a.ID),
	})
	env := a.Spec.Environ().With(own...).With(
		core.Var{Name: install.AgentVariable, Value: a.ID}, core.Var{Name: install.LaunchVariable, Value: token}, core.Var{Name: install.ProgramVariable, Value: g.Self})
	if a.Spec.Kind == core.KindCommand && start.Conversation != "" {
		env = env.With(core.Var{Name: install.IDVariable, Value: start.Conversation})
	}
	// The agent socket of a login does not outlive it. The guard's own may be newer.
	const ssh = "SSH_AUTH_SOCK"
	if _, gone := os.Stat(env.Get(ssh)); gone != nil && a.Spec.Env.Get(ssh) == "" {
		env = env.Without(ssh)
		if home.Stamp(g.Options.Env.Get(ssh)) != "" {
			env = env.With(core.Var{Name: ssh, Value: g.Options.Env.Get(ssh)})
		}
	}
	return api.Exec{Dir: a.Spec.Dir, Argv: append([]string{a.Spec.Program}, args...), Env: env}, err
}

// claim hands a launcher its command. A pane that tmux-resurrect or a person runs again gets none.
func (g *Guard) claim(_ context.Context, _ api.Peer, token api.Name) (api.Exec, error) {
	if k := g.byToken(token.Name); k != nil {
		if exec := k.exec.Swap(nil); exec != nil {
			return *exec, nil
		}
	}
	return api.Exec{}, errors.New("this launch is over; the guard starts the agent's next body itself")
}

// rootCause drops the path from an error, which for a temporary file differs each time.
func rootCause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}
