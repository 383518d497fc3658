package core

import (
	"cmp"
	"slices"
)

// Ancestry is a process followed by its ancestors, the nearest first.
type Ancestry struct {
	Processes []Process
	// Complete means that the list goes up to the first process of the system, or to another user's.
	Complete bool
}

// Origin says where a request comes from.
type Origin struct {
	// Body is the agent that the requester runs under. It has no ID if there is none.
	Body Agent
	// Session is the nearest session that it runs under, persisted or not.
	Session Session
	Actor   Actor
}

// CallerFacts is the evidence about a process that makes a request.
type CallerFacts struct {
	Ancestry
	// Home is the home folder of the user whose agents the request is about.
	Home string
	// Env is the caller's own environment, which is unknown once it has exited.
	Env Fact[Env]
	// Above has the environments of those ancestors that can be read.
	Above []Env
	// Terminal means that it has a controlling terminal, which the commands of a session do not.
	Terminal bool
	// Marked means that it bears the mark which every process of a body inherits, whatever its environment.
	Marked bool
	// Session is the nearest session above it, with its mode and its environment.
	Session     Fact[Session]
	SessionMode Mode
	SessionEnv  Env
}

// variable finds the nearest value of a variable. A process with another home folder belongs to
// another waterbear, such as one that is being tested.
func (f CallerFacts) variable(name string, envs ...Env) string {
	for _, env := range envs {
		if value := env.Get(name); value != "" && cmp.Or(env.Get("HOME"), f.Home) == f.Home {
			return value
		}
	}
	return ""
}

// Identify decides who makes a request. A person is a live process whose ancestry and
// environment have been read in full, and show no sign of an agent.
func Identify(f CallerFacts, agents []Agent) Origin {
	o := Origin{Session: f.Session.Value}
	envs := append([]Env{f.Env.Value}, f.Above...)
	named := f.variable(AgentVariable, envs...)
	farMode := f.variable(CallerVariable, envs...)
	at := slices.IndexFunc(agents, func(a Agent) bool { return a.Run.Body.Exists() && slices.Contains(f.Processes, a.Run.Body.Process) })
	if at < 0 {
		at = slices.IndexFunc(agents, func(a Agent) bool { return a.ID == named })
	}
	switch {
	case at >= 0:
		o.Body = agents[at]
		o.Actor = ActorOf(o.Body)
	case o.Session.Process.PID != 0:
		o.Actor = Actor{Mode: f.SessionMode, Env: f.SessionEnv, Why: "it runs under a Claude Code session"}
	case farMode != "":
		o.Actor = Actor{Mode: ParseMode(farMode), Why: "it comes from an agent on another machine"}
	case named != "" || f.Marked:
		o.Actor.Why = "it descends from an agent, as does every shell in a tmux server that an agent has started"
	case f.variable("CLAUDECODE", f.Env.Value) != "" && !f.Terminal:
		o.Actor.Why = "it was started by a Claude Code session"
	case !f.Complete || !f.Env.Known:
		o.Actor.Why = "its process has ended, or cannot be traced"
	case !f.Session.Known:
		o.Actor.Why = "it may run under a Claude Code session, since " + f.Session.Why
	default:
		o.Actor.Person = true
	}
	return o
}

// ActorOf is an agent's body as the maker of a request. A narrower mode that waits for its next launch counts already.
func ActorOf(a Agent) Actor {
	return Actor{ID: a.ID, Mode: Narrower(a.Permission.Mode, a.Permission.Next), Env: a.Spec.Environ(), Why: "it comes from the agent " + a.Name}
}

// Ancestor is a process above one that says it is a hook.
type Ancestor struct {
	PID int
	// ToolShell means that it is the shell in which a session runs one of the agent's commands.
	ToolShell bool
}

// RunBySession reports whether a session itself started a hook, and not one of the agent's
// commands. A session that has died leaves its last hooks without a parent.
func RunBySession(above []Ancestor, session int, sessionAlive bool) bool {
	for _, p := range above {
		if p.ToolShell || p.PID == session {
			return !p.ToolShell
		}
	}
	return !sessionAlive
}
