package observe

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"uuid"

	"waterbear/core"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/proc"
)

func environOf(pid int) core.Env {
	pairs, err := proc.Environ(pid)
	if err != nil {
		return nil
	}
	return core.ParseEnv(pairs)
}

// Origin looks through a process's ancestors, nearest first. One that has left its parents is
// still known by the variable that it inherited.
func (w *World) Origin(lineage []core.Process, agents []core.Agent) (o core.Origin) {
	var inherited core.Env
	if len(lineage) > 0 {
		inherited = environOf(lineage[0].PID)
	}
	var mode core.Mode
	o.Session, mode = w.Kinds.Sessions().Caller(lineage, inherited)
	at := slices.IndexFunc(agents, func(a core.Agent) bool { return a.Run.Body.Exists() && slices.Contains(lineage, a.Run.Body.Process) })
	if at < 0 {
		at = slices.IndexFunc(agents, func(a core.Agent) bool { return a.ID == inherited.Get(core.AgentVariable) })
	}
	switch {
	case at >= 0:
		o.Body = agents[at]
		o.Actor = core.Actor{ID: o.Body.ID, Mode: o.Body.Permission.Mode, Env: o.Body.Spec.Environ()}
	case o.Session.Process.PID != 0:
		o.Actor = core.Actor{Mode: mode, Env: environOf(o.Session.Process.PID)}
	case inherited.Get(core.CallerVariable) != "":
		o.Actor.Mode = core.ParseMode(inherited.Get(core.CallerVariable))
	default:
		o.Actor.Person = true
	}
	return o
}

// InstallFacts gathers what core.Resolve needs for a request from a process with this lineage.
func (w *World) InstallFacts(ctx context.Context, req core.Installation, lineage []core.Process, all core.Records) core.InstallFacts {
	f := core.InstallFacts{
		Now: w.Now(), NewID: uuid.New().String(), Home: w.Store.User, UID: os.Getuid(), Records: all,
		TmuxSocket: w.Config().TmuxSocket, Origin: w.Origin(lineage, all.Agents), Machine: installMachine{w, ctx},
		Kind: func(name string) (core.InstallKind, error) { return w.Kinds.Find(name, w.Config()) },
	}
	sessions := w.Kinds.Sessions()
	claimed, account := sessions.Claimed(req.Environ)
	f.Claimed = claimed
	if info, err := proc.Stat(cmp.Or(req.Persist, claimed.Process.PID)); err == nil {
		f.Named, _ = sessions.Session(account, info.Process)
	}
	return f
}

// installMachine implements core.InstallMachine.
type installMachine struct {
	*World
	ctx context.Context //nolint:containedctx // core knows nothing of contexts, and this lasts for one request
}

func (installMachine) Folder(path string) (string, error) { return RealFolder(path) }

func (installMachine) Checkout(folder string) string { return checkout.Find(folder).Root }

func (installMachine) Irregular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

func (installMachine) Executable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func (installMachine) Environ(pid int) core.Env { return environOf(pid) }

func (installMachine) Under(pid, ancestor int) bool {
	return slices.ContainsFunc(proc.Lineage(pid), func(p core.Process) bool { return p.PID == ancestor })
}

func (m installMachine) Panes(t core.Tmux) (panes []core.Pane, err error) {
	all, err := m.Tmux(t).Panes(m.ctx)
	for _, p := range all {
		panes = append(panes, core.Pane{ID: p.ID, Session: p.Session, Mark: p.Mark, PID: p.PID})
	}
	return panes, err
}

func (m installMachine) TmuxEnviron(t core.Tmux) core.Env {
	pairs, _ := m.Tmux(t).Environment(m.ctx) // a server that is gone passed nothing on
	return core.ParseEnv(pairs)
}

func (m installMachine) BashJob(name string) core.BashJob {
	for _, job := range bashwb.Find(m.Store.User) {
		if job.Name == name {
			return job
		}
	}
	return core.BashJob{}
}

func (installMachine) BashPointer(file string) string { return bashwb.Pointer(file) }

func (m installMachine) Rival(pin core.Pin) core.Rival { return m.Store.Rival(pin) }
