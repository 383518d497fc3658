package guard

import (
	"waterbear/core"
	"waterbear/core/guard/courier"
)

// deliver hands a step to the courier.
func (l *Loop) deliver(step core.Step, o core.Observation) (again bool) {
	switch step.Do {
	case core.QueueNudge:
		if l.rings.Add(core.Nudge, core.FromPerson) != nil {
			return false
		}
		l.Change((*core.Agent).Nudged)
		l.Note("its usage limit has been reset, so it was nudged")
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
	}
}
