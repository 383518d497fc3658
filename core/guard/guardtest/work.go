package guardtest

import (
	"slices"
	"time"

	"waterbear/core"
)

// job is a background command, which outlives a body that is killed.
type job struct {
	body    *Body
	process core.Process
	// deaf ignores a request to exit.
	alive, deaf bool
}

// WakeUp is the prompt of a scheduled wake-up, and WakeUpDelay how long after it is due.
const (
	WakeUp      = "tick tock"
	WakeUpDelay = time.Minute
)

func (b *Body) startJob() {
	w := b.w
	w.jobs = append(w.jobs, &job{body: b, process: core.Process{PID: 9000 + len(w.jobs)}, alive: true, deaf: w.pace.IntN(2) == 0})
	b.work = append(b.work, core.Job{Kind: core.JobCommand, Text: "make watch"})
}

// FinishJobs lets the body's commands end by themselves.
func (b *Body) FinishJobs() {
	for _, j := range b.w.jobs {
		j.alive = j.alive && j.body != b
	}
	b.drop(core.JobCommand)
	b.become(b.State)
}

func (b *Body) drop(kind core.JobKind) {
	b.work = slices.DeleteFunc(b.work, func(j core.Job) bool { return j.Kind == kind })
}

func (b *Body) schedule() {
	wakeUp := core.Job{Kind: core.JobWakeUp, Text: WakeUp, Due: time.Now().Add(WakeUpDelay)}
	b.drop(core.JobWakeUp)
	b.work = append(b.work, wakeUp)
	time.AfterFunc(WakeUpDelay, func() {
		b.w.Do(func() {
			if b.alive && slices.Contains(b.work, wakeUp) {
				b.drop(core.JobWakeUp)
				b.inbox = append(b.inbox, WakeUp)
				b.readInbox()
			}
		})
	})
}

// Jobs counts the live commands of the agent with an id. Use it inside Do.
func (w *World) Jobs(agent string) (n int) {
	for _, j := range w.jobs {
		if j.alive && j.body.agent == agent && j.body.boot == w.boot {
			n++
		}
	}
	return n
}

func (w *World) leftovers(a core.Agent) core.Leftovers {
	left := core.Leftovers{Token: a.Todo.Remains.Token}
	for _, j := range w.jobs {
		if j.alive && j.body.agent == a.ID && j.body.boot == w.boot {
			left.Ours = append(left.Ours, j.process)
		}
	}
	return left
}

func (m *machine) EndProcess(p core.Process)  { m.signal(p, false) }
func (m *machine) KillProcess(p core.Process) { m.signal(p, true) }

func (m *machine) signal(p core.Process, kill bool) {
	_ = m.w.effect(m.p, func() error {
		for _, j := range m.w.jobs {
			if j.process == p {
				j.alive = j.deaf && !kill
			}
		}
		return nil
	})
}

// pulse is what asking the body's inbox would show.
func (b *Body) pulse(o *core.Observation) {
	o.RSS = b.RSS
	o.Quiet = time.Since(b.since)
	o.Pulse = core.PulseAnswered
	if !b.Frozen {
		return
	}
	if b.frozenAt.IsZero() {
		b.frozenAt = time.Now()
	}
	o.Pulse = core.PulseSilent
	o.Silence = time.Since(b.frozenAt) + time.Millisecond
	if !b.probed {
		b.probed = true
		b.w.soon(b, 5*time.Second, func() { b.probed = false })
	}
}

func (m *machine) EndCaller(a core.Agent) { m.EndProcess(a.Todo.Handover.Caller) }
