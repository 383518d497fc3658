package core

import (
	"cmp"
	"fmt"
	"time"
)

// Limits are the user's bounds on a healthy body. Zero means none.
type Limits struct {
	Memory int64
	Quiet  time.Duration
}

// Pulse is the outcome of asking a body's inbox for a sign of life.
type Pulse int

// A body with no inbox to ask has no pulse either way.
const (
	PulseUnknown Pulse = iota
	PulseAnswered
	PulseSilent
)

// Health is what is known of whether a live body takes input.
type Health struct {
	// Answers is set once its inbox has answered, without which silence proves nothing.
	Answers bool `json:"answers,omitzero"`
	// Pressed means that a person asked for a repair while it was silent.
	Pressed bool `json:"pressed,omitzero"`
	// Suspended is since when it has been, and Continued when it was last told to go on.
	Suspended time.Time `json:"suspended,omitzero"`
	Continued time.Time `json:"continued,omitzero"`
	// Socket identifies the socket through which its pane was last found.
	Socket string `json:"tmux_socket,omitzero"`
	// StartFacts identifies what start-up dialogs depend on, as it stood when one was first seen.
	StartFacts string `json:"start_facts,omitzero"`
}

const (
	// stuckTime is how long a body may be silent before that is its state, and frozenTime before it is replaced.
	stuckTime  = 15 * time.Second
	frozenTime = 2 * time.Minute
	// continueTime is how long a suspended body gets to draw itself again.
	continueTime = 500 * time.Millisecond
	// memoryPause keeps a conversation that is itself past the limit from being restarted without end.
	memoryPause = time.Hour
)

func (l *learner) health() {
	h := &l.Run.Body.Health
	o := l.o
	h.Answers = h.Answers || o.Pulse == PulseAnswered
	h.Pressed = h.Pressed && o.Pulse != PulseAnswered
	if !o.Stranded && o.Socket != "" {
		h.Socket = o.Socket
	}
	if h.StartFacts == "" {
		h.StartFacts = o.StartFacts
	}
	suspended := o.Halted || o.Screen.Suspended
	switch {
	case suspended && h.Suspended.IsZero():
		h.Suspended = o.Now
		l.tell(EventNote, "it was suspended, and is being continued")
	case !suspended && cmp.Or(o.Screen.Read, !o.Traits.Hooks):
		h.Suspended = time.Time{}
	}
}

// silent reports whether a body that used to answer has not done so for this long.
func silent(b Body, o Observation, least time.Duration) bool {
	return b.Health.Answers && o.Silence > 0 && o.Silence >= least
}

// editing reports whether silence may be no fault: Claude Code stands still while an editor has its terminal.
func editing(o Observation) bool {
	asking := o.Report.State == Blocked && !o.Report.Menu
	return o.Screen.Composer == NoComposer && !asking
}

func frozen(b Body, o Observation) bool {
	proof := frozenTime
	if b.Health.Pressed {
		proof = stuckTime
	}
	return silent(b, o, proof) && !editing(o)
}

// quiet reports whether a turn has shown no sign of life for too long. A lead counts as working while it has a teammate.
func quiet(a Agent, o Observation) bool {
	_, leads := a.Run.Body.Work.find(JobTeammate)
	onlyLeading := leads && a.Run.Turn.Phase != TurnPrompted
	return o.Traits.Hooks && o.Report.State == Working && o.Limits.Quiet > 0 && o.Quiet >= o.Limits.Quiet && !onlyLeading
}

// stuck gives the state of a live body that takes no input or makes no progress, or "".
func stuck(a Agent, o Observation) (State, string) {
	b := a.Run.Body
	restart := "waterbear restart " + a.Name
	switch {
	case o.Stranded:
		return Stuck, "its tmux server has lost its socket, so it cannot be attached or typed into; it moves to a new one once idle, or with: " + restart
	case !b.Health.Suspended.IsZero() && !within(b.Health.Suspended, stuckTime, o.Now):
		return Stuck, "it is suspended, and does not continue; replace it with: " + restart
	case silent(b, o, stuckTime) && editing(o) && o.Watched:
		return Blocked, "another program, such as an editor, has its terminal"
	case silent(b, o, stuckTime) && editing(o):
		return Stuck, "it takes no input; close any editor that is open in its pane, or run: " + restart
	case silent(b, o, stuckTime):
		return Stuck, "it is frozen, and will be replaced unless it recovers"
	case quiet(a, o):
		return Stuck, fmt.Sprintf("its turn has shown no sign of life for %s; look with: waterbear attach %s", Span(o.Limits.Quiet), a.Name)
	}
	return "", ""
}

// healthRestart is a reason to replace a body that lives.
func healthRestart(a Agent, o Observation) Restart {
	b := a.Run.Body
	justRestarted := a.Run.Last.End.Why == ReasonMemory && within(b.Started, memoryPause, o.Now)
	// Only a body that can say that it is idle, and loses nothing, is restarted for its size.
	harmless := o.Traits.Hooks && !a.Spec.NoResume && !justRestarted
	switch {
	case mended(b, o) && !o.Watched:
		return Restart{Why: ReasonMended}
	case o.Stranded:
		return Restart{Why: ReasonStranded}
	case o.Limits.Memory > 0 && o.RSS > o.Limits.Memory && harmless:
		return Restart{Why: ReasonMemory, Detail: fmt.Sprintf("over %d MB", o.Limits.Memory>>20)}
	}
	return Restart{}
}

// mended reports whether something that a start-up dialog depends on has changed under it.
func mended(b Body, o Observation) bool {
	return !b.WasReady() && o.Screen.Dialog != "" && o.StartFacts != "" && o.StartFacts != b.Health.StartFacts
}

// planContinue has a suspended body go on. Its pane has no shell in which a person could type fg.
func planContinue(h Health, o Observation) Step {
	if wait := remaining(h.Continued, max(continueTime, h.Continued.Sub(h.Suspended)), o.Now); wait > 0 {
		return Step{Again: wait}
	}
	return Step{Do: ContinueBody, Again: continueTime}
}

// ContinuedBody records that a suspended body has been told to go on.
func (a *Agent) ContinuedBody(now time.Time) { a.Run.Body.Health.Continued = now }
