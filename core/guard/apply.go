package guard

import (
	"errors"
	"fmt"
	"log/slog"

	"waterbear/core"
)

// apply carries out a step as it was planned, and reports whether things must be looked at again.
func (l *Loop) apply(step core.Step, o core.Observation) (again bool) {
	switch step.Do {
	case core.Hold:
		return false
	case core.StartBody:
		l.launch(step.Start, o)
	case core.EndBody:
		l.Change(func(a *core.Agent) { a.SignalledBody(step.Restart, l.g.Now()) })
		_ = l.save() // without it, a new guard would only count this as a crash
		l.machine.EndBody(l.agent)
	case core.KillBody:
		l.machine.KillBody(l.agent)
		return false
	case core.ContinueBody:
		l.Change(func(a *core.Agent) { a.ContinuedBody(l.g.Now()) })
		l.machine.ContinueBody(l.agent)
		return false
	case core.EndRemains:
		l.Change(func(a *core.Agent) { a.SignalledRemains(o) })
		_ = l.save() // a new guard could otherwise take what outlives its shell for detached
		for _, p := range o.Leftovers.Ours {
			l.machine.EndProcess(p)
		}
		return false
	case core.KillRemains:
		for _, p := range o.Leftovers.Ours {
			l.machine.KillProcess(p)
		}
		l.Change(func(a *core.Agent) { a.KilledRemains(o.Now) })
		return false
	case core.ClosePane:
		l.closePane()
	case core.EndCaller:
		l.Change(func(a *core.Agent) { a.SignalledCaller(o) })
		l.Note(fmt.Sprintf("handover: ending process %d, whose turn is over", l.agent.Todo.Handover.Caller.PID))
		l.machine.EndCaller(l.agent)
	case core.KillCaller:
		l.machine.KillProcess(l.agent.Todo.Handover.Caller)
		return false
	case core.DropHandover:
		if l.dropHandover() != nil {
			return false
		}
		l.Note("handover: the caller went to another conversation, so it is left running")
	case core.Restore:
		_ = l.restore() // a failure is in the next observation
	case core.SetCopyAside:
		_ = l.setCopyAside() // as for a restore
	case core.QueueUnread:
		l.queueUnread(o)
	case core.SaveBranches:
		l.saveBranches()
	default:
		return l.deliver(step, o)
	}
	return true
}

func (l *Loop) launch(start core.Start, o core.Observation) {
	before := l.agent
	fail := func(err error) {
		var died core.Event
		l.undo(before)
		l.Change(func(a *core.Agent) { died = a.FailedToLaunch(err, l.g.Now()) })
		l.record(died)
	}
	launch, exec, err := l.machine.Prepare(l.unstoppable(), l.agent, start, o)
	if err != nil {
		fail(err)
		return
	}
	l.Change(func(a *core.Agent) { a.Launching(launch, o) })
	_ = l.save() // on a full disk the mark on the pane still names the launch
	// Two guards may have looked at the same moment. Each looks again once its own launch is on record.
	if rival := l.machine.Rival(l.agent); rival.Running {
		fail(errors.New(rival.String()))
		return
	}
	l.k.exec.Store(&exec)
	process, err := l.machine.Spawn(l.unstoppable(), l.agent)
	if err != nil {
		if _, unclaimed := l.k.Claim(); unclaimed { // otherwise it did start, and the next look adopts it
			fail(err)
		}
		return
	}
	l.Change(func(a *core.Agent) { a.Launched(process) })
	l.record(l.agent.Event(l.g.Now(), core.EventStarted, launch.Words(process.PID, o.Traits)))
}

// defuse goes before a death is shown, since a dashboard then lets go of the pane.
func (l *Loop) defuse() {
	if l.deadPane != "" && !l.agent.Run.Body.Exists() {
		_ = l.machine.DefusePane(l.g.ctx, l.agent, l.deadPane) // a tmux that does not answer is in the next observation
	}
	l.deadPane = ""
}

func (l *Loop) closePane() {
	if err := l.machine.ClosePane(l.g.ctx, l.agent); err != nil {
		slog.Warn("a pane was not closed", "agent", l.agent.Name, "err", err)
	} else {
		l.deadPane = ""
	}
	l.Change((*core.Agent).ClosedPane)
}

// dropHandover leaves the caller as it was. Its pane may have been reserved for the body,
// and must then be neither closed nor launched in.
func (l *Loop) dropHandover() error {
	if l.agent.Todo.Handover.Here && !l.agent.Run.Body.Exists() {
		if err := l.machine.FreePane(l.g.ctx, l.agent); err != nil {
			return err
		}
	}
	l.Change((*core.Agent).DroppedHandover)
	return nil
}

// restore puts back what a transcript has lost. A running body recreates a deleted one with
// only its newest rows, and would resume from that without a word.
func (l *Loop) restore() error {
	replaced, err := l.machine.Restore(l.agent)
	if err != nil {
		return err
	}
	l.Change((*core.Agent).Restored)
	if replaced == "" {
		l.Note("the transcript was missing, and was restored from waterbear's copy")
	} else {
		l.warn("the transcript had lost turns, and was merged with waterbear's copy; what it held before is in " + replaced)
	}
	return nil
}

func (l *Loop) setCopyAside() error {
	aside, err := l.machine.SetCopyAside(l.agent)
	if err != nil {
		return err
	}
	l.Change((*core.Agent).Restored)
	l.warn("its transcript has been cut short, which is taken for your own edit, so the last turns were not restored. They are in " + aside +
		": delete that file if they hold a secret, or stop the agent and copy it over the transcript to have them back")
	return nil
}

// saveBranches writes out both sides of a divergence: which one a resume will see is not certain.
func (l *Loop) saveBranches() {
	file, err := l.machine.SaveBranches(l.agent)
	if err != nil {
		slog.Warn("diverged turns were not saved", "agent", l.agent.Name, "err", err)
		return
	}
	var news bool
	l.Change(func(a *core.Agent) { news = a.SavedBranches(file) })
	if news {
		l.warn("diverged: the body and another process both added turns. Both branches are saved in " + file)
	}
}
