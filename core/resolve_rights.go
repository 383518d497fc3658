package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"
)

// authorize holds an agent's request to the permissions that it has itself.
func (r *resolver) authorize() error {
	actor := r.f.Origin.Actor
	if actor.Person {
		return nil
	}
	a := &r.Agent
	old := r.Old.Spec
	request := Request{Act: ActInstall, Target: r.Old, Traits: r.Traits, Inbound: r.f.Machine.Inbound(*a), FormerOwner: r.formerOwner()}
	if !r.IsNew() {
		request.Inbound = r.f.Machine.Inbound(r.Old)
	}
	if a.Spec.Wake != old.Wake {
		request.Commands = append(request.Commands, r.kind.CommandOf(a.Spec.Wake))
	}
	if a.Spec.ResumeWake != old.ResumeWake {
		request.Commands = append(request.Commands, r.kind.CommandOf(a.Spec.ResumeWake))
	}
	if doorbell := a.Spec.Doorbell; doorbell != old.Doorbell && doorbell != r.expand(r.Bash.Settings.Get("CLAUDE_RC_DOORBELL")) {
		request.ReadsDoorbell = r.f.Machine.HasText(doorbell)
	}
	if sessions, ok := r.kind.(SessionKind); ok {
		granted := r.granted(sessions)
		request.Unlisted = sessions.Unlisted(a.Spec.Args, granted.Args, r.IsNew())
		request.Escapes = sessions.LostLimit(*a, granted.Dir)
		if r.IsNew() {
			r.bound(sessions, granted)
		}
		request.BypassInReach = sessions.BypassAllowed(*a)
	}
	request.Next = *a
	return Authorize(actor, request)
}

// granted has the arguments that a person has already allowed: the agent's own or, for a new one, its creator's.
func (r *resolver) granted(sessions SessionKind) Spec {
	switch origin := r.f.Origin; {
	case !r.IsNew():
		return r.Old.Spec
	case origin.Body.ID != "":
		return origin.Body.Spec
	default:
		return Spec{Args: sessions.ArgsOf(origin.Session).Args, Dir: origin.Session.Dir}
	}
}

// bound gives a new agent its creator's restrictions, and a mode that is no wider than its creator's.
func (r *resolver) bound(sessions SessionKind, creator Spec) {
	a := &r.Agent
	if inherited := sessions.Restrictions(creator, a.Spec.Args); len(inherited) > 0 {
		a.Spec.Args = slices.Concat(a.Spec.Args, inherited)
		r.note("It has the restrictions of the agent that installed it: " + shellquote.Join(RedactArgs(inherited)...))
	}
	if a.Permission.Next != "" || r.Caller.Conversation != "" {
		return
	}
	// Left to itself, a new conversation starts in auto, and an old one in the mode it ended in.
	wanted := cmp.Or(sessions.LastMode(*a, a.Spec.Dir, a.Pin.ID), ModeAuto)
	if limit := r.f.Origin.Actor.ModeLimit(r.Old); wanted.Reach(sessions.BypassAllowed(*a)).Wider(limit) {
		a.Permission.Next = limit
		r.note(fmt.Sprintf("It starts in %s mode, since the agent that installed it has no more.", limit))
	}
}

// formerOwner names another agent, installed or not, that pins the conversation which the install takes, or lately did.
// A session may always keep the conversation that it holds itself.
func (r *resolver) formerOwner() string {
	id := r.Agent.Pin.ID
	if id == "" || id == r.Old.Pin.ID || id == r.Caller.Conversation {
		return ""
	}
	for _, other := range r.f.Records.Agents {
		had := !r.f.Origin.Actor.Is(other) && slices.ContainsFunc(other.Earlier, func(p Pin) bool { return p.ID == id })
		if owns := had || other.Pin.ID == id; owns && other.ID != r.Agent.ID {
			return other.Name
		}
	}
	return ""
}
