package guard

import (
	"errors"

	"waterbear/core"
	"waterbear/core/guard/courier"
)

// deliver hands a step to the courier.
func (l *Loop) deliver(step core.Step, o core.Observation) (again bool) {
	switch step.Do {
	case core.QueuePrompt:
		return l.queuePrompt(step.Prompt, o)
	case core.PostRing:
		l.rings.Post(l.g.ctx, l.agent, o)
	case core.ProbeInbox:
		l.rings.Probe(l.g.ctx, l.agent, o)
		return false
	case core.SettleRing:
		l.rings.Confirm()
	default:
		return l.typeBeside(step.Do, o)
	}
	return true
}

// queuePrompt rings for the guard itself. A try of the API is claimed first, so that agents take turns.
func (l *Loop) queuePrompt(p core.OwnPrompt, o core.Observation) (again bool) {
	before := l.agent
	var err error
	l.agent, err = l.g.update(l.agent, func(a *core.Agent, others Others) error {
		latest := o
		others.turns(*a, &latest)
		if latest.OtherRetries != o.OtherRetries || !latest.OtherNudged.Equal(o.OtherNudged) {
			return errors.New("another agent has just tried")
		}
		a.Prompted(p.On, o.Now)
		return nil
	})
	if err != nil {
		return true
	}
	if l.rings.AddOwn(p) != nil {
		l.undo(before)
		return false
	}
	l.Note(p.On.Words())
	return true
}

// queueUnread puts what a person had said to the last body ahead of everything else for the next.
func (l *Loop) queueUnread(o core.Observation) {
	plan := core.PlanUnread(l.agent, o.Unread.Value, l.rings.Recovered())
	unsaved := l.rings.Recover(plan)
	for _, e := range plan.Events(l.agent, unsaved, o.Now) {
		l.record(e)
		l.k.News.add(string(e.Text))
	}
	l.Change(func(a *core.Agent) { a.QueuedUnread(plan) })
}

// typeBeside runs a step at the keyboard while the loop goes on, unless another job has that.
func (l *Loop) typeBeside(do core.Action, o core.Observation) (began bool) {
	k := l.k
	if !k.keyboard.TryTake() {
		return false
	}
	job := l.jobFor(do, o)
	typist := l.typist()
	go func() {
		defer k.keyboard.Release()
		_ = k.contain(func() error { // a fault is logged, and a keeper that has gone needs no result
			finish := job(typist)
			return k.Do(k.g.ctx, func(*Loop) error {
				finish()
				return nil
			})
		})
	}()
	return true
}

func (l *Loop) jobFor(do core.Action, o core.Observation) courier.Job {
	switch do {
	case core.TypeRing:
		return l.rings.Type(l.agent, o)
	case core.TypeTitle:
		title := l.agent.Spec.Title
		l.Change(func(a *core.Agent) { a.TriedTitle(o.Now) })
		return func(t *courier.Typist) func() {
			err := t.Say("/rename "+title, true)
			return func() {
				if err == nil {
					l.Change(func(a *core.Agent) { a.SentTitle(title) })
				}
			}
		}
	case core.SaveRewind:
		l.Change(func(a *core.Agent) { a.TriedRewind(o.Now) })
		return func(t *courier.Typist) func() {
			_ = t.Say(core.SaveRewindCommand, true) // only the transcript shows whether it worked
			return func() {}
		}
	case core.SaveDrafts:
		return func(t *courier.Typist) func() {
			saved := t.SaveDrafts()
			return func() { l.keepDraft(saved) }
		}
	}
	return func(t *courier.Typist) func() {
		t.EraseLeftover()
		return func() {}
	}
}

func (l *Loop) typist() *courier.Typist { return l.k.keyboard.Typist(l.g.ctx, l.agent) }

func (l *Loop) keepDraft(saved courier.Saved) {
	if saved.File != "" {
		l.Change(func(a *core.Agent) { a.SavedDraft(saved.File) })
	}
	for _, note := range saved.Notes {
		l.Note(note)
		l.k.News.add(note)
	}
}
