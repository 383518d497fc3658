package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"reflect"
	"time"

	"waterbear/core"
	"waterbear/core/guard/courier"
)

// Loop observes one agent, has core plan for it, and applies the step. It is used only on its keeper's turn.
type Loop struct {
	k       *Keeper
	g       *Guard
	machine Machine
	rings   *courier.Rings
	timer   *time.Timer

	agent, saved core.Agent
	view         core.AgentView
	retired      bool
	// deadPane is that of a body which has died in this pass.
	deadPane string
}

func newLoop(k *Keeper, a core.Agent) *Loop {
	l := &Loop{k: k, g: k.g, machine: k.machine, agent: a, saved: a.Clone()}
	l.timer = time.AfterFunc(time.Hour, k.Poke)
	l.rings = courier.NewRings(k.machine, k.machine.Mailbox, l.Note)
	return l
}

// Record implements core.Observer.
func (l *Loop) Record() core.Agent { return l.agent }

// Observe implements core.Observer.
func (l *Loop) Observe(also core.Also) core.Observation {
	o := l.machine.Observe(l.g.ctx, l.agent, also)
	if l.g.ctx.Err() != nil { // a call that was cut short proves nothing
		return core.Observation{Now: o.Now, Presence: core.Doubtful, Doubt: "the guard is stopping"}
	}
	l.g.turns(l.agent, &o)
	o.Mail = l.rings.Observe(l.agent, o)
	o.Mail.Senders = l.k.Senders.Waiting()
	o.Keyboard = l.k.keyboard.Observe(l.agent, o)
	return o
}

// Learn implements core.Observer. It folds an observation into the record, whole or not at all.
func (l *Loop) Learn(o core.Observation) {
	if l.g.ctx.Err() != nil {
		return
	}
	var events []core.Event
	before := l.agent
	l.agent, _ = l.g.update(l.agent, func(a *core.Agent, others Others) error {
		events = a.Learn(o, others.Owner)
		return nil
	})
	l.machine.Learned()
	l.k.Replies.Follow(before, o)
	l.record(events...)
	if l.agent.Run.Turn.Answers != before.Run.Turn.Answers {
		l.g.TurnEnded()
	}
	if before.Run.Body.Exists() && !l.agent.Run.Body.Exists() {
		if o.Exit.Pane {
			l.deadPane = o.Vacant
		}
		l.keepDraft(l.k.keyboard.BodyEnded(l.agent))
	}
}

// MayStart implements core.Observer.
func (l *Loop) MayStart(login string) bool { return l.g.gate.enter(l.k, login) }

// Look brings the record up to date for a request. It neither starts nor ends anything.
func (l *Loop) Look(also core.Also) core.Sight {
	o, step := core.Look(l, also)
	if step.Do == core.SaveBranches || step.Do == core.DropHandover {
		l.apply(step, o)
		o, step = core.Look(l, also)
	}
	return core.SightOf(l.agent, o, step)
}

// Converge observes, plans and applies until there is nothing left to do for now.
func (l *Loop) Converge() core.Sight {
	const mostSteps = 10
	if l.agent.Spec.Kind == "" { // its install has not been stored yet
		return l.k.Sight()
	}
	var o core.Observation
	var step core.Step
	for range mostSteps {
		o, step = core.Look(l, core.Also{})
		if !l.apply(step, o) {
			return l.settle(o, step)
		}
	}
	l.k.Poke()
	return l.settle(o, step)
}

// settle shows and stores the outcome of a pass, and arranges to be poked for the next.
func (l *Loop) settle(o core.Observation, step core.Step) core.Sight {
	l.defuse()
	s := l.publish(core.SightOf(l.agent.Clone(), o, step))
	if !s.Starting() {
		l.g.gate.leave(l.k, l.agent.Run.Body.WasReady())
	}
	l.alert(s)
	l.notices(o)
	_ = l.save() // the record is kept in memory, and tried again at the next pass
	l.machine.Watch(l.agent, o)
	l.timer.Stop()
	if step.Again > 0 {
		l.timer.Reset(step.Again)
	}
	return s
}

func (l *Loop) publish(s core.Sight) core.Sight {
	s.View.Since = core.Since(l.view, s.View, l.g.Now())
	// The state goes out first, since the first card reads the whole transcript.
	s.View.Twin = cmp.Or(l.view.Twin, core.TwinNone)
	l.k.sight.Store(new(s))
	if !l.agent.Installed() {
		l.g.Board.Remove(l.agent.Name)
		return s
	}
	l.g.Board.Put(s.View)
	s.View.Twin = l.machine.Card(s.Agent, s.Observation).Twin
	l.view = s.View
	l.k.sight.Store(new(s))
	l.g.Board.Put(s.View)
	return s
}

// alert tells a person, once, of a state that needs them. That is stored, so a new guard does not repeat it.
func (l *Loop) alert(s core.Sight) {
	condition, changed := core.NextCondition(l.agent, s.Observation, s.View.State)
	if !changed {
		return
	}
	var told bool
	l.agent, _ = l.g.update(l.agent, func(a *core.Agent, others Others) error {
		told = condition.Shared() && others.told(condition)
		a.Alerted(condition)
		return nil
	})
	if condition.State != "" && !told {
		l.g.Board.Alert(core.Event{Agent: core.Text(l.agent.Name), State: s.View.State, Text: s.View.Detail})
	}
}

// notices tells a person of an account, unless another of its agents has.
func (l *Loop) notices(o core.Observation) {
	for _, n := range core.Notices(l.agent, o) {
		var told bool
		l.agent, _ = l.g.update(l.agent, func(a *core.Agent, others Others) error {
			told = others.r.find(func(other *core.Agent) bool { return other.HasTold(n, o.Now) }) != nil
			a.Told(n)
			return nil
		})
		if !told {
			l.record(l.agent.Event(o.Now, core.EventAlert, n.Text))
		}
	}
}

// Change applies a transition to the record, and shares it. The pass stores it.
func (l *Loop) Change(transition func(*core.Agent)) {
	l.agent, _ = l.g.update(l.agent, func(a *core.Agent, _ Others) error {
		transition(a)
		return nil
	})
}

// undo goes back to an earlier record.
func (l *Loop) undo(before core.Agent) { l.Change(func(a *core.Agent) { *a = before }) }

// Edit applies a person's request to the record. One that cannot be stored changes nothing.
func (l *Loop) Edit(transition func(*core.Agent)) error {
	before := l.agent
	l.Change(transition)
	return l.commit(before)
}

func (l *Loop) commit(before core.Agent) error {
	err := l.save()
	if err == nil {
		return nil
	}
	l.undo(before)
	l.g.Store.NoteUnsaved(before)
	return fmt.Errorf("nothing was changed, since the record of %s cannot be saved: %w", before.Name, err)
}

func (l *Loop) save() error {
	if old := l.agent.OldestPins(); len(old) > 0 && l.g.Store.ArchivePins(l.agent.ID, old) == nil {
		l.Change((*core.Agent).ArchivedPins)
	}
	if !reflect.DeepEqual(l.agent, l.saved) {
		err := l.g.Store.Save(l.agent)
		l.g.Board.Problem("disk", core.Describe("Records cannot be saved, and are being kept in memory: ", rootCause(err)))
		if err != nil {
			return err
		}
		l.saved = l.agent.Clone()
	}
	l.machine.Stored()
	return nil
}

// rootCause drops the path from an error, which for a temporary file differs each time.
func rootCause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}

func (l *Loop) record(events ...core.Event) {
	for _, e := range events {
		if err := l.g.Store.Record(l.agent.ID, e); err != nil {
			slog.Warn("an event was not logged", "agent", e.Agent, "event", e.Text, "err", err)
		}
		if e.Type == core.EventAlert {
			l.g.Board.Alert(e)
			l.k.News.add(string(e.Text))
		} else {
			l.g.Board.Emit(e)
		}
	}
}

// Note adds a line to the agent's history.
func (l *Loop) Note(text string) { l.record(l.agent.Event(l.g.Now(), core.EventNote, text)) }

// warn is Note for what a person should hear of at once.
func (l *Loop) warn(text string) { l.record(l.agent.Event(l.g.Now(), core.EventAlert, text)) }

// unstoppable is for what must be finished once begun, even if the guard is told to stop.
func (l *Loop) unstoppable() context.Context { return context.WithoutCancel(l.g.ctx) }
