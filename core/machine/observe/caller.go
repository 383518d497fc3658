package observe

import (
	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/proc"
)

func environOf(pid int) core.Env {
	pairs, err := proc.Environ(pid)
	if err != nil {
		return nil
	}
	return core.ParseEnv(pairs)
}

// Origin gathers the evidence about a process that makes a request, and has core judge it.
func (w *World) Origin(caller core.Ancestry, agents []core.Agent) core.Origin {
	f := core.CallerFacts{Ancestry: caller, Home: w.Store.User}
	if len(caller.Processes) == 0 {
		return core.Identify(f, agents)
	}
	self := caller.Processes[0]
	pairs, unreadable := proc.Environ(self.PID)
	f.Env.Value = core.ParseEnv(pairs)
	f.Marked = proc.Marked(self.PID, f.Home)
	for _, p := range caller.Processes[1:] {
		f.Above = append(f.Above, environOf(p.PID))
	}
	f.Session, f.SessionMode = w.Kinds.Sessions().Caller(caller.Processes, f.Env.Value)
	if pid := f.Session.Value.Process.PID; pid != 0 {
		f.SessionEnv = environOf(pid)
	}
	// A process that is exiting shows an empty environment, so it must still have memory afterwards.
	if info, err := proc.Check(self); err == nil && info.RSS > 0 {
		f.Terminal = info.Terminal
		f.Env.Known = unreadable == nil
	}
	return core.Identify(f, agents)
}

// Inbound is the user's setting for messages to an agent from other sessions. Claude Code's holds for every kind.
func (w *World) Inbound(a core.Agent) core.Inbound {
	if inbox, ok := w.Kinds.Sessions().(kind.Inbox); ok {
		return inbox.Inbound(a)
	}
	return core.InboundDefault
}
