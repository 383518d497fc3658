package core

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Actor is who makes a request. The zero value is an agent with no rights of its own.
type Actor struct {
	Person bool
	// ID is the agent whose body the request comes from, if there is one.
	ID string
	// Mode and Env are what the actor itself runs with.
	Mode Mode
	Env  Env
}

// Is reports whether the actor is this agent's own body.
func (actor Actor) Is(a Agent) bool { return actor.ID != "" && actor.ID == a.ID }

// Act is what a request would do.
type Act int

// The acts. One that is not listed in Authorize is for persons only.
const (
	ActAnswer Act = iota
	// ActType presses any key in a body, and ActHold keeps or withdraws a message in a person's name.
	ActType
	ActHold
	// ActHosts changes the list of hosts, and ActMove takes an agent to another folder or machine.
	ActHosts
	ActMove
	ActPersist
	// ActRun starts, stops, restarts, converges or renames an agent.
	ActRun
	ActUninstall
	ActSend
	ActRing
	ActCommandSelf
	ActInstall
)

// Inbound is the user's own setting for messages from other sessions.
type Inbound int

// By default, Claude Code holds them only for a session that bypasses permissions.
const (
	InboundDefault Inbound = iota
	InboundAccept
	InboundHold
)

// Command is what a text would do if it were typed as it is.
type Command struct {
	// Acts means that it is a command, and no message.
	Acts bool
	// Shell runs a shell command, and ReadsFile brings a file into the conversation.
	Shell, ReadsFile bool
	// Risky is a slash command that can change permissions or the conversation. Safe lists the others.
	Risky, Safe string
}

// Request is something that an actor asks for, with the facts that bear on it.
type Request struct {
	Act Act
	// Target has no ID where an install would create it.
	Target  Agent
	Traits  Traits
	Inbound Inbound
	// Commands are the texts that would be typed, or given at launch, without being disarmed.
	Commands []Command
	// Meant marks an agent's uninstall of itself as no mistake.
	Meant bool
	// Next is the record that an install would store, and Widening an argument by which it permits more.
	Next     Agent
	Widening string
}

// ErrOwnAgent is wrong usage, and no want of rights.
var ErrOwnAgent = errors.New("that is the agent that this command runs in. If you mean it, add --self")

// Authorize says why a request is refused. An agent may not gain, through waterbear or through
// another agent, what its own permissions do not give it.
func Authorize(actor Actor, r Request) error {
	if actor.Person {
		return nil
	}
	switch r.Act {
	case ActRun:
		return nil
	case ActUninstall:
		if actor.Is(r.Target) && !r.Meant {
			return ErrOwnAgent
		}
		return nil
	case ActSend, ActRing:
		return errors.Join(mayMessage(actor, r), mayType(r.Commands))
	case ActCommandSelf:
		return mayType(r.Commands)
	case ActInstall:
		return mayInstall(actor, r)
	case ActPersist:
		return errors.New("only a person can persist another session")
	case ActAnswer:
		return errors.New("only a person can answer a dialog, and this request comes from an agent")
	}
	return errors.New("only a person can do that, and this request comes from an agent")
}

// Sender is who a message is from, as far as the agent that gets it cares.
type Sender string

// An equal is the agent itself, or one that bypasses permissions too.
const (
	FromPerson Sender = ""
	FromAgent  Sender = "agent"
	FromEqual  Sender = "equal"
)

// SenderTo classifies the actor for a message to an agent.
func (actor Actor) SenderTo(target Agent) Sender {
	switch {
	case actor.Person:
		return FromPerson
	case actor.Mode == ModeBypass || actor.Is(target):
		return FromEqual
	}
	return FromAgent
}

// Reaches reports whether a message may be given to an agent in its present mode.
func (from Sender) Reaches(target Agent, inbound Inbound) bool {
	return from != FromAgent || inbound == InboundAccept || !target.MayBypass()
}

func mayMessage(actor Actor, r Request) error {
	switch {
	case r.Traits.Shell:
		return errors.New("a plain program may be a shell, so only a person can type into it")
	case !actor.SenderTo(r.Target).Reaches(r.Target, r.Inbound):
		return fmt.Errorf("%s can bypass permissions and you cannot, so only a person can speak to it. "+
			`Your person can allow this with "crossSessionInbound": "accept" in Claude Code's settings`, r.Target.Name)
	case r.Act == ActRing && r.Inbound == InboundHold:
		return fmt.Errorf("the crossSessionInbound setting keeps other sessions' messages from %s, so only a person can ring it", r.Target.Name)
	}
	return nil
}

func mayType(commands []Command) error {
	for _, c := range commands {
		switch {
		case c.Shell:
			return errors.New("a ! command runs with no permission prompt, so only a person can send one")
		case c.Risky != "":
			return fmt.Errorf("%s can change permissions or the conversation, so only a person can send it. An agent may send: %s", c.Risky, c.Safe)
		case c.ReadsFile:
			return errors.New("an @path reads that file with no permission prompt, so only a person can give one. Name the file without the @")
		}
	}
	return nil
}

func mayInstall(actor Actor, r Request) error {
	old := r.Target
	next := r.Next
	refuse := func(what string) error {
		return fmt.Errorf("%s, and an agent cannot grant that. Ask your person to run this in their own terminal", what)
	}
	newProgram := r.Traits.Shell && next.Spec.Program != old.Spec.Program
	newCommandLine := newProgram || !slices.Equal(next.Spec.Args, old.Spec.Args)
	limit := actor.ModeLimit(old)
	switch variable := changedVariable(actor, old, next); {
	case !r.Traits.Modes && newCommandLine:
		return refuse(fmt.Sprintf("the command line of a %s agent runs outside every permission prompt", next.Spec.Kind))
	case next.Permission.Next != old.Permission.Next && next.Permission.Next.Wider(limit):
		return refuse(fmt.Sprintf("the permission mode %s is wider than %s", next.Permission.Next, limit))
	case r.Widening != "":
		return refuse(r.Widening + " widens what the agent may do")
	case variable != "":
		return refuse("a variable such as " + variable + " can run code outside every permission prompt")
	}
	// A doorbell, a wake, a folder and a conversation are all ways to speak to an agent.
	if old.ID != "" && steers(old, next) {
		r.Act = ActSend
		if next.Spec.Doorbell != old.Spec.Doorbell {
			r.Act = ActRing
		}
		if err := mayMessage(actor, r); err != nil {
			return fmt.Errorf("changing the settings of %s would be a way to speak to it: %w", old.Name, err)
		}
	}
	return mayType(r.Commands)
}

// ModeLimit is the widest mode that an agent may give to another, or to itself.
func (actor Actor) ModeLimit(target Agent) Mode {
	if actor.Mode == "" {
		return Narrower(ModeManual, target.Permission.Mode)
	}
	return Narrower(actor.Mode, target.Permission.Mode)
}

// steers reports whether an install does more than repair an agent, or narrow its mode.
func steers(old, next Agent) bool {
	before := old.Spec
	after := next.Spec
	after.Mode = before.Mode
	after.Program = before.Program
	after.Tmux = before.Tmux
	after.Env = before.Env
	after.Inherited = before.Inherited
	sameArgs := slices.Equal(after.Args, before.Args)
	after.Args = before.Args
	return old.Pin.ID != next.Pin.ID || !sameArgs || !reflect.DeepEqual(before, after)
}

// changedVariable names a variable that an install sets or removes beyond the actor's rights.
// It may pass on what it has itself to an agent that it creates, and drop a key of its own.
func changedVariable(actor Actor, old, next Agent) string {
	before := old.Spec.Environ()
	for _, v := range next.Spec.Env {
		passedOn := old.ID == "" && slices.Contains(actor.Env, v)
		if !passedOn && !slices.Contains(before, v) {
			return v.Name
		}
	}
	after := next.Spec.Environ()
	for _, v := range before {
		ownKey := actor.Is(old) && v.Secret()
		if !ownKey && !slices.Contains(after, v) {
			return v.Name
		}
	}
	return ""
}
