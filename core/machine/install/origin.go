package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
)

// The variables that the guard gives every body.
const (
	AgentVariable  = "WATERBEAR_AGENT"
	LaunchVariable = "WATERBEAR_LAUNCH"
	// ProgramVariable is waterbear's own path, and PIDVariable the body's pid.
	ProgramVariable = "WATERBEAR_PROGRAM"
	PIDVariable     = "WATERBEAR_PID"
	// IDVariable is the id that a plain command last reported.
	IDVariable = "WATERBEAR_SESSION_ID"
)

// Origin says whether a request comes from a person or from an agent.
type Origin struct {
	// Body is the agent that the requester runs under. It has no ID if there is none.
	Body core.Agent
	// Session is the nearest Claude Code that it runs under, persisted or not.
	Session core.Session
	// account is the folder that Session is registered in.
	account claude.Dir
}

// IsAgent reports whether the requester is something that an agent started.
func (o Origin) IsAgent() bool { return o.Body.ID != "" || o.Session.Process.PID != 0 }

// Actor says what the requester itself may do.
func (o Origin) Actor() core.Actor {
	switch {
	case o.Body.ID != "":
		mode := cmp.Or(o.Body.Run.Mode, core.Narrower(o.Body.Spec.Mode, core.ModeManual))
		return core.Actor{ID: o.Body.ID, Mode: mode, Env: o.Body.Spec.Environ()}
	case o.IsAgent():
		_, pairs, _ := proc.Command(o.Session.Process.PID)
		return core.Actor{Mode: modeOf(o.account, o.Session), Env: core.ParseEnv(pairs)}
	}
	return core.Actor{Person: true}
}

// OriginOf looks through a process's ancestors. One that has left its parents is still known
// by the launch token that it inherited. env says where Claude Code's registry is.
func OriginOf(peer api.Peer, agents []core.Agent, env core.Env) (o Origin) {
	var inherited core.Env
	if len(peer) > 0 {
		_, pairs, _ := proc.Command(peer[0].PID)
		inherited = core.ParseEnv(pairs)
	}
	o.account = claude.DirOf(env)
	o.Session, _ = o.account.Caller(peer)
	if o.Session.Process.PID == 0 && inherited.Get("HOME") != "" {
		o.account = claude.DirOf(inherited)
		o.Session, _ = o.account.Caller(peer)
	}
	for _, a := range agents {
		b := a.Run.Body
		if b.Exists() && slices.Contains(peer, b.Process) {
			o.Body = a
			return o
		}
		if a.ID == inherited.Get(AgentVariable) {
			o.Body = a
		}
	}
	return o
}

// findCaller picks the session whose conversation the install may take.
func (r *resolver) findCaller(context.Context) error {
	env := r.req.Environ
	named := r.req.Persist
	id := env.Get("CLAUDE_CODE_SESSION_ID")
	if named == 0 && r.req.Pin {
		named, _ = strconv.Atoi(env.Get("CLAUDE_PID"))
	}
	var session core.Session
	if info, err := proc.Stat(named); err == nil && named != 0 {
		session, _ = claude.DirOf(env).Session(info.Process)
	}
	switch inBody := r.origin.Body.ID != "" && r.origin.Body.Installed(); {
	case r.req.Pin && (r.req.NoPin || r.req.Session != ""):
		return errors.New("--pin takes the calling conversation, so it cannot go with --no-pin or --session")
	case r.req.Persist != 0 && r.origin.IsAgent():
		return core.Authorize(r.origin.Actor(), core.Request{Act: core.ActPersist})
	case r.req.Persist != 0 && session.Conversation == "":
		return fmt.Errorf("the session with pid %d has ended", named)
	case r.req.Persist != 0:
		r.Caller = session
	case r.req.NoPin || r.req.Edit || inBody && !r.req.Pin:
	case r.origin.Session.Conversation != "":
		r.Caller = r.origin.Session
	case session.Conversation != "":
		r.Caller = session
	case id != "" && (r.req.Pin || env.Get("CLAUDE_PID") == ""):
		r.Caller.Conversation = id
		r.Caller.Entrypoint = env.Get("CLAUDE_CODE_ENTRYPOINT")
	case id != "":
		// A tmux server that was started from a Bash call passes these on to every shell.
		r.note("CLAUDE_CODE_SESSION_ID is set, but this command does not run under that session, so it was not pinned. Add --pin to take it.")
	case r.req.Pin:
		return errors.New("--pin needs a calling conversation: run it from inside Claude Code, or name one with --session ID")
	}
	return nil
}

// check holds an agent's request to the permissions that it has itself.
func (r *resolver) check(context.Context) error {
	actor := r.origin.Actor()
	if actor.Person {
		return nil
	}
	a := &r.Agent
	old := r.Old.Spec
	request := core.Request{Act: core.ActInstall, Target: r.Old, Next: *a}
	for _, wake := range [][2]string{{a.Spec.Wake, old.Wake}, {a.Spec.ResumeWake, old.ResumeWake}} {
		if wake[0] != wake[1] {
			request.Commands = append(request.Commands, claude.CommandOf(wake[0]))
		}
	}
	if a.Spec.Kind != core.KindClaude {
		return core.Authorize(actor, request)
	}
	granted := old.Args
	if r.isNew() {
		granted = r.origin.Body.Spec.Args
	}
	if r.isNew() && actor.ID == "" {
		granted = r.callerArgs(r.origin.Session).Args
	}
	request.Widening = claude.Widens(a.Spec.Args, granted, r.isNew())
	request.Inbound = claude.SourcesOf(r.Old).Inbound()
	if err := core.Authorize(actor, request); err != nil {
		return err
	}
	// Left to itself, a new conversation starts in auto, and an old one in the mode it ended in.
	if r.isNew() && a.Todo.Mode == "" && r.Caller.Conversation == "" {
		wanted := modeOf(claude.DirFor(*a), core.Session{Report: core.Report{Conversation: a.Pin.ID, Dir: a.Spec.Dir}})
		if limit := actor.ModeLimit(r.Old); cmp.Or(wanted, core.ModeAuto).Wider(limit) {
			a.Todo.Mode = limit
			r.note(fmt.Sprintf("It starts in %s mode, since the agent that installed it has no more.", limit))
		}
	}
	return nil
}
