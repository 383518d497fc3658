package observe

import (
	"os"
	"slices"
	"strings"
	"sync"

	"waterbear/core"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/proc"
)

// heir is a process with what its environment says of the body that it came from, which is often nothing.
type heir struct {
	pid          int
	token, agent string
	teammate     bool
}

// census is one look at the machine's processes. running adds their details, when first asked.
type census struct {
	heirs   []heir
	running func() []core.Running
}

// leftovers looks for what still runs of an agent's last body. Usually nothing does, which the environments alone show.
func (w *World) leftovers(a core.Agent) core.Leftovers {
	found := w.processes.Get(w.takeCensus)
	inherited := func(h heir) bool { return a.Begot(h.token, h.agent) }
	if len(a.Todo.Remains.Known) == 0 && !slices.ContainsFunc(found.heirs, inherited) {
		return core.LeftoversOf(a, nil)
	}
	return core.LeftoversOf(a, found.running())
}

func (w *World) takeCensus() census {
	heirs := w.heirs()
	return census{heirs, sync.OnceValue(func() []core.Running { return w.running(heirs) })}
}

func (w *World) heirs() []heir {
	bodies := w.OwnBodies()
	self := os.Getpid()
	parent := os.Getppid()
	// A guard that an agent's command has started may still be that command's descendant.
	pids := slices.DeleteFunc(proc.All(), func(pid int) bool { return bodies[pid] || pid == self || pid == parent })
	all := make([]heir, len(pids))
	parallel.Each(len(pids), func(i int) { all[i] = heirOf(pids[i]) })
	return all
}

func heirOf(pid int) heir {
	h := heir{pid: pid}
	env, _ := proc.Environ(pid) // another user's process is not ours
	for _, pair := range env {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case core.LaunchVariable:
			h.token = value
		case core.AgentVariable:
			h.agent = value
		case core.TeammateVariable:
			h.teammate = true
		}
	}
	return h
}

func (w *World) running(heirs []heir) (all []core.Running) {
	for _, h := range heirs {
		if info, err := proc.Stat(h.pid); err == nil {
			all = append(all, w.describe(h, info))
		}
	}
	return all
}

func (w *World) describe(h heir, info proc.Info) core.Running {
	p := core.Running{Process: info.Process, Parent: info.Parent, Group: info.Group, Token: h.token, Agent: h.agent}
	p.Helper = h.teammate && info.Terminal
	// A subshell has the same command line as its shell, but does not lead the group.
	if p.Token != "" && p.Group == p.PID {
		args, _, _ := proc.Command(p.PID)
		p.Helper = p.Helper || w.Kinds.Sessions().ToolShell(args)
	}
	return p
}
