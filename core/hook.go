package core

import "time"

// HookEvent names a Claude Code hook.
type HookEvent string

// The hooks that waterbear listens to. HookReport is `waterbear report`. HookStatus is the status
// line, with the mode that the footer then showed. HookLost stands for one that could not be stored.
const (
	HookStart      HookEvent = "SessionStart"
	HookEnd        HookEvent = "SessionEnd"
	HookPrompt     HookEvent = "UserPromptSubmit"
	HookPermission HookEvent = "PermissionRequest"
	HookTool       HookEvent = "PostToolUse"
	HookStop       HookEvent = "Stop"
	HookFailure    HookEvent = "StopFailure"
	HookReport     HookEvent = "Report"
	HookStatus     HookEvent = "StatusLine"
	HookLost       HookEvent = "Lost"
)

// Hook is one event from inside a body.
type Hook struct {
	Event        HookEvent `json:"event"`
	At           time.Time `json:"at"`
	PID          int       `json:"pid,omitzero"`
	Conversation string    `json:"conversation,omitzero"`
	// Transcript is the conversation's file, and Account the folder of the program's settings.
	Transcript string `json:"transcript,omitzero"`
	Account    string `json:"account_folder,omitzero"`
	// Reason is the event's source, reason or error.
	Reason   string `json:"reason,omitzero"`
	Mode     Mode   `json:"mode,omitzero"`
	PromptID string `json:"prompt_id,omitzero"`
	// Text is the answer, or what is being asked.
	Text   string `json:"text,omitzero"`
	Window int64  `json:"window,omitzero"`
	// Ring marks a prompt that is a ring.
	Ring bool `json:"ring,omitzero"`
	// Notice marks a prompt by which the program tells the agent that background work has ended.
	Notice bool `json:"notice,omitzero"`
	// Opening is the start of a prompt, as OpeningOf gives it.
	Opening string `json:"opening,omitzero"`
	State   State  `json:"state,omitzero"`
	// Work is what a tool has begun or, if Listed, all that is in hand.
	Work   Work  `json:"work,omitempty"`
	Listed bool  `json:"listed,omitzero"`
	Shown  Shown `json:"shown,omitzero"`
	// Drafted means that the composer had text in it when the status line ran.
	Drafted bool `json:"drafted,omitzero"`
}

// EndsTurn reports whether the hook carries an answer or a failure.
func (h Hook) EndsTurn() bool { return h.Event == HookStop || h.Event == HookFailure }

// Switches reports whether it may tell of a change of conversation.
func (h Hook) Switches() bool {
	if h.Event == HookReport {
		return h.Conversation != ""
	}
	return h.Event == HookStart && h.pinReason() != PinSwitched
}

// pinReason is how a conversation that has just started came to be the body's.
func (h Hook) pinReason() PinReason {
	switch h.Reason {
	case "clear":
		return PinCleared
	case "resume":
		return PinResumed
	case "fork":
		return PinBranched
	}
	return PinSwitched
}

func (h Hook) leaving() Leaving {
	if h.Reason == "prompt_input_exit" || h.Reason == "logout" {
		return LeavingQuit
	}
	return LeavingOther
}

// AnswerOf returns the text of a hook that ended the agent's last turn, and not an earlier one.
func AnswerOf(a Agent, h Hook) (text string, ok bool) {
	if !h.EndsTurn() || h.Conversation != a.Pin.ID || h.At.Before(a.Run.Turn.Began) {
		return "", false
	}
	return Clean(h.Text), true
}

// TurnOutcome is how a turn came to an end.
type TurnOutcome int

// An outcome is unknown until a hook or the transcript tells of it.
const (
	TurnUnknown TurnOutcome = iota
	TurnAnswered
	TurnFailed
	TurnInterrupted
)

// TurnEnd is what is known of the end of the last turn.
type TurnEnd struct {
	Outcome TurnOutcome
	// Text is the answer or the error, or only its start unless Whole is set.
	Text  string
	Whole bool
}

func (h Hook) turnEnd() TurnEnd {
	if h.Event == HookFailure {
		return TurnEnd{TurnFailed, Clean(h.Text), true}
	}
	return TurnEnd{TurnAnswered, Clean(h.Text), true}
}

// TurnEnd says how the last turn ended. It never gives an earlier turn's answer.
func (s Sight) TurnEnd() TurnEnd {
	hook := s.Observation.Answer
	tail := s.Observation.Tail
	_, hooked := AnswerOf(s.Agent, hook)
	switch {
	case hooked:
		return hook.turnEnd()
	case !tail.Updated.After(s.Agent.Run.Turn.Began):
	case tail.Interrupted:
		return TurnEnd{Outcome: TurnInterrupted}
	case tail.Error != "":
		return TurnEnd{Outcome: TurnFailed, Text: tail.Answer}
	case tail.Answer != "":
		return TurnEnd{Outcome: TurnAnswered, Text: tail.Answer}
	}
	return TurnEnd{}
}
