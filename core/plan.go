package core

import "time"

// Action is one thing that converging can do.
type Action int

// The actions. EndCaller and KillCaller apply only to a process that asked to be replaced.
const (
	Hold Action = iota
	StartBody
	EndBody
	KillBody
	ContinueBody
	EndRemains
	KillRemains
	ClosePane
	EndCaller
	KillCaller
	DropHandover
	Restore
	// SetCopyAside lets a person's edit of the transcript stand.
	SetCopyAside
	QueueUnread
	SaveRewind
	SaveBranches
	SaveDrafts
	EraseLeftover
	QueuePrompt
	PostRing
	TypeRing
	TypeTitle
	// ProbeInbox asks whether the inbox is being read. SettleRing takes a ring as delivered without a row.
	ProbeInbox
	SettleRing
)

// Wait is what a step waits for. Step.Words says it in English.
type Wait int

// The waits.
const (
	NoWait Wait = iota
	WaitFacts
	WaitCalm
	WaitBackoff
	WaitExit
	WaitKeyboard
	WaitHolder
	WaitRival
	WaitUpgrade
	WaitMissing
	WaitRestore
	WaitTranscript
	WaitNetwork
	WaitTurnToStart
	WaitCallerTurn
	WaitCallerDraft
	WaitCallerComposer
	WaitQuiet
	WaitIdle
	WaitDraft
	WaitComposer
	WaitSaving
	WaitWork
	WaitUnknownWork
	WaitLimit
	WaitRemains
	WaitMove
	WaitRewind
	WaitLink
)

// Step is the next thing to do for an agent.
type Step struct {
	Do   Action
	Wait Wait
	// State is set when the wait is itself the agent's state.
	State State
	// Again is how soon the plan may change without any event.
	Again time.Duration
	// NeedsScreen asks for the composer to be read before anything is decided.
	NeedsScreen bool
	// Restart is why the body is ended, now or after the wait.
	Restart Restart
	Start   Start
	Mail    Delivery
	Prompt  OwnPrompt
}

// Unsettled is the step for an agent whose facts change faster than they can be acted on.
func Unsettled() Step { return Step{State: Unknown, Wait: WaitCalm, Again: time.Second} }

const (
	// exitTime is how long a process gets to leave in good order.
	exitTime = 10 * time.Second
	// settle outlasts the blink of idle between background work and the turn that it triggers.
	settle = 300 * time.Millisecond
	// upgradeTime is how long a missing program is put down to an upgrade in progress.
	upgradeTime = 30 * time.Second
	// draftCheck is the time between looks at a composer that holds up a restart.
	draftCheck = 3 * time.Second
	// keyCheck is the time between looks at a body that is being typed into.
	keyCheck = 50 * time.Millisecond
	// Glance is the time between looks at a pane that a person has in view, where keys cannot be watched.
	Glance = time.Second
	// plainStart is how long a program that cannot say so must run to count as ready.
	plainStart = 300 * time.Millisecond
	wakeDelay  = 5 * time.Second
	// RestoreRetry is the time between tries of a restore that fails.
	RestoreRetry = 5 * time.Second
	// Greeting is how long after it is ready a body's footer is checked for a lost login.
	Greeting = time.Second
)

// Plan decides the next step towards the record. It launches only when no body is on record.
func Plan(a Agent, o Observation) Step {
	step := planLife(a, o)
	switch {
	case o.Presence == Doubtful:
	case o.CallerLeft:
		step.Do = DropHandover
	case o.Split == Diverged && !o.BranchesSaved:
		step.Do = SaveBranches
	}
	if o.Keys == KeysRecent && !o.Stranded {
		step.Again = sooner(step.Again, keyCheck)
	}
	if unheard := o.Watched && o.Keys == KeysUnwatched; unheard && o.Traits.Modes && o.Presence == Alive {
		step.Again = sooner(step.Again, Glance)
	}
	return planMail(a, o, step)
}

func planLife(a Agent, o Observation) Step {
	longInDoubt := !o.DoubtSince.IsZero() && !within(o.DoubtSince, upgradeTime, o.Now)
	switch {
	case o.Presence == Doubtful && longInDoubt:
		return Step{State: Broken, Wait: WaitFacts, Again: 5 * time.Second}
	case o.Presence == Doubtful:
		return Step{State: Unknown, Wait: WaitFacts, Again: time.Second}
	case a.Run.Body.Exists():
		return planBody(a, o)
	case len(o.Unread.Value) > 0:
		return Step{Do: QueueUnread, State: Starting}
	case a.Todo.Remains.Token != "":
		return planRemains(a.Todo.Remains, o)
	case a.Want == WantStopped && a.Todo.ClosePane:
		return Step{Do: ClosePane, State: Stopped}
	case a.Want != WantRunning:
		return Step{State: Stopped}
	case a.Move.Phase != NoMove:
		return planMove(a, o)
	}
	if wait := Backoff(a.Run.Deaths, o.Now); wait > 0 {
		return Step{State: Starting, Wait: WaitBackoff, Again: wait}
	}
	if o.CallerAlive {
		return planHandover(a.Todo.Handover, o)
	}
	return planLaunch(a, o)
}

func planLaunch(a Agent, o Observation) Step {
	_, held := blockingHolder(o.Holders, Process{})
	gone := o.Stored == NotStored || o.Stored == Blank
	switch {
	case !o.Holders.Known && !within(o.Holders.At, upgradeTime, o.Now):
		return Step{State: Broken, Wait: WaitHolder, Again: 2 * time.Second}
	case !o.Holders.Known: // usually a session that is writing its entry just now
		return Step{State: Waiting, Wait: WaitHolder, Again: min(max(o.Now.Sub(o.Holders.At), keyCheck), 2*time.Second)}
	case held:
		return Step{State: Waiting, Wait: WaitHolder, Again: 2 * time.Second}
	case o.Rival.Blocks():
		return Step{State: Waiting, Wait: WaitRival, Again: 2 * time.Second}
	case o.Missing.MayBeUpgrade(o.Now):
		return Step{State: Waiting, Wait: WaitUpgrade, Again: 250 * time.Millisecond}
	case o.Missing.Need != NothingMissing:
		return Step{State: Broken, Wait: WaitMissing, Again: 5 * time.Second}
	case o.Stored == Incomplete && o.RestoreError != "":
		return Step{State: Broken, Wait: WaitRestore, Again: RestoreRetry}
	case o.Stored == Incomplete && o.Copy.Edited(a.Run.Last):
		return Step{Do: SetCopyAside, State: Starting}
	case o.Stored == Incomplete:
		return Step{Do: Restore, State: Starting}
	case gone && a.Pin.Spoken && !a.Spec.NoResume:
		return Step{State: Broken, Wait: WaitTranscript, Again: 5 * time.Second}
	case o.Offline:
		return Step{State: Waiting, Wait: WaitNetwork, Again: min(a.Spec.Network.Check(), 2*time.Second)}
	case o.LinkLent && within(latest(a.Pin.Since, a.Run.Last.At), lendTime, o.Now):
		return Step{State: Starting, Wait: WaitLink, Again: 100 * time.Millisecond}
	case o.Queued:
		return Step{State: Starting, Wait: WaitTurnToStart}
	}
	return Step{Do: StartBody, State: Starting, Start: startOf(a, o)}
}

// blockingHolder finds a process, other than the caller, that must not share the conversation with
// a new body. Desktop and editors keep a process for every open chat, so they count only in a turn.
// While the holders are unknown, there may be one, and the session is then empty.
func blockingHolder(holders Fact[[]Session], caller Process) (Session, bool) {
	for _, h := range holders.Value {
		idleApp := SurfaceOf(h.Entrypoint).App() != "" && h.State == Idle
		if h.Process != caller && !idleApp {
			return h, true
		}
	}
	return Session{}, !holders.Known
}

func planBody(a Agent, o Observation) Step {
	b := a.Run.Body
	switch {
	case b.Phase == PhaseEnding:
		grace := exitTime
		if silent(b, o, stuckTime) {
			grace = time.Second
		}
		step := Step{State: Starting, Wait: WaitExit, Restart: b.End, Again: remaining(b.Signalled, grace, o.Now)}
		if step.Again == 0 {
			step.Do = KillBody
		}
		return step
	case a.Want == WantStopped:
		return planEnd(a, o, Restart{Why: ReasonStopped})
	case a.Want == WantUninstalled:
		return Step{}
	case o.Presence == Orphaned && b.Leaving == Staying:
		return planEnd(a, o, Restart{Why: ReasonOrphaned})
	case frozen(b, o):
		return planEnd(a, o, Restart{Why: ReasonFrozen, Now: true})
	case !b.Health.Suspended.IsZero() && !a.Todo.Restart.Now:
		return planContinue(b.Health, o)
	case o.CallerAlive:
		step := planHandover(a.Todo.Handover, o)
		step.State = ""
		return step
	}
	restart := a.Todo.Restart
	if a.Move.Phase != NoMove {
		restart = Restart{Why: ReasonMoving, Now: a.Move.Gone()}
	}
	if !restart.Due() {
		restart = ownRestart(a, o)
	}
	if !restart.Due() {
		return Step{Again: nextLook(a, o)}
	}
	return planRestart(a, o, restart)
}

// nextLook is how soon time alone changes what a live body's state is.
func nextLook(a Agent, o Observation) time.Duration {
	b := a.Run.Body
	t := a.Run.Turn
	if !b.WasReady() {
		// A start-up dialog raises no event. Look often at first, and seldom once it has sat there.
		return min(max(o.Now.Sub(b.Started)/2, plainStart), time.Minute)
	}
	again := sooner(lagging(a.Run, o), FooterDue(b, o.Now), remaining(b.Ready, Greeting, o.Now), remaining(t.Unwritten, saveTime, o.Now))
	again = sooner(again, nextLinkLook(a, o), untilUnattended(o))
	if b.Waking {
		again = sooner(again, remaining(b.Ready, wakeDelay, o.Now))
	}
	if a.Run.Looping {
		again = sooner(again, remaining(b.Ready, steady, o.Now))
	}
	if t.Trouble.Reset.After(o.Now) {
		again = sooner(again, t.Trouble.Reset.Sub(o.Now))
	}
	return again
}

// sooner returns the shortest of some waits, of which zero means none.
func sooner(waits ...time.Duration) (shortest time.Duration) {
	for _, wait := range waits {
		if wait > 0 && shortest == 0 {
			shortest = wait
		} else if wait > 0 {
			shortest = min(shortest, wait)
		}
	}
	return shortest
}
