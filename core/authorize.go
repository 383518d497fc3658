package core

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Actor is who makes a request. The zero value is an agent with no rights of its own.
type Actor struct {
	Person bool
	// ID is the agent whose body the request comes from, if there is one.
	ID string
	// Mode and Env are what the actor itself runs with.
	Mode Mode
	Env  Env
	// Why says what shows that the request is no person's.
	Why string
}

// PersonsOnly is the refusal of something that no agent may do.
func (actor Actor) PersonsOnly(what string) error {
	if actor.Person {
		return nil
	}
	return fmt.Errorf("only a person can %s, and this request is not known to be a person's: %s. Ask your person to do it in their own terminal",
		what, cmp.Or(actor.Why, "its origin is unknown"))
}

// Is reports whether the actor is this agent's own body.
func (actor Actor) Is(a Agent) bool { return actor.ID != "" && actor.ID == a.ID }

// Act is what a request would do, among those that the API's table opens to agents.
type Act int

// The acts. One that is not listed in Authorize is for persons only.
const (
	ActUninstall Act = iota + 1
	ActSend
	ActRing
	ActCommandSelf
	ActInstall
	// ActEnd is a stop or a restart.
	ActEnd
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
	// Ends marks one that ends the session.
	Ends bool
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
	// Removal is what an uninstall would remove.
	Removal Removal
	// Next is the record that an install would store.
	Next Agent
	// Unlisted is a change of its arguments that is not known to be harmless.
	Unlisted string
	// Escapes is a limit in the settings of the actor's folder, or of the target's last one, that Next's folder lacks.
	Escapes string
	// ReadsDoorbell means that Next has a new doorbell, and that the file already has text.
	ReadsDoorbell bool
	// BypassInReach means that the target's arguments or settings allow bypassPermissions.
	BypassInReach bool
	// FormerOwner is another agent whose record has the conversation that Next would pin.
	FormerOwner string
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
	case ActUninstall:
		return mayUninstall(actor, r.Target, r.Removal)
	case ActEnd:
		return mayEnd(r.Target)
	case ActSend, ActRing:
		return errors.Join(mayMessage(actor, r), mayType(r.Target, r.Commands))
	case ActCommandSelf:
		return mayType(r.Target, r.Commands)
	case ActInstall:
		return mayInstall(actor, r)
	}
	return actor.PersonsOnly("do that")
}

func mayUninstall(actor Actor, target Agent, r Removal) error {
	b := target.Run.Body
	outdated := target.Permission.Next != "" || b.Digest != target.Spec.Digest()
	switch {
	case r.Forget:
		return actor.PersonsOnly("use --forget, which removes the limits that were set on an agent")
	case actor.Is(target) && !r.Self:
		return ErrOwnAgent
	case b.Exists() && outdated && !r.Stop:
		return fmt.Errorf("%s waits for a restart with new settings, which an uninstall would call off. Add --stop, or ask your person", target.Name)
	case r.Stop:
		return mayEnd(target)
	}
	return nil
}

// mayEnd keeps an agent from shedding a skill's hooks, which last only as long as the session.
func mayEnd(target Agent) error {
	if skills := target.Run.Body.GuardSkills; len(skills) > 0 {
		return fmt.Errorf("the hooks of /%s guard %s only until its session ends, so only a person can end that", strings.Join(skills, ", /"), target.Name)
	}
	return nil
}

// Sender is who a message is from, as far as the agent that gets it cares.
type Sender string

// An equal is the agent itself, or one that bypasses permissions too.
const (
	FromPerson Sender = ""
	FromAgent  Sender = "agent"
	FromEqual  Sender = "equal"
	FromGuard  Sender = "guard"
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
	if from != FromPerson && target.Run.Caution.Holds() {
		return false
	}
	return from != FromAgent || inbound == InboundAccept || !target.MayBypass()
}

func mayMessage(actor Actor, r Request) error {
	const toAllow = `Your person can allow this with "crossSessionInbound": "accept" in Claude Code's settings`
	from := actor.SenderTo(r.Target)
	switch {
	case r.Traits.Shell:
		return errors.New("a plain program may be a shell, so only a person can type into it")
	case !r.Traits.Modes && from == FromAgent && r.Inbound != InboundAccept:
		return errors.New("that kind of agent may run commands without asking, and you may not, so only a person can speak to it. " + toAllow)
	case r.Target.Run.Caution.Holds():
		return fmt.Errorf("%s did not come back quite as it was left, so only a person can speak to it until one has checked it", r.Target.Name)
	case !from.Reaches(r.Target, r.Inbound):
		return fmt.Errorf("%s can bypass permissions and you cannot, so only a person can speak to it. %s", r.Target.Name, toAllow)
	case r.Act == ActRing && r.Inbound == InboundHold:
		return fmt.Errorf("the crossSessionInbound setting keeps other sessions' messages from %s, so only a person can ring it", r.Target.Name)
	}
	return nil
}

func mayType(target Agent, commands []Command) error {
	for _, c := range commands {
		switch {
		case c.Shell:
			return errors.New("a ! command runs with no permission prompt, so only a person can send one")
		case c.Risky != "":
			return fmt.Errorf("%s can change permissions or the conversation, so only a person can send it. An agent may send: %s", c.Risky, c.Safe)
		case c.ReadsFile:
			return errors.New("an @path reads that file with no permission prompt, so only a person can give one. Name the file without the @")
		case c.Ends && mayEnd(target) != nil:
			return mayEnd(target)
		}
	}
	return nil
}
