package observe

import (
	"os"
	"strings"

	"waterbear/core"
	"waterbear/core/machine/proc"
)

// leftovers looks for what still runs of an agent's last body.
func (w *World) leftovers(a core.Agent) core.Leftovers {
	return core.LeftoversOf(a, w.processes.Get(w.running))
}

func (w *World) running() (all []core.Running) {
	bodies := w.OwnBodies()
	for _, pid := range proc.All() {
		// A guard that an agent's command has started may still be that command's descendant.
		if bodies[pid] || pid == os.Getpid() || pid == os.Getppid() {
			continue
		}
		if info, err := proc.Stat(pid); err == nil {
			all = append(all, w.describe(info))
		}
	}
	return all
}

func (w *World) describe(info proc.Info) core.Running {
	p := core.Running{Process: info.Process, Parent: info.Parent, Group: info.Group}
	if info.RSS == 0 { // a thread of the kernel
		return p
	}
	args, env, _ := proc.Command(info.PID) // another user's process is not ours
	var teammate bool
	for _, pair := range env {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case core.LaunchVariable:
			p.Token = value
		case core.AgentVariable:
			p.Agent = value
		case core.TeammateVariable:
			teammate = info.Terminal
		}
	}
	// A subshell has the same command line as its shell, but does not lead the group.
	shell := p.Token != "" && p.Group == p.PID && w.Kinds.Sessions().ToolShell(args)
	p.Helper = shell || teammate
	return p
}
