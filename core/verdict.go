package core

import (
	"cmp"
	"fmt"
	"strings"
)

// Sight is an agent as it was last looked at.
type Sight struct {
	Agent       Agent
	Observation Observation
	Step        Step
	View        AgentView
}

// SightOf puts a look together.
func SightOf(a Agent, o Observation, step Step) Sight { return Sight{a, o, step, View(a, o, step)} }

// Settled reports whether a request has had all the effect that is worth waiting for.
func (s Sight) Settled() bool {
	b := s.Agent.Run.Body
	switch {
	case b.Phase == PhaseEnding || s.Step.Wait == WaitKeyboard || s.Step.Wait == WaitRemains:
		return false
	case b.Health.Pressed && s.Observation.Silence < stuckTime:
		return false
	case !b.Health.Suspended.IsZero():
		return s.View.State == Stuck
	case s.View.Pending != "":
		// An idle body is about to be restarted, unless something stands in the way.
		return s.Step.Wait != WaitQuiet
	case len(s.Agent.Run.Deaths) > 1:
		return true
	case b.WasReady() && connecting(s.Agent, s.Observation):
		return false
	case s.View.State == Unknown:
		return b.Exists()
	}
	return s.View.State != Starting
}

// Verdict says how an agent stands after a request, and whether that is what was wanted.
func Verdict(a Agent, v AgentView) (line string, ok bool) {
	b := a.Run.Body
	switch {
	case v.State == Stopped && len(a.Run.Last.Detached) > 0:
		pids := strings.Trim(fmt.Sprint(a.Run.Last.Detached), "[]")
		return fmt.Sprintf("%s is stopped. What it had detached on purpose was left running (pid %s). Start it with: waterbear start %[1]s", v.Name, pids), true
	case v.State == Stopped:
		return fmt.Sprintf("%s is stopped. Start it with: waterbear start %[1]s", v.Name), true
	case v.State == Waiting:
		return fmt.Sprintf("%s will start by itself. It is waiting: %s.", v.Name, v.Detail), true
	case v.State == Blocked && !b.WasReady():
		return fmt.Sprintf("%s is not up: it is blocked, because %s. waterbear never answers for you: waterbear attach %[1]s", v.Name, v.Detail), false
	case v.State == NeedsLogin:
		return fmt.Sprintf("%s runs, but is not logged in. Run /login after: waterbear attach %[1]s", v.Name), false
	case v.State == Failed:
		return fmt.Sprintf("%s runs, but its last turn failed: %s.", v.Name, v.Detail), false
	case v.State == Stuck || v.State == Limited:
		return fmt.Sprintf("%s runs, but is %s: %s", v.Name, v.State, v.Detail), false
	case !b.WasReady() && len(a.Run.Deaths) > 0:
		return fmt.Sprintf("%s is not up: it keeps dying (%s). The guard keeps trying; see: waterbear logs %[1]s", v.Name, a.Run.Last.Words()), false
	case !b.WasReady():
		return fmt.Sprintf("%s is not up: it is %s. %s", v.Name, v.State, v.Detail), false
	case v.Pending == "" && v.Remote != Connected && v.Remote != Unavailable:
		why := cmp.Or(v.RemoteDetail, "it has not connected")
		return fmt.Sprintf("%s is running (%s, pid %d), but cannot be reached from a phone: %s", v.Name, v.State, v.PID, why), a.Run.Link.Ended()
	case v.State == Blocked && v.Pending == "":
		return fmt.Sprintf("%s is running (%s, pid %d), and waits for you: waterbear attach %[1]s", v.Name, v.State, v.PID), true
	case v.Pending != "":
		return fmt.Sprintf("%s is running (%s, pid %d), and %s.", v.Name, v.State, v.PID, v.Pending), true
	}
	return fmt.Sprintf("%s is running (%s, pid %d).", v.Name, v.State, v.PID), true
}

// Unguarded is the view when no guard is there to carry out the step.
func (s Sight) Unguarded() AgentView {
	v := s.View
	if v.State == Starting && s.Agent.NeedsBody() {
		v.State = Waiting
		v.Detail = "the guard is not running; start it with: waterbear guard start"
	}
	v.RetryAt = Time{}
	if v.Waiting > 0 {
		v.WaitingWhy = "the guard is not running"
	}
	return v
}

// Starting reports whether the agent is using its turn to start.
func (s Sight) Starting() bool {
	b := s.Agent.Run.Body
	if s.View.State != Starting || b.WasReady() {
		return false
	}
	return b.Exists() || s.Step.Do == StartBody
}

// Queued reports whether the agent is waiting for its turn to start.
func (s Sight) Queued() bool { return s.Step.Wait == WaitTurnToStart }
