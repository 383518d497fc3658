package core

import (
	"cmp"
	"time"
)

// These, with Learn, Install and Repair, are the only ways in which the guard changes a record.

// Ask records a person's wish that the agent run, and forgives its crashes.
func (a *Agent) Ask() {
	a.Want = WantRunning
	a.Run.forgive()
	a.Todo.ClosePane = false
	a.Todo.Asked = !a.Run.Body.Exists() || a.Todo.Restart.Due()
	if a.Todo.Asked {
		a.Run.Link.Repairs = 0
	}
}

// AskRestart is Ask for a new body.
func (a *Agent) AskRestart(r Restart) {
	if a.Run.Body.Stays() {
		a.Todo.Restart = r
	}
	a.Ask()
}

// AskRestore has a running body restarted, which is when its transcript can be put back.
func (a *Agent) AskRestore() { a.Todo.Restart = Restart{Why: ReasonRestore} }

// Stop records a person's wish that the agent not run.
func (a *Agent) Stop() {
	a.Want = WantStopped
	a.Todo.Restart = Restart{}
	a.Todo.ClosePane = true
	if !a.Run.Body.Exists() {
		a.Todo.WakeUp = Job{}
	}
}

// Uninstall lets go of the agent, and keeps its pin.
func (a *Agent) Uninstall() {
	a.Want = WantUninstalled
	a.Todo.Restart = Restart{}
	a.Todo.ClosePane = false
}

// Renamed gives the agent another name.
func (a *Agent) Renamed(name string) { a.Name = name }

// Seen notes that a person has looked at the last turn.
func (a *Agent) Seen() { a.Run.Turn.Unseen = false }

// Launch is what the machine has made ready for a body.
type Launch struct {
	Start
	Token, Pane string
	// Program identifies the executable, and Size is the length of the transcript that the body will load.
	Program string
	Size    int64
	Machine MachineName
}

// Launching records a launch before it happens. Its conversation must be final.
func (a *Agent) Launching(l Launch, o Observation) {
	why := PinNew
	if !a.Spec.NoResume && !a.Pin.Spoken {
		why = cmp.Or(a.Pin.Why, PinNew)
	}
	a.MovePin(l.Conversation, why, o.Now)
	a.Run.Body = Body{
		Phase: PhaseLaunching, Token: l.Token, Started: o.Now, Pane: l.Pane,
		Digest: a.Spec.Digest(), Dir: a.Spec.Dir, Program: l.Program, Machine: l.Machine,
		Holds: l.Conversation, Fresh: !l.Resume, Waking: l.Prompt != "",
		Footer: Footer{CanBypass: l.Mode == ModeBypass},
		Flags:  PermissionFlags{Withheld: l.WithoutFlags}, Lent: l.Remote == RemoteLent,
	}
	a.Run.Sync = Sync{}
	if l.Resume {
		a.Run.Sync = Sync{Read: l.Size, Own: o.Tail.LastPrompt}
	}
	if l.Prompt != "" && !a.Todo.Asked {
		a.Run.Wakes = append(recentWakes(*a, o.Now), o.Now)
	}
	a.Permission.launch(l.Mode)
	if !l.WithoutFlags {
		a.Permission.Withheld = ""
	}
	a.postpone(l.Start)
	a.Run.Turn.Continued = l.Continues
	a.Run.Launches++
	a.Todo.Restart = Restart{}
	a.Todo.Handover = Handover{}
	a.Todo.Asked = false
	a.Todo.Retitle = a.Todo.Retitle && l.Resume
	a.Todo.Reclaim = false
	if l.Remote == RemoteOn {
		a.Run.Link.Drop.Cause = DropFailed
	}
	if a.Todo.Takeover == TakeoverPinned {
		a.Todo.Takeover = TakeoverLaunched
	}
}

// Launched records the process of a launch.
func (a *Agent) Launched(p Process) {
	a.Run.Body.Phase = PhaseStarting
	a.Run.Body.Process = p
}

// FailedToLaunch counts a launch that was refused as a crash, so that it backs off like one.
func (a *Agent) FailedToLaunch(cause error, now time.Time) Event {
	a.Run.Body = Body{}
	a.Run.Last = Death{At: now, Cause: CauseNoLaunch, Detail: cause.Error()}
	a.Run.crashed(now)
	return a.Event(now, EventDied, a.Run.Last.Words())
}

// SignalledBody records that the body is being asked to exit.
func (a *Agent) SignalledBody(why Restart, now time.Time) {
	repair := why.Why == ReasonLink || why.Why == ReasonLogin
	if repair && !a.Todo.Restart.Due() {
		a.Run.Link.Repairs++
	}
	a.Run.Body.Phase = PhaseEnding
	a.Run.Body.Signalled = now
	a.Run.Body.End = why
}

// SignalledCaller records that the process which is handing over is being asked to exit.
func (a *Agent) SignalledCaller(o Observation) {
	a.Todo.Handover.Signalled = o.Now
	a.Todo.Handover.Mode = cmp.Or(o.CallerScreen.Mode, a.Todo.Handover.Mode)
}

// DroppedHandover leaves the caller as it was.
func (a *Agent) DroppedHandover() { a.Todo.Handover = Handover{} }

// ClosedPane records that a stopped agent has no pane.
func (a *Agent) ClosedPane() { a.Todo.ClosePane = false }

// Restored forgets the offsets of a transcript that has been replaced.
func (a *Agent) Restored() { a.Run.Sync = Sync{} }

// SavedBranches records where both sides of a divergence are, and reports whether that is news.
func (a *Agent) SavedBranches(file string) bool {
	news := a.Todo.Branches != file
	a.Todo.Branches = file
	return news
}

// SavedDraft records where a draft is kept.
func (a *Agent) SavedDraft(file string) { a.Run.Draft = file }

// Alerted records what a person has last been told.
func (a *Agent) Alerted(c Condition) { a.Run.Alerted = c }
