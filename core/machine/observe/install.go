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

// InstallFacts gathers what core.Resolve needs for a request from a process with this ancestry.
func (w *World) InstallFacts(ctx context.Context, req core.Installation, caller core.Ancestry, all core.Records) core.InstallFacts {
	f := core.InstallFacts{
		Now: w.Now(), NewID: uuid.New().String(), Home: w.Store.User, UID: os.Getuid(), Records: all,
		TmuxSocket: w.Config().TmuxSocket, Origin: w.Origin(caller, all.Agents), Machine: installMachine{w, ctx},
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

func (installMachine) HasText(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

func (installMachine) Executable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func (installMachine) Environ(pid int) core.Env { return environOf(pid) }

func (installMachine) Under(pid, ancestor int) bool {
	return slices.ContainsFunc(proc.Ancestry(pid).Processes, func(p core.Process) bool { return p.PID == ancestor })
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
