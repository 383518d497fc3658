package core

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

func mayInstall(actor Actor, r Request) error {
	old := r.Target
	next := r.Next
	refuse := func(what string) error {
		return fmt.Errorf("%s, and an agent cannot grant that. Ask your person to run this in their own terminal", what)
	}
	newProgram := r.Traits.Shell && next.Spec.Program != old.Spec.Program
	newCommandLine := newProgram || !slices.Equal(next.Spec.Args, old.Spec.Args)
	limit := actor.ModeLimit(old)
	var granted Mode
	if next.Permission.Next != old.Permission.Next {
		granted = next.Permission.Next
	}
	switch variable := changedVariable(actor, old, next); {
	case !r.Traits.Modes && newCommandLine:
		return refuse(fmt.Sprintf("the command line of a %s agent runs outside every permission prompt", next.Spec.Kind))
	case granted.Wider(limit):
		return refuse(fmt.Sprintf("the permission mode %s is wider than %s", granted, limit))
	case granted == ModePlan && planWidens(actor, r):
		return refuse("plan mode runs commands without asking, which " + string(limit) + " mode does not")
	case r.Unlisted != "":
		return refuse(r.Unlisted + " may widen what the agent can do")
	case r.Escapes != "":
		return refuse("the settings in " + next.Spec.Dir + " lack a limit that holds in the present folder (" + r.Escapes + ")")
	case r.ReadsDoorbell:
		return refuse("the text in " + next.Spec.Doorbell + " would be read as a doorbell's, with no permission prompt")
	case r.FormerOwner != "":
		return refuse("that conversation belongs to " + r.FormerOwner + ", whose limits another agent would not have")
	case variable != "":
		return refuse("a variable such as " + variable + " can run code outside every permission prompt")
	}
	// A doorbell, a wake, a folder and a conversation are all ways to speak to an agent.
	bounded := old.ID == "" && r.Traits.Modes // a new agent has no more than its creator
	if !bounded && steers(old, next) {
		r.Act = ActSend
		if next.Spec.Doorbell != old.Spec.Doorbell {
			r.Act = ActRing
		}
		if err := mayMessage(actor, r); err != nil {
			return fmt.Errorf("changing the settings of %s would be a way to speak to it: %w", next.Name, err)
		}
	}
	restarts := old.Pin.ID != next.Pin.ID || old.Spec.Digest() != next.Spec.Digest() || granted != ""
	if err := mayEnd(old); restarts && err != nil {
		return err
	}
	return mayType(old, r.Commands)
}

// ModeLimit is the widest mode that an agent may give to another, or to itself. A narrower mode
// that a person has asked for counts before it is in force.
func (actor Actor) ModeLimit(target Agent) Mode {
	return Narrower(cmp.Or(actor.Mode, ModeManual), Narrower(target.Permission.Mode, target.Permission.Next))
}

// planWidens reports whether plan mode would let the target run more unasked than it can now or,
// for a new agent, than its creator can.
func planWidens(actor Actor, r Request) bool {
	present := Narrower(r.Target.Permission.Mode, r.Target.Permission.Next)
	bypass := r.BypassInReach || r.Target.Run.Body.Footer.CanBypass
	return ModePlan.Reach(bypass).Wider(cmp.Or(present, actor.Mode, ModeManual).Reach(bypass))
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
