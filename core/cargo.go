package core

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// Cargo is what an agent takes to another machine, besides its files. It holds no secret.
type Cargo struct {
	Name string
	Move Move
	Pin  Pin
	// Spec has nothing that belongs to one machine, and its paths are relative to ~.
	Spec    Spec
	Mode    Mode
	Choices Choices
	Link    Link
	WakeUp  Job
	Caution Caution
	Timed   []string
	Stopped bool
	Letters []Letter
	// Withheld names the variables that stay behind.
	Withheld []string
}

// Letter is a message that waits.
type Letter struct {
	Text  string
	From  Sender
	Voice Voice
}

// Luggage is one of a conversation's files.
type Luggage struct {
	// Name says what it is, wherever a machine keeps it.
	Name     string
	Size     int64
	Modified time.Time
	Sum      string
}

// ownVariable reports whether a variable holds a secret or a place, and so stays on its machine.
func ownVariable(v Var) bool {
	return v.Secret() || strings.HasPrefix(v.Value, "/") || strings.Contains(v.Value, "://")
}

// CargoOf packs an agent.
func CargoOf(a Agent, home string) Cargo {
	s := a.Spec
	c := Cargo{
		Name: a.Name, Move: a.Move, Pin: Pin{ID: a.Pin.ID, Spoken: a.Pin.Spoken}, Mode: cmp.Or(a.Permission.Next, a.Permission.Mode, s.Mode),
		Choices: Choices{Model: a.Choices.Model, Effort: a.Choices.Effort}, WakeUp: a.Todo.WakeUp, Stopped: a.Want == WantStopped,
		Caution: a.Run.Caution, Timed: a.Run.Timed,
		Spec: Spec{
			Kind: s.Kind, Title: s.Title, Dir: Abbreviate(s.Dir, home), Args: RedactArgs(s.Args), Mode: s.Mode, Wake: s.Wake, ResumeWake: s.ResumeWake,
			Doorbell: Abbreviate(s.Doorbell, home), NoResume: s.NoResume, NoChain: s.NoChain,
		},
	}
	if a.Run.Link.Ended() {
		c.Link = a.Run.Link
	}
	for _, v := range s.Env {
		if ownVariable(v) {
			c.Withheld = append(c.Withheld, v.Name)
		} else {
			c.Spec.Env = append(c.Spec.Env, v)
		}
	}
	return c
}

// Installation is the request that gives the cargo an agent in a folder, not yet started.
func (c Cargo) Installation(dir string) Installation {
	s := c.Spec
	args := slices.Clone(s.Args)
	if s.Mode != "" {
		args = append(args, "--permission-mode", string(s.Mode))
	}
	req := Installation{
		Name: c.Name, Title: &s.Title, Dir: &dir, Wake: &s.Wake, ResumeWake: &s.ResumeWake, Doorbell: &s.Doorbell, NoResume: &s.NoResume, NoChain: &s.NoChain,
		Args: new(append([]string{}, args...)), Env: s.Env, NoPin: true, Defer: true, Session: NewSession, Arrival: &c,
	}
	if c.Pin.Spoken {
		req.Session = c.Pin.ID
	}
	return req
}

// SameSettings reports whether a later cargo asks for no more than the one that a person agreed to.
func (c Cargo) SameSettings(later Cargo) bool {
	return reflect.DeepEqual(c.Spec, later.Spec) && c.Name == later.Name && !later.Mode.Wider(c.Mode)
}

// MayArrive says why a machine cannot take a cargo.
func (r Records) MayArrive(c Cargo) error {
	if !IsUUID(c.Move.ID) && c.Move.ID != "" {
		return errors.New("that is not the id of a move")
	}
	if !IsUUID(c.Pin.ID) && c.Pin.ID != "" {
		return errors.New("that is not the id of a conversation")
	}
	for _, a := range r.Agents {
		sameConversation := a.Pin.ID == c.Pin.ID && c.Pin.ID != ""
		retired := sameConversation && !a.Installed() && !a.Run.Body.Exists()
		switch {
		case a.Move.Gone() && a.Name == c.Name, a.Move.Phase == MoveDone, retired:
		case a.Name == c.Name:
			return fmt.Errorf("there is another agent named %s there. Rename one of them first", c.Name)
		case sameConversation:
			return AlreadyOwned(a.Name)
		}
	}
	return CheckName(c.Name)
}

// arrival lets an install through to a conversation that has left, only if it is coming back.
func (r *resolver) arrival() error {
	a := &r.Agent
	c := r.req.Arrival
	if c == nil {
		return r.checkOwner()
	}
	if err := r.f.Origin.Actor.PersonsOnly("move an agent"); err != nil {
		return err
	}
	a.Move = Move{Came: c.Move.ID, Unsettled: true}
	a.Permission.Next = cmp.Or(c.Mode, ModeManual)
	r.Arrival = c
	return nil
}

func (r *resolver) checkOwner() error {
	if back := r.Old.Installed() && !r.Old.Move.Gone() && r.Old.Pin.ID == r.Agent.Pin.ID; back && !r.IsNew() {
		return nil // it may have left under another name
	}
	for _, other := range r.f.Records.Agents {
		same := other.ID == r.Agent.ID || other.Pin.ID == r.Agent.Pin.ID
		if same && other.Move.Gone() && other.Pin.ID != "" {
			return fmt.Errorf("conversation %s belongs to %s on %s now. Bring it back with `waterbear move`", other.Pin.ID, other.Name, other.Move.To)
		}
	}
	return nil
}

// arrive takes from a cargo what an install's settings cannot say.
func (a *Agent) arrive(c Cargo, m Move) {
	a.Move = m
	a.Pin.Transcript = ""
	a.Choices = c.Choices
	a.Permission.Mode = a.Permission.Next
	a.Todo.WakeUp = c.WakeUp
	a.Run.Sync = Sync{}
	a.Run.Turn = Turn{}
	a.Run.Lost = Loss{}
	a.Run.Link = c.Link
	a.Run.Caution = c.Caution
	a.Run.Timed = c.Timed
}

// Departure is an agent as it would leave.
type Departure struct {
	Cargo
	Checkout Revision
}

// Landing is what a machine says of a folder that an agent would come to.
type Landing struct {
	Dir      string
	Checkout Revision
	// Untrusted means that Claude Code will ask about the folder. NoDoorbell means that the doorbell's folder is missing.
	Untrusted, NoDoorbell bool
	// Same means that the agent is there already.
	Same bool
}

// Revision is the state of a checkout. Outside one, it is empty.
type Revision struct {
	Commit      string
	Uncommitted int
}

// MovePlan says what a move will do, for a person to agree to.
func MovePlan(ref, to string, d Departure, l Landing) []string {
	lines := []string{fmt.Sprintf("Move %s from %s to %s, in the same conversation.", ref, d.Spec.Dir, OnHost(to, l.Dir))}
	say := func(on bool, line string) {
		if on {
			lines = append(lines, line)
		}
	}
	far := to != ""
	from := d.Checkout
	say(d.Stopped, "It is stopped, and stays so.")
	say(!d.Stopped, "It waits until the agent is idle, ends its body, and starts it there.")
	say(far, "It takes the conversation, its subagents' files, the project's memory, its settings and "+Count(len(d.Letters), "waiting message")+". The project, logins and secrets are not copied.")
	say(far, "It will run in "+string(cmp.Or(d.Mode, ModeManual))+" mode.")
	say(far && len(d.Spec.Args) > 0, "Arguments: "+shellquote.Join(d.Spec.Args...))
	say(far && len(d.Spec.Env) > 0, "Variables: "+shellquote.Join(d.Spec.Env.Strings()...))
	say(far && d.Spec.ResumeWake+d.Spec.Wake != "", fmt.Sprintf("Wake: %q. Resume wake: %q.", d.Spec.Wake, d.Spec.ResumeWake))
	say(far && len(d.Withheld) > 0, "These variables stay behind: "+strings.Join(d.Withheld, ", ")+".")
	say(l.NoDoorbell, "The folder of its doorbell, "+d.Spec.Doorbell+", is not there, so it will have none.")
	say(from.Commit != "" && from.Commit != l.Checkout.Commit, fmt.Sprintf("The commit differs: %.8s where it is, and %.8s there.", from.Commit, cmp.Or(l.Checkout.Commit, "none")))
	say(from.Uncommitted > 0, "Uncommitted work in "+Count(from.Uncommitted, "file")+" stays behind.")
	say(l.Untrusted, "Claude Code does not trust that folder yet, and will ask you.")
	return lines
}

// MergeIndex adds to a memory's index the lines that only another version has.
func MergeIndex(own, other string) string {
	merged := own
	lines := strings.Split(own, "\n")
	for line := range strings.Lines(other) {
		if line := strings.TrimSuffix(line, "\n"); !slices.Contains(lines, line) {
			merged = strings.TrimSuffix(merged, "\n") + "\n" + line + "\n"
		}
	}
	return merged
}

// Arriving is the agent that a cargo would become, before its conversation's files are here.
func Arriving(req Installation, f InstallFacts) (Agent, error) {
	c := *req.Arrival
	if err := f.Records.MayArrive(c); err != nil {
		return Agent{}, err
	}
	req.Session = NewSession
	r, err := Resolve(req, f)
	r.Agent.Pin = Pin{ID: c.Pin.ID, Spoken: c.Pin.Spoken}
	return r.Agent, err
}
