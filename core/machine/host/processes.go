package host

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"
	"uuid"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// The hidden commands that a pane, a hook and a status line run. Each takes the state folder first.
const (
	LaunchCommand = "_launch"
	HookCommand   = "_hook"
	StatusCommand = "_status"
)

// Prepare finds a pane and a command for a launch.
func (h *Host) Prepare(ctx context.Context, a core.Agent, s core.Start, o core.Observation) (core.Launch, core.Exec, error) {
	l := core.Launch{Start: s, Token: uuid.New().String(), Pane: o.Vacant, Program: home.Stamp(a.Spec.Program), Size: o.Size, Machine: proc.Machine()}
	if l.Conversation == "" && o.Traits.Mints {
		l.Conversation = uuid.New().String()
	}
	exec, err := h.command(a, l)
	if err == nil && l.Pane == "" {
		l.Pane, err = h.m.layoutOf(a.Spec.Tmux).Place(ctx, a)
	}
	return l, exec, err
}

func (h *Host) command(a core.Agent, l core.Launch) (core.Exec, error) {
	m := h.m
	self := m.program()
	args, own, err := m.Kind(a).Launch(a, l.Start, kind.Callbacks{
		Hook:   []string{m.Self, HookCommand, m.Store.State},
		Status: []string{m.Self, StatusCommand, m.Store.State, a.Spec.Tmux.Program},
		Link:   m.Store.ProgramLink(), Teammate: h.teammateLink(), Dir: m.Store.Files(a.ID),
	})
	env := a.Environ(home.Exists).With(own...).With(
		core.Var{Name: core.AgentVariable, Value: a.ID},
		core.Var{Name: core.LaunchVariable, Value: l.Token},
		core.Var{Name: core.ProgramVariable, Value: self})
	// The agent socket of a login does not outlive it. The guard's own may be newer.
	const ssh = "SSH_AUTH_SOCK"
	if !home.Exists(env.Get(ssh)) && a.Spec.Env.Get(ssh) == "" {
		env = env.Without(ssh)
		if home.Exists(m.Env.Get(ssh)) {
			env = env.With(core.Var{Name: ssh, Value: m.Env.Get(ssh)})
		}
	}
	return core.Exec{Dir: a.Spec.Dir, Argv: append([]string{a.Spec.Program}, args...), Env: env}, err
}

// Spawn runs the launcher in the body's pane, and marks the pane in the same call.
func (h *Host) Spawn(ctx context.Context, a core.Agent) (core.Process, error) {
	h.share(a)
	b := a.Run.Body
	server := h.m.layoutOf(a.Spec.Tmux)
	launcher := tmux.Process{h.m.program(), LaunchCommand, h.m.Store.State, b.Token}
	// Lip Gloss would otherwise run tmux, to ask about colours, before the launcher begins. The body does not inherit this.
	pane, err := server.Respawn(ctx, tmux.Launch{Target: target(a), Process: launcher, Variable: "NO_COLOR=1"})
	if err != nil {
		return core.Process{}, err
	}
	server.Soon(h.m.ctx)
	if info, err := proc.Stat(pane.PID); err == nil {
		return info.Process, nil
	}
	return core.Process{PID: pane.PID, Boot: proc.Boot()}, nil
}

// Rival looks for an agent of another state folder on the same conversation.
func (h *Host) Rival(a core.Agent) core.Rival { return h.m.Rival(a) }

// EndBody asks the body to exit.
func (h *Host) EndBody(a core.Agent) {
	b := a.Run.Body
	target := b.PID()
	if !h.Traits(a).Hooks {
		target = -target // it may be a script, which would leave its children running
	}
	if proc.Alive(b.Process) {
		_ = syscall.Kill(target, syscall.SIGTERM)
	}
}

// ContinueBody resumes the pane's processes, as fg would.
func (*Host) ContinueBody(a core.Agent) {
	if b := a.Run.Body; proc.Alive(b.Process) {
		_ = syscall.Kill(-b.Process.PID, syscall.SIGCONT)
		_ = syscall.Kill(b.PID(), syscall.SIGCONT)
	}
}

// KillBody kills the pane's process group, which takes a wrapper's child along.
func (*Host) KillBody(a core.Agent) {
	if p := a.Run.Body.Process; proc.Alive(p) {
		_ = syscall.Kill(-p.PID, syscall.SIGKILL)
	}
}

// EndCaller asks the session that handed over to exit, and then tells its terminal where the agent went.
func (h *Host) EndCaller(a core.Agent) {
	caller := a.Todo.Handover.Caller
	terminal, err := os.OpenFile(proc.TerminalOf(caller.PID), os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	h.EndProcess(caller)
	if err != nil {
		return
	}
	go func() {
		defer terminal.Close()
		for proc.Alive(caller) && h.m.ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		if !a.Todo.Handover.Here {
			_, _ = fmt.Fprintf(terminal, "\r\nThis conversation now runs in waterbear, so do not resume it here. Go to it with: waterbear attach %s\r\n", a.Name)
		}
	}()
}

// EndProcess asks a process to exit. If it is gone already, so much the better.
func (*Host) EndProcess(p core.Process) { _ = proc.Signal(p, syscall.SIGTERM) }

// KillProcess kills a process.
func (*Host) KillProcess(p core.Process) { _ = proc.Signal(p, syscall.SIGKILL) }
