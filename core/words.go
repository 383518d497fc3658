package core

import (
	"fmt"
	"strings"
	"syscall"
)

// Records and plans hold typed reasons. They become English here, for people, and nothing reads it back.

// UnsavedWarning describes a body whose turns do not reach its transcript.
const UnsavedWarning = "Claude Code is not saving this conversation, so a restart would lose it. " +
	"Look for a full disk, or CLAUDE_CODE_SKIP_PROMPT_HISTORY in its environment or settings"

var pinWords = map[PinReason]string{
	PinNew:       "new",
	PinNamed:     "chosen with --session",
	PinCaller:    "it asked to be kept alive",
	PinBash:      "taken over from the bash waterbear",
	PinContinued: "it continues the conversation",
	PinCleared:   "/clear in the body",
	PinResumed:   "/resume in the body",
	PinBranched:  "/branch in the body",
	PinSwitched:  "the body switched to it",
	PinReported:  "the program reported it",
}

// Words says how a conversation came to be pinned.
func (r PinReason) Words() string { return pinWords[r] }

const paneClosed = "its tmux pane or server was closed"

var reasonWords = map[Reason]string{
	ReasonAsked:             "by request",
	ReasonSettings:          "its settings changed",
	ReasonWrongConversation: "it held the wrong conversation",
	ReasonDiverged:          "it had diverged from another process",
	ReasonBehind:            "another process added turns",
	ReasonLink:              "Remote Control",
	ReasonRestore:           "its transcript is being restored",
	ReasonLogin:             "there may be a new login",
	ReasonFrozen:            "it was frozen",
	ReasonMemory:            "it used too much memory",
	ReasonMended:            "the cause of its start-up dialog may have been put right",
	ReasonBranched:          "it has the remote session of the conversation that it branched from, which another agent now needs",
	ReasonMoving:            "it is moving",
	ReasonStranded:          "its tmux server had lost its socket",
	ReasonStopped:           "stopped by request",
	ReasonOrphaned:          paneClosed,
}

// Words says why a body is ended.
func (r Restart) Words() string { return withDetail(reasonWords[r.Why], r.Detail) }

func (r Restart) done() string {
	if r.Why == ReasonStopped || r.Why == ReasonOrphaned || r.Why == ReasonMoving {
		return r.Words()
	}
	return "restarted: " + r.Words()
}

func withDetail(words, detail string) string {
	if detail == "" {
		return words
	}
	return words + ": " + detail
}

// Words says how a body ended.
func (d Death) Words() string {
	switch d.Cause {
	case CauseEnded:
		return d.End.done()
	case CauseReboot:
		return "the machine restarted"
	case CauseInterrupted:
		return "its launch was interrupted"
	case CauseQuit:
		return "it was quit"
	case CausePaneClosed:
		return paneClosed
	case CauseSignal:
		return fmt.Sprintf("signal %d (%s)", d.Code, syscall.Signal(d.Code))
	case CauseExit:
		return withDetail(fmt.Sprint("exit status ", d.Code), d.Detail)
	case CauseNoLaunch:
		return withDetail("it could not be launched", d.Detail)
	}
	return ""
}

var untilWords = map[Wait]string{
	WaitQuiet:       "in a moment",
	WaitIdle:        "once it is idle",
	WaitNetwork:     "once the network is back",
	WaitDraft:       "once its draft is sent or cleared",
	WaitComposer:    "once its composer is in view, and has no draft",
	WaitLimit:       "once it has gone on after its usage limit",
	WaitWork:        "once its background work and wake-up are over",
	WaitUnknownWork: "after its next turn or within an hour, since it may have begun work while the disk was full",
	WaitRewind:      "after your next message, since Claude Code has not saved your /rewind",
	WaitSaving:      "once its conversation is being saved",
}

// Words says what a step waits for.
func (s Step) Words(a Agent, o Observation) string {
	if !s.Restart.Due() || s.State != "" || s.Wait == NoWait {
		return s.waitWords(a, o)
	}
	until, known := untilWords[s.Wait]
	if !known {
		until = "later: " + s.waitWords(a, o)
	}
	return "restarts " + until + " (" + s.Restart.Words() + ")"
}

func (s Step) waitWords(a Agent, o Observation) string {
	caller := a.Todo.Handover.Caller
	switch s.Wait {
	case WaitFacts:
		return o.Doubt
	case WaitMove:
		return moveWords(a)
	case WaitRemains:
		return "ending what its last body left running"
	case WaitCalm:
		return "it keeps changing"
	case WaitBackoff:
		return a.Run.Last.Words()
	case WaitLink:
		return "the agent that branched from its conversation is giving up its remote session"
	case WaitExit, WaitKeyboard:
		return s.Restart.done()
	case WaitHolder:
		holder, _ := blockingHolder(o.Holders, caller)
		if holder.Process.PID == 0 {
			return "another Claude Code may hold this conversation, since " + o.Holders.Why + "; the agent goes on once that process has written the file again, or has quit"
		}
		return holder.holding()
	case WaitRival:
		return o.Rival.String()
	case WaitUpgrade:
		return o.Missing.words(a) + "; trying again in case an upgrade is under way"
	case WaitMissing:
		return o.Missing.words(a)
	case WaitRestore:
		return "its transcript has lost turns, and could not be restored: " + o.RestoreError
	case WaitTranscript:
		return fmt.Sprintf("the transcript of conversation %s is gone; put it back, or start afresh with: waterbear install %s --session new", a.Pin.ID, a.Name)
	case WaitNetwork:
		return "offline: the API cannot be reached"
	case WaitTurnToStart:
		return "waiting for its turn to start"
	case WaitCallerTurn:
		return fmt.Sprintf("handover: process %d is finishing its turn", caller.PID)
	case WaitCallerDraft:
		return fmt.Sprintf("handover: process %d has a draft in its composer", caller.PID)
	case WaitCallerComposer:
		return fmt.Sprintf("handover: the composer of process %d is out of view, and may have a draft", caller.PID)
	}
	return ""
}

func (s Session) holding() string {
	if app := SurfaceOf(s.Entrypoint).App(); app != "" {
		return fmt.Sprintf("%s (process %d) is in a turn of this conversation", app, s.Process.PID)
	}
	return fmt.Sprintf("process %d holds this conversation; quit it, and the agent goes on", s.Process.PID)
}

func (m Missing) words(a Agent) string {
	switch m.Need {
	case NeedFolder:
		return m.Detail + "; " + WayOn(a.Name)
	case NeedProgram:
		return fmt.Sprintf("the program %s is missing; put it back, or run: waterbear install %s", a.Spec.Program, a.Name)
	}
	return m.Detail
}

// Words describes a launch for the agent's history.
func (s Start) Words(pid int, traits Traits) string {
	text := fmt.Sprint("pid ", pid)
	if s.Resume {
		text += ", resuming " + s.Conversation
	} else if traits.Mints {
		text += ", FRESH conversation " + s.Conversation
	}
	if s.Mode != "" {
		text += ", " + string(s.Mode) + " mode"
	}
	if s.Continues {
		text += ", asked to go on with its turn"
	} else if s.Prompt != "" {
		text += ", with a wake"
	}
	return text
}

var failureFixes = map[FailureCause]string{
	FailurePassing:   "waterbear asks it to go on, with back-off",
	FailureFull:      "its context is full: attach and run /compact, or /rewind",
	FailureMalformed: "if every turn fails so, attach and run /rewind, or /compact",
	FailureAccount:   "the account needs a person",
	FailureModel:     "attach and choose another with /model",
	FailureOther:     "put that right, and prompt it again",
}

// Words says what is wrong, and what to do.
func (t Trouble) Words() string {
	switch {
	case t.State == Failed:
		return strings.TrimSuffix(t.Detail, ".") + "; " + failureFixes[t.Cause]
	case t.State == NeedsLogin:
		return "the login has expired, or there is none; attach and run /login"
	case t.Reset.IsZero():
		return "usage limit reached; the reset time is unknown"
	case t.Phase == TroubleArmed:
		return "usage limit reached; Claude Code goes on by itself after " + t.Reset.Local().Format("Mon 15:04")
	}
	return "usage limit reached; resets " + t.Reset.Local().Format("Mon 15:04")
}

// Words says what the agent's history notes of a prompt of the guard's own.
func (on Occasion) Words() string {
	return map[Occasion]string{
		OnLimitReset:   "its usage limit has been reset, so it was nudged",
		OnRetry:        "its turn failed on a passing error, so it was asked to go on",
		OnLoss:         "it was told what its last body lost",
		OnDeferredWake: "it was given its resume wake, after the messages that had been waiting",
		OnDeferredTurn: "it was told of the turn that was cut off, after the messages that had been waiting",
		OnWakeUp:       "the wake-up that its last body had scheduled was rung",
	}[on]
}

// NoHooksWarning describes an agent whose hooks have been switched off.
func NoHooksWarning(why string) string {
	return "waterbear's hooks do not run, because " + why + ". The conversation still comes back after a crash, but in manual mode if its mode is unknown, " +
		"without a model or effort that was chosen in the session, and with no word of its background work"
}
