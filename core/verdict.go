package core

import "fmt"

// Settled reports whether a request has had all the effect that is worth waiting for.
func Settled(a Agent, v AgentView) bool {
	b := a.Run.Body
	switch {
	case !b.Ending.IsZero():
		return false
	case v.Pending != "":
		// An idle body is about to be restarted, unless something stands in the way.
		return v.Pending != Text(restartWords(untilQuiet, a.Todo.Restart.Why))
	}
	return v.State != Starting && (v.State != Unknown || b.Exists()) || len(a.Run.Deaths) > 1
}

// Verdict says how an agent stands after a request, and whether that is what was wanted.
func Verdict(a Agent, v AgentView) (line string, ok bool) {
	b := a.Run.Body
	switch {
	case v.State == Stopped:
		return fmt.Sprintf("%s is stopped. Start it with: waterbear start %[1]s", v.Name), true
	case v.State == Waiting:
		return fmt.Sprintf("%s will start by itself. It is waiting: %s.", v.Name, v.Detail), true
	case v.State == Blocked && b.Ready.IsZero():
		return fmt.Sprintf("%s is not up: it is blocked, because %s. waterbear never answers for you: waterbear attach %[1]s", v.Name, v.Detail), false
	case v.State == NeedsLogin:
		return fmt.Sprintf("%s runs, but is not logged in. Run /login after: waterbear attach %[1]s", v.Name), false
	case b.Ready.IsZero() && len(a.Run.Deaths) > 0:
		return fmt.Sprintf("%s is not up: it keeps dying (%s). The guard keeps trying; see: waterbear logs %[1]s", v.Name, a.Run.Last.Cause), false
	case b.Ready.IsZero():
		return fmt.Sprintf("%s is not up: it is %s. %s", v.Name, v.State, v.Detail), false
	case v.Pending != "":
		return fmt.Sprintf("%s is running (%s, pid %d), and %s.", v.Name, v.State, v.PID, v.Pending), true
	}
	return fmt.Sprintf("%s is running (%s, pid %d).", v.Name, v.State, v.PID), true
}
