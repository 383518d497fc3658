package core

import (
	"fmt"
	"strings"
)

// Drift says how the running body differs from the record. Converging restarts one that has drifted.
func Drift(a Agent, o Observation) Restart {
	b := a.Run.Body
	switch {
	case !b.Stays():
		return Restart{}
	case !a.HoldsPin() && o.Traits.Resumes:
		return Restart{Why: ReasonWrongConversation}
	case b.Digest != a.Spec.Digest() || b.Dir != a.Spec.Dir:
		return Restart{Why: ReasonSettings}
	case mended(b, o):
		return Restart{Why: ReasonMended}
	case o.Stranded:
		return Restart{Why: ReasonStranded}
	case o.Split == Diverged:
		return Restart{Why: ReasonDiverged}
	case o.Split == Behind:
		return Restart{Why: ReasonBehind}
	}
	status, _, _ := RemoteOf(a, o)
	unconnected := status == RemoteUnsure && b.WasReady() && a.Run.Link.Up.Before(b.Started) && !connecting(a, o)
	// A login in a keychain changes no file, so only a new body can find out.
	loggedOut := status == Disconnected && !a.Run.Link.Ended() && !o.Offline && a.Run.Turn.Trouble.State == NeedsLogin
	switch r := linkRepair(a, o); {
	case r.Due():
		return r
	case loggedOut:
		return Restart{Why: ReasonLogin}
	case unconnected:
		return Restart{Why: ReasonLink, Detail: "it did not connect after the last start"}
	}
	return Restart{}
}

// Repair is what converge adds to the guard's own passes: it replaces a body that has drifted, and ends a back-off.
type Repair struct {
	Drift Restart
	// Silent means that the body does not answer, so it is replaced if that lasts.
	Silent bool
	// Needless means that the agent is as it should be.
	Needless bool
}

// PlanRepair decides what converge does for an agent that should run.
func PlanRepair(s Sight) Repair {
	a := s.Agent
	r := Repair{Drift: Drift(a, s.Observation), Silent: silent(a.Run.Body, s.Observation, 0)}
	_, ok := Verdict(a, s.View)
	untouched := !r.Drift.Due() && !a.Todo.Restart.Due() && a.Run.Body.Exists()
	unobserved := s.View.State == Unknown && s.Observation.Traits.Hooks
	answers := !r.Silent && !unobserved && !a.Run.Link.Ended() && s.View.State != CrashLoop && s.View.State != Blocked
	r.Needless = untouched && ok && s.Settled() && answers
	return r
}

// Repair records a repair.
func (a *Agent) Repair(r Repair) {
	if !a.Todo.Restart.Due() {
		a.Todo.Restart = r.Drift
	}
	a.Run.Body.Health.Pressed = r.Silent
	a.Ask()
}

// Lines tells a person what converge found. pin is the one from before it looked, and changed
// says whether it follows a change of settings.
func (r Repair) Lines(s Sight, pin string, changed bool) (lines []string) {
	a := s.Agent
	if a.Pin.ID != pin && pin != "" {
		lines = append(lines, fmt.Sprintf("Conversation %s was continued as %s, so the pin moved there.", pin, a.Pin.ID))
	}
	if candidates := s.Observation.Tip.Candidates; len(candidates) > 0 {
		lines = append(lines, fmt.Sprintf("The pin stays, though the conversation may go on in %s. To choose one: waterbear install %s --session ID",
			strings.Join(candidates, " or "), a.Name))
	}
	if a.Todo.Branches != "" {
		lines = append(lines, "It had diverged from another process. Both branches are saved in "+a.Todo.Branches)
	}
	verdict, _ := Verdict(a, s.View)
	switch {
	case r.Drift.Due():
		lines = append(lines, fmt.Sprintf("%s needs a new body: %s.", a.Name, r.Drift.Words()))
	case r.Needless && changed:
		lines = append(lines, verdict+" The change needed no restart.")
	case r.Needless:
		lines = append(lines, verdict+" It matches its record: nothing was needed, and nothing was restarted.")
	}
	return lines
}

// DryRun words what converging would do. The sight is of a record whose crashes have been forgiven.
func DryRun(s Sight) string {
	a := s.Agent
	drift := Drift(a, s.Observation)
	switch {
	case s.Observation.CallerAlive:
		return fmt.Sprintf("Would end process %d once its turn is over, and resume conversation %s in tmux.", a.Todo.Handover.Caller.PID, a.Pin.ID)
	case s.Step.Do == SetCopyAside:
		return fmt.Sprintf("Would start %s on conversation %s, whose transcript has been cut short, and keep waterbear's copy aside.", a.Name, a.Pin.ID)
	case s.Step.Do == Restore:
		return fmt.Sprintf("Would restore the transcript of conversation %s from waterbear's copy, and start %s on it.", a.Pin.ID, a.Name)
	case s.Step.Do == StartBody && s.Step.Start.Resume:
		return fmt.Sprintf("Would start %s on conversation %s.", a.Name, s.Step.Start.Conversation)
	case s.Step.Do == StartBody:
		return fmt.Sprintf("Would start %s on a FRESH conversation.", a.Name)
	case drift.Due():
		return fmt.Sprintf("Would restart %s once it is idle: %s.", a.Name, drift.Words())
	case silent(a.Run.Body, s.Observation, 0):
		return fmt.Sprintf("Would replace the body of %s if it goes on not answering.", a.Name)
	case s.View.State == Failed || s.View.State == Stuck:
		verdict, _ := Verdict(a, s.View)
		return verdict
	case a.Run.Body.Exists():
		return a.Name + " matches its record: nothing would be restarted."
	}
	return strings.TrimSpace(fmt.Sprintf("Would not start %s now: it is %s. %s", a.Name, s.View.State, s.View.Detail))
}
