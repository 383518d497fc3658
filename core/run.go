package core

import "time"

// Run is what was observed about an agent and must outlive the guard.
type Run struct {
	Body     Body `json:"body,omitzero"`
	Launches int  `json:"launches,omitzero"`
	// Account is the folder of the program's settings as the body reported it, which a wrapper script may have chosen.
	Account string `json:"account_folder,omitzero"`
	// Window is the size of the model's context, which only hooks report.
	Window int64 `json:"context_window,omitzero"`
	// Deaths is the current streak of crashes; Looping is set once it became a crash loop.
	Deaths  []time.Time `json:"deaths,omitempty"`
	Looping bool        `json:"looping,omitzero"`
	Last    Death       `json:"last_death,omitzero"`
	Wakes   []time.Time `json:"wakes,omitempty"`
	Turn    Turn        `json:"turn,omitzero"`
	Sync    Sync        `json:"sync,omitzero"`
	Link    Link        `json:"link,omitzero"`
	Retry   Retry       `json:"retry,omitzero"`
	// Lost stays until a person next speaks to the agent.
	Lost  Loss     `json:"lost,omitzero"`
	Quota Quota    `json:"quota,omitzero"`
	Told  []Notice `json:"told,omitempty"`
	// Nudged is when it was last asked to go on after a limit.
	Nudged    time.Time  `json:"nudged,omitzero"`
	Shortcuts []Shortcut `json:"shortcuts,omitempty"`
	// Draft is the file with the last draft that a body was ended over.
	Draft   string    `json:"saved_draft,omitzero"`
	Alerted Condition `json:"alerted,omitzero"`
	Caution Caution   `json:"caution,omitzero"`
	// Timed has the openings of the prompts that Claude Code gives by its own clock. They look like a person's, and outlive a body.
	Timed []string `json:"timed_prompts,omitempty"`
}

// TurnPhase says where a conversation's last turn stands.
type TurnPhase string

// The phases of a turn.
const (
	TurnOver TurnPhase = ""
	// TurnPrompted runs from a prompt until its answer.
	TurnPrompted TurnPhase = "prompted"
	// TurnUnanswered was prompted, and has stopped with no answer known, as after Esc.
	TurnUnanswered TurnPhase = "unanswered"
	// TurnBackground is work that no prompt began, such as a subagent's after the answer.
	TurnBackground TurnPhase = "background"
)

// Turn follows the conversation's current or last turn.
type Turn struct {
	Phase TurnPhase `json:"phase,omitzero"`
	Began time.Time `json:"began,omitzero"`
	// Prompts and Answers count turns begun and ended, so that a sender can wait for its own.
	Prompts int  `json:"prompts,omitzero"`
	Answers int  `json:"answers,omitzero"`
	Unseen  bool `json:"unseen,omitzero"`
	// Unwritten is when a turn finished that the transcript does not show yet.
	Unwritten time.Time `json:"unwritten,omitzero"`
	// Cut is the last sign of life in a turn that a crash ended.
	Cut time.Time `json:"cut,omitzero"`
	// Continued means that this turn is itself a request to go on after a crash.
	Continued bool `json:"continued,omitzero"`
	// Asking is the open question, since Asked.
	Asking  string    `json:"asking,omitzero"`
	Asked   time.Time `json:"asked,omitzero"`
	Trouble Trouble   `json:"trouble,omitzero"`
}

// Open reports whether the agent is at work.
func (t Turn) Open() bool { return t.Phase == TurnPrompted || t.Phase == TurnBackground }

// setOpen follows the registry, which cannot tell an answer from an interruption.
func (t *Turn) setOpen(open bool) {
	prompted := t.Phase == TurnPrompted || t.Phase == TurnUnanswered
	switch {
	case open && prompted:
		t.Phase = TurnPrompted
	case open:
		t.Phase = TurnBackground
	case prompted:
		t.Phase = TurnUnanswered
	default:
		t.Phase = TurnOver
	}
}

// TroublePhase says what has come of a trouble.
type TroublePhase string

// A login is over once one is known to work again. A limit that has ended is nudged once,
// unless Claude Code has armed its own continuation, or a person has declined that.
const (
	TroubleStands   TroublePhase = ""
	TroubleOver     TroublePhase = "over"
	TroubleNudged   TroublePhase = "nudged"
	TroubleArmed    TroublePhase = "armed"
	TroubleDeclined TroublePhase = "declined"
)

// Trouble is an API failure that outlasts the turn: a usage limit, an expired login or any other.
type Trouble struct {
	State State        `json:"state"`
	Phase TroublePhase `json:"phase,omitzero"`
	At    time.Time    `json:"at"`
	Reset time.Time    `json:"reset,omitzero"`
	// Cause sorts a failure, and Detail is the program's own words for it.
	Cause  FailureCause `json:"cause,omitzero"`
	Detail string       `json:"detail,omitzero"`
}

// Sync tracks whether the body has loaded everything in its transcript.
type Sync struct {
	// Read is the transcript offset after the last prompt that was classified.
	Read int64 `json:"read,omitzero"`
	// Own is the last prompt that the body knows, and Foreign the last one that it does not.
	Own     string `json:"own,omitzero"`
	Foreign string `json:"foreign,omitzero"`
	// Unheard is the last prompt that no hook reported, and that nothing else shows to be foreign.
	Unheard string `json:"unheard,omitzero"`
	// Heard lists prompt ids that the body's hooks reported and the transcript has yet to show.
	Heard []string `json:"heard,omitempty"`
}

// DropCause is why Remote Control went down.
type DropCause string

// A link that a person ended is not ours to take back.
const (
	DropFailed DropCause = ""
	DropLogin  DropCause = "login"
	// DropEnded was done elsewhere, and a resume would undo it. DropClosed was done in the session, and would last.
	DropEnded  DropCause = "ended"
	DropClosed DropCause = "closed"
)

// Drop is the end of a link.
type Drop struct {
	At    time.Time `json:"at"`
	Cause DropCause `json:"cause,omitzero"`
	// Detail is the program's own words, and is only ever shown.
	Detail string `json:"detail,omitzero"`
}

// Link tracks Remote Control.
type Link struct {
	URL     string    `json:"url,omitzero"`
	Up      time.Time `json:"up,omitzero"`
	Drop    Drop      `json:"drop,omitzero"`
	Repairs int       `json:"repairs,omitzero"`
	// Alerted is set once a person has heard that repairs do not help.
	Alerted bool `json:"alerted,omitzero"`
}

// Ended reports whether a person closed the link.
func (k Link) Ended() bool { return k.Drop.Cause == DropEnded || k.Drop.Cause == DropClosed }
