package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"
)

// Move is where an agent stands in being taken to another folder or machine.
type Move struct {
	Phase MovePhase `json:"phase,omitzero"`
	// ID names one move on both machines, and Since is when it last got further.
	ID    string    `json:"id,omitzero"`
	Since time.Time `json:"since,omitzero"`
	// To is the host as the person named it, or empty within this machine. Dir is the folder there.
	To  string `json:"to,omitzero"`
	Dir string `json:"dir,omitzero"`
	// Came is the move that brought the agent here, and Unsettled is set until that has finished.
	Came      string `json:"came,omitzero"`
	Unsettled bool   `json:"unsettled,omitzero"`
}

// MovePhase says who owns the conversation. It changes hands in one write, from MoveLeaving to MoveHanded.
type MovePhase string

// In every phase, no body is started here.
const (
	NoMove MovePhase = ""
	// MoveLeaving: this machine owns it, and `start` calls the move off.
	MoveLeaving MovePhase = "leaving"
	// MoveHanded: the other machine has all of it, and owns it.
	MoveHanded MovePhase = "handed"
	// MoveDone: and it is known to have an agent for it.
	MoveDone MovePhase = "done"
)

// Gone reports whether another machine owns the conversation.
func (m Move) Gone() bool { return m.Phase == MoveHanded || m.Phase == MoveDone }

// Command finishes the move.
func (m Move) Command(name string) string {
	if m.To == "" {
		return "waterbear move " + name + " --dir " + shellquote.Join(m.Dir)
	}
	return "waterbear move " + name + " --to " + m.To
}

// Whereabouts is the error for an agent that another machine owns.
func (a Agent) Whereabouts() error {
	if a.Move.Phase == MoveHanded {
		return fmt.Errorf("%s has been handed to %s. Finish that with: %s", a.Name, a.Move.To, a.Move.Command(a.Name))
	}
	return fmt.Errorf("%w named %q here: it has moved to %s, and is %s there", ErrNoAgent, a.Name, a.Move.To, a.Name)
}

// planMove holds an agent whose move is under way, and calls for a person once that seems to have been cut off.
func planMove(a Agent, o Observation) Step {
	const longest = 5 * time.Minute
	if wait := remaining(latest(a.Move.Since, a.Run.Last.At), longest, o.Now); wait > 0 {
		return Step{State: Waiting, Wait: WaitMove, Again: wait}
	}
	return Step{State: Broken, Wait: WaitMove}
}

func moveWords(a Agent) string {
	words := "it is moving to " + cmp.Or(a.Move.To, a.Move.Dir) + "; if that was cut off, finish it with: " + a.Move.Command(a.Name)
	if a.Move.Phase == MoveLeaving {
		return words + ". Starting it calls the move off"
	}
	return words
}

// Leave begins a move. The body is ended once it is idle.
func (a *Agent) Leave(id, to, dir string, now time.Time) {
	a.Move = Move{Phase: MoveLeaving, ID: id, Since: now, To: to, Dir: dir, Came: a.Move.Came}
}

// Stay calls off a move that has not been handed over.
func (a *Agent) Stay() {
	if a.Move.Phase == MoveLeaving {
		a.TakeBack()
	}
}

// TakeBack makes this machine the owner again.
func (a *Agent) TakeBack() {
	if a.Move.Phase == MoveDone {
		a.Want = WantStopped
	}
	a.Move = Move{Came: a.Move.Came}
}

// Relocated ends a move within this machine.
func (a *Agent) Relocated() {
	a.Spec.Dir = a.Move.Dir
	a.Pin.Transcript = ""
	a.Run.Sync = Sync{}
	a.Run.forgive()
	a.Todo.Asked = true
	a.TakeBack()
}

// Hand gives the conversation away.
func (a *Agent) Hand(now time.Time) {
	a.Move.Phase = MoveHanded
	a.Move.Since = now
}

// Departed notes that the other machine keeps the agent.
func (a *Agent) Departed() { a.Move.Phase = MoveDone }

// Settle ends an arrival.
func (a *Agent) Settle(c Cargo) {
	a.Move.Unsettled = false
	if !c.Stopped {
		a.Ask()
	}
}

// MayLeave says why an agent cannot begin, or go on with, a move to a host or within its machine.
func MayLeave(a Agent, to string, portable bool) error {
	switch {
	case a.Move.Gone() && a.Move.To != to:
		return a.Whereabouts()
	case a.Move.Gone():
		return nil
	case !a.Installed():
		return NoAgent(a.Name)
	case a.Move.Unsettled:
		return fmt.Errorf("%s has not finished arriving. Run the move that brought it again", a.Name)
	case a.Todo.Handover.Caller.PID != 0:
		return fmt.Errorf("%s is still taking over from a session; try again once it runs", a.Name)
	case to == "":
		return nil
	case !portable:
		return fmt.Errorf("a %s agent's conversation cannot be carried to another machine", a.Spec.Kind)
	case !slices.Equal(RedactArgs(a.Spec.Args), a.Spec.Args):
		return fmt.Errorf("the arguments of %s may hold a secret, which is not copied. Put that JSON in a file that both machines have", a.Name)
	}
	return nil
}

// MayHand says why an agent cannot be given away just now.
func MayHand(s Sight, id string) error {
	a := s.Agent
	_, held := blockingHolder(s.Observation.Holders, Process{})
	switch {
	case a.Move.ID != id || a.Move.Phase == NoMove:
		return fmt.Errorf("the move of %s has been called off", a.Name)
	case a.Move.Gone():
		return nil
	case a.Run.Body.Exists() || s.Observation.Presence == Doubtful:
		return fmt.Errorf("%s may still be running", a.Name)
	case held:
		return fmt.Errorf("another Claude Code may have the conversation of %s open; quit it, and run this again", a.Name)
	}
	return nil
}

// Leaving reports whether a move still waits for the body to end.
func (s Sight) Leaving(id string) bool {
	a := s.Agent
	running := a.Run.Body.Exists() || a.Todo.Remains.Token != ""
	return a.Move.ID == id && a.Installed() && running
}
