package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// JobKind is a sort of work that goes on between turns.
type JobKind string

// A wake-up lives only in the process. A scheduled task outlives it, since a resume reads it back.
const (
	JobCommand   JobKind = "command"
	JobSubagent  JobKind = "subagent"
	JobTeammate  JobKind = "teammate"
	JobWakeUp    JobKind = "wake-up"
	JobScheduled JobKind = "scheduled task"
	// JobOther is one that a newer Claude Code has added.
	JobOther JobKind = "background task"
)

// Job is one piece of work in hand.
type Job struct {
	Kind JobKind `json:"kind"`
	// Text describes it or, for one that waits for a time, is its prompt.
	Text string    `json:"text"`
	Due  time.Time `json:"due,omitzero"`
}

// Words describes a job.
func (j Job) Words() string {
	text := string(j.Kind) + ": " + Excerpt(j.Text, 120)
	if !j.Due.IsZero() {
		text += ", at " + j.Due.Local().Format("Mon 15:04")
	}
	return text
}

// Work is what a body has in hand.
type Work []Job

func (w Work) without(drop func(Job) bool) Work {
	if !slices.ContainsFunc(w, drop) {
		return w
	}
	return append(Work(nil), slices.DeleteFunc(slices.Clone(w), drop)...)
}

func (w Work) find(kind JobKind) (Job, bool) {
	i := slices.IndexFunc(w, func(j Job) bool { return j.Kind == kind })
	if i < 0 {
		return Job{}, false
	}
	return w[i], true
}

func isWakeUp(j Job) bool { return j.Kind == JobWakeUp }

// needsBody is the part that a restart would lose.
func (w Work) needsBody() Work { return w.without(func(j Job) bool { return j.Kind == JobScheduled }) }

// OpeningOf is enough of a prompt to know it again.
func OpeningOf(prompt string) string { return Excerpt(prompt, 60) }

func (w Work) timedOpenings() (openings []string) {
	for _, j := range w {
		if j.Kind == JobScheduled || j.Kind == JobWakeUp {
			openings = append(openings, OpeningOf(j.Text))
		}
	}
	return openings
}

// Redacted is the list without an environment's secrets, and is never nil.
func (w Work) Redacted(env Env) Work {
	shown := append(Work{}, w...)
	for i, j := range shown {
		shown[i].Text = Clean(env.Redact(j.Text))
	}
	return shown
}

// Summary counts the jobs of each kind.
func (w Work) Summary() string {
	var parts []string
	for _, kind := range []JobKind{JobCommand, JobSubagent, JobTeammate, JobOther, JobWakeUp, JobScheduled} {
		if n := len(w.without(func(j Job) bool { return j.Kind != kind })); n > 0 {
			parts = append(parts, Count(n, string(kind)))
		}
	}
	return strings.Join(parts, ", ")
}

// Work is what the agent has in hand, with a wake-up that the guard keeps for it.
func (a Agent) Work() Work {
	if a.Todo.WakeUp == (Job{}) {
		return a.Run.Body.Work
	}
	return append(slices.Clone(a.Run.Body.Work), a.Todo.WakeUp)
}

// hookWork takes the list that ends a turn, or adds what a tool has just begun.
func (l *learner) hookWork(h Hook) {
	b := &l.Run.Body
	_, wakesUp := h.Work.find(JobWakeUp)
	switch {
	case h.Event == HookLost:
		b.HookLost = h.At
		return
	case h.Listed:
		b.Work = h.Work
		b.HookLost = time.Time{}
		l.Run.Timed = h.Work.timedOpenings()
	case len(h.Work) == 0:
		return
	case wakesUp: // there is one at a time
		b.Work = slices.Concat(b.Work.without(isWakeUp), h.Work)
	default:
		b.Work = slices.Concat(b.Work, h.Work)
	}
	b.Work = b.Work.without(func(j Job) bool { return isWakeUp(j) && j.Due.IsZero() }) // the agent has called it off
	b.WorkAt = h.At
	if wakesUp {
		l.Todo.WakeUp = Job{}
	}
}

const (
	// wakeUpDelay is how long after its time an idle body's wake-up may still fire.
	wakeUpDelay = 2 * time.Minute
	// longestWakeUp is as far ahead as one can be scheduled.
	longestWakeUp = time.Hour
	// noticeTime is how long the screen says that one was cancelled.
	noticeTime = 10 * time.Second
)

// endedWork drops what has ended without a hook: a job that a person stopped, or a wake-up after Esc.
func (l *learner) endedWork() {
	b := &l.Run.Body
	r := l.o.Report
	if r.State == Idle && !r.Shell && r.Since.After(b.WorkAt) {
		b.Work = b.Work.without(func(j Job) bool { return j.Kind == JobCommand || j.Kind == JobSubagent })
	}
	cancelled := l.o.Screen.Cancelled && !within(b.Cancelled, noticeTime, l.o.Now)
	if cancelled {
		b.Cancelled = l.o.Now
	}
	b.Work = b.Work.without(func(j Job) bool {
		fired := l.Run.Turn.Began.After(j.Due.Add(-time.Second))
		missed := r.State == Idle && l.o.Silence == 0 && latest(j.Due, r.Since).Add(wakeUpDelay).Before(l.o.Now)
		gone := fired || missed || cancelled
		return isWakeUp(j) && gone
	})
}

// Loss is what a body took with it, besides its turn.
type Loss struct {
	At time.Time `json:"at"`
	// Asking is the question or permission that had no answer.
	Asking string `json:"asking,omitzero"`
	Work   Work   `json:"work,omitempty"`
	// Told is set once the agent has been sent word of it.
	Told bool `json:"told,omitzero"`
}

func (x Loss) untold() bool { return !x.At.IsZero() && !x.Told }

// Words describes the loss to a person.
func (x Loss) Words() string {
	var parts []string
	if x.Asking != "" {
		parts = append(parts, fmt.Sprintf("the unanswered %q", x.Asking))
	}
	for _, j := range x.Work {
		parts = append(parts, j.Words())
	}
	return strings.Join(parts, "; ")
}

// loseWork keeps the wake-up of a body that has died, and notes what else went with it.
func (l *learner) loseWork(end Death) {
	b := l.Run.Body
	if !l.Installed() || !l.HoldsPin() || l.Spec.NoResume || !l.o.Traits.Hooks {
		return
	}
	lost := Loss{At: end.At, Asking: l.Run.Turn.Asking, Work: b.Work.needsBody()}
	wakeUp, _ := b.Work.find(JobWakeUp)
	l.Todo.WakeUp = cmp.Or(wakeUp, l.Todo.WakeUp)
	stopped := end.End.Why == ReasonStopped
	if stopped {
		l.Todo.WakeUp = Job{}
	}
	if lost.Words() == "" {
		return
	}
	news := "it lost " + l.Spec.Environ().Redact(lost.Words())
	if !stopped && wakeUp != (Job{}) {
		news += ". The guard rings the wake-up in its place"
	}
	if lost.Asking != "" && end.Unasked() {
		l.alert(news)
	} else {
		l.tell(EventNote, news)
	}
	// Whoever quit or stopped it meant its work to end, and Claude Code says so with the next prompt.
	lost.Told = stopped || end.Cause == CauseQuit
	if earlier := l.Run.Lost; earlier.untold() {
		lost.Asking = cmp.Or(lost.Asking, earlier.Asking)
		lost.Work = slices.Concat(earlier.Work, lost.Work)
	}
	l.Run.Lost = lost
}

// stillLost leaves out a wake-up, which the guard keeps unless a person stopped the agent.
func (a Agent) stillLost() Loss {
	return Loss{Asking: a.Run.Lost.Asking, Work: a.Run.Lost.Work.without(isWakeUp)}
}
