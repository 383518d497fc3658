package guard

import (
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/guard/courier"
)

// These are the requests that change the machine as well as the record.

// Install stores a resolution. The keeper of a new agent whose install fails is retired.
func (l *Loop) Install(r core.Resolution) error {
	err := l.install(r)
	if err != nil && l.saved.Spec.Kind == "" {
		l.retire()
	}
	return err
}

func (l *Loop) install(r core.Resolution) (err error) {
	if r.Agent.Want == core.WantStopped {
		if err := l.dropHandover(); err != nil {
			return err
		}
	}
	before := l.agent
	l.agent, err = l.g.update(l.agent, func(a *core.Agent, others Others) error {
		a.Install(r)
		// A body may have switched to this conversation since it was resolved.
		if other := others.Owner(a.Pin.ID); other != "" && other != a.Name {
			return core.AlreadyOwned(other)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := l.commit(before); err != nil {
		return err
	}
	if text, ok := r.Event(); ok {
		l.record(l.agent.Event(l.g.Now(), core.EventInstalled, text))
	}
	switch hasBody := l.agent.Run.Body.Exists(); {
	case l.agent.Todo.Handover.Here && !hasBody:
		return l.machine.ReservePane(l.g.ctx, l.agent)
	case !before.Installed() && l.k.Sight().Observation.Presence == core.Alive:
		return l.machine.KeepPane(l.g.ctx, l.agent)
	}
	return nil
}

// Stop records that the agent should not run.
func (l *Loop) Stop() error {
	if err := l.dropHandover(); err != nil {
		return err
	}
	return l.Edit((*core.Agent).Stop)
}

// Rename renames the agent, and its tmux session if that was named after it.
func (l *Loop) Rename(name string) error {
	old := l.agent.Name
	if err := l.machine.RenameSession(l.g.ctx, l.agent, name); err != nil {
		return err
	}
	if err := l.g.Store.Rename(old, name); err != nil {
		return err
	}
	l.Change(func(a *core.Agent) { a.Renamed(name) })
	l.saved.Renamed(name)
	l.Note("renamed from " + old)
	l.Converge()
	if old != name {
		l.g.Board.Remove(old)
	}
	return nil
}

// Uninstall lets go of the agent and, with forget, removes all that is kept of it.
func (l *Loop) Uninstall(forget bool) error {
	l.Look(core.Also{})
	if err := l.dropHandover(); err != nil {
		return err
	}
	if err := l.Edit((*core.Agent).Uninstall); err != nil {
		return err
	}
	a := l.agent
	l.record(a.Event(l.g.Now(), core.EventUninstalled, "by request"))
	l.g.Board.Remove(a.Name)
	switch {
	case a.Run.Body.Exists():
		_ = l.machine.ReleasePane(l.g.ctx, a) // at worst, a dead pane stays open
	case a.Run.Launches > 0:
		l.closePane()
	}
	if !forget {
		l.Converge()
		return nil
	}
	l.retire()
	l.rings.Forget(a)
	if err := l.g.Store.Forget(a.Name, a.ID); err != nil {
		return fmt.Errorf("%s is uninstalled, but not all of its files were removed: %w", a.Name, err)
	}
	return nil
}

// Recover is `restore` for one agent.
func (l *Loop) Recover() (line string, err error) {
	s := l.Look(core.Also{})
	recovery := core.PlanRecovery(s, l.machine.Compare(s.Agent).Lacks)
	switch recovery {
	case core.RecoverUnsafe:
		return "", errors.New(recovery.Words(s))
	case core.RecoverAtRestart:
		err = l.Edit((*core.Agent).AskRestore)
	case core.RecoverNow:
		err = l.restore()
	}
	return recovery.Words(s), err
}

// StoreAgain writes what is in memory to a state folder that has been deleted.
func (l *Loop) StoreAgain() error {
	if l.saved.Spec.Kind == "" {
		return nil
	}
	l.saved = core.Agent{}
	return errors.Join(l.save(), l.rings.Store())
}

// Ring queues a message, and returns once it is safe on disk.
func (l *Loop) Ring(text string, from core.Sender) error { return l.rings.Add(text, from) }

// Queue is the messages that wait.
func (l *Loop) Queue() *courier.Rings { return l.rings }

// Card describes the agent's twin.
func (l *Loop) Card(s core.Sight) core.TwinCard { return l.machine.Card(s.Agent, s.Observation) }

// retire ends the keeper of an agent that has been forgotten.
func (l *Loop) retire() {
	l.retired = true
	l.timer.Stop()
	l.machine.Close()
	l.g.gate.leave(l.k, false)
	l.g.drop(l.agent.ID)
}

// Ready checks that a move can go on, and puts back whatever the transcript has lost.
func (l *Loop) Ready(move string) error {
	s := l.Look(core.Also{Screen: true})
	if err := core.MayHand(s, move); err != nil {
		return err
	}
	if !s.Observation.Traits.Transcripts || s.Agent.Pin.ID == "" {
		return nil
	}
	if c := l.machine.Compare(s.Agent); c.Edited(s.Agent.Run.Last) {
		return l.setCopyAside()
	} else if c.Lacks {
		return l.restore()
	}
	return nil
}

// Relocated ends a move within this machine.
func (l *Loop) Relocated() error {
	l.machine.Reset()
	return l.Edit((*core.Agent).Relocated)
}
