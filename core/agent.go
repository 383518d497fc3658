// Package core holds waterbear's vocabulary and every decision, as functions without I/O.
// The clock and all facts about the machine are passed in.
package core

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"
)

// KindClaude is the kind of an agent that runs Claude Code, which is the default.
const KindClaude = "claude"

// KindCommand is the kind of an agent that runs any program.
const KindCommand = "command"

// Agent is the stored record: what a person wants, and what was last observed.
type Agent struct {
	// ID outlives a rename, so panes, logs and copies are filed under it.
	ID         string     `json:"id"`
	Name       string     `json:"-"`
	Want       Want       `json:"want"`
	Spec       Spec       `json:"spec"`
	Pin        Pin        `json:"pin,omitzero"`
	Earlier    []Pin      `json:"earlier_pins,omitempty"`
	Permission Permission `json:"permission,omitzero"`
	Choices    Choices    `json:"choices,omitzero"`
	Move       Move       `json:"move,omitzero"`
	Todo       Todo       `json:"todo,omitzero"`
	Run        Run        `json:"observed,omitzero"`
}

// Want is what a person last asked for.
type Want string

// An uninstalled agent keeps its record, so that installing it again finds its pin.
const (
	WantRunning     Want = "running"
	WantStopped     Want = "stopped"
	WantUninstalled Want = "uninstalled"
)

// Spec says where and how to launch a body.
type Spec struct {
	Kind       string   `json:"kind"`
	Title      string   `json:"title"`
	Dir        string   `json:"dir"`
	Program    string   `json:"program"`
	Args       []string `json:"args,omitempty"`
	Mode       Mode     `json:"mode,omitzero"`
	Wake       string   `json:"wake,omitzero"`
	ResumeWake string   `json:"resume_wake,omitzero"`
	Doorbell   string   `json:"doorbell,omitzero"`
	NoResume   bool     `json:"no_resume,omitzero"`
	NoChain    bool     `json:"no_chain,omitzero"`
	// Env was given with --env; Inherited was taken from the user's environment.
	Env       Env     `json:"env,omitempty"`
	Inherited Env     `json:"inherited_env,omitempty"`
	Network   Network `json:"network,omitzero"`
	Tmux      Tmux    `json:"tmux"`
}

// Network overrides how connectivity is checked. Zero values mean the defaults.
type Network struct {
	URL           string `json:"url,omitzero"`
	CheckSeconds  int    `json:"check_seconds,omitzero"`
	OutageSeconds int    `json:"outage_seconds,omitzero"`
}

// Check is the time between probes.
func (n Network) Check() time.Duration { return secondsOr(n.CheckSeconds, 30) }

// Outage is how long a gap must last to be worth a restart. Unless it is positive, none is.
func (n Network) Outage() time.Duration { return secondsOr(n.OutageSeconds, 0) }

func secondsOr(seconds, otherwise int) time.Duration {
	if seconds == 0 {
		seconds = otherwise
	}
	return time.Duration(seconds) * time.Second
}

// Tmux names a tmux server. A service sees neither the shell's PATH nor its TMUX_TMPDIR.
type Tmux struct {
	Program string `json:"program"`
	Socket  string `json:"socket"`
}

// Environ is the body's environment, before the guard adds its own variables.
func (s Spec) Environ() Env { return s.Inherited.With(s.Env...) }

// Digest changes when a running body must be restarted to match the spec. A different
// PATH or ssh socket is not worth a restart, so most inherited variables are left out.
func (s Spec) Digest() string {
	account := s.Inherited.Filter(func(name string) bool { return strings.HasPrefix(name, "ANTHROPIC_") })
	h := fnv.New64a()
	_, _ = fmt.Fprintf(h, "%q %q %q %q", s.Title, s.Mode, s.Args, account.With(s.Env...).Strings())
	return fmt.Sprintf("%x", h.Sum64())
}

// Todo is work that was asked for and is not done yet.
type Todo struct {
	Restart  Restart  `json:"restart,omitzero"`
	Handover Handover `json:"handover,omitzero"`
	Takeover Takeover `json:"takeover,omitzero"`
	// Asked marks the next launch as a person's, so that it is exempt from the wake budget.
	Asked bool `json:"asked,omitzero"`
	// ClosePane lasts from a stop until the agent's pane is gone.
	ClosePane bool `json:"close_pane,omitzero"`
	// Branches is a file of diverged turns that the next body is pointed at.
	Branches string `json:"branches,omitzero"`
	// Retitle means that the app does not have the title. Reclaim has the next body take back a link that was ended.
	Retitle bool    `json:"retitle,omitzero"`
	Reclaim bool    `json:"reclaim,omitzero"`
	Remains Remains `json:"remains,omitzero"`
	// WakeUp is one that a dead body had scheduled, which the guard rings in its place.
	WakeUp Job `json:"wake_up,omitzero"`
	// UnreadSince is when the last body began, until its queue of messages has been looked through.
	UnreadSince time.Time `json:"unread_since,omitzero"`
	Deferred    Deferred  `json:"deferred,omitzero"`
}

// Takeover says how far a conversation that install has pinned is on its way to a body.
// Until one is ready, it is resumed even with NoResume.
type Takeover string

// A conversation that is only pinned is resumed in no wider a mode than its own.
const (
	NoTakeover       Takeover = ""
	TakeoverPinned   Takeover = "pinned"
	TakeoverLaunched Takeover = "launched"
)

// Reason is why the guard ends a body.
type Reason string

// The reasons. All but the last two are restarts.
const (
	NoReason                Reason = ""
	ReasonAsked             Reason = "asked"
	ReasonSettings          Reason = "settings"
	ReasonWrongConversation Reason = "wrong_conversation"
	ReasonDiverged          Reason = "diverged"
	ReasonBehind            Reason = "behind"
	ReasonLink              Reason = "link"
	ReasonRestore           Reason = "restore"
	ReasonLogin             Reason = "login"
	ReasonFrozen            Reason = "frozen"
	ReasonMemory            Reason = "memory"
	ReasonMended            Reason = "mended"
	ReasonStranded          Reason = "stranded"
	ReasonBranched          Reason = "branched"
	ReasonMoving            Reason = "moving"
	ReasonStopped           Reason = "stopped"
	ReasonOrphaned          Reason = "orphaned"
)

// Restart is a request to replace the running body.
type Restart struct {
	Why Reason `json:"why"`
	// Detail is only ever shown.
	Detail string `json:"detail,omitzero"`
	Now    bool   `json:"now,omitzero"`
}

// Due reports whether there is a request.
func (r Restart) Due() bool { return r.Why != NoReason }

// Handover names the process that holds the conversation and has asked to be replaced.
type Handover struct {
	Caller Process `json:"caller,omitzero"`
	// Tmux and Pane locate the caller's screen, when it has one that can be read.
	Tmux Tmux   `json:"tmux,omitzero"`
	Pane string `json:"pane,omitzero"`
	// Here puts the body in the caller's pane.
	Here bool `json:"here,omitzero"`
	// Signalled is when the caller was asked to exit.
	Signalled time.Time `json:"signalled,omitzero"`
	// Mode is the caller's permission mode, as its footer or its command line gave it.
	Mode Mode `json:"mode,omitzero"`
}

// Process identifies one process for good: pids are reused, but not with the same start.
type Process struct {
	PID   int    `json:"pid"`
	Start string `json:"start"`
	Boot  string `json:"boot"`
}

// Clone returns a copy that shares no memory that either side will change. Other lists are only ever replaced whole.
func (a Agent) Clone() Agent {
	a.Earlier = slices.Clone(a.Earlier)
	a.Run.Deaths = slices.Clone(a.Run.Deaths)
	a.Run.Wakes = slices.Clone(a.Run.Wakes)
	a.Run.Sync.Heard = slices.Clone(a.Run.Sync.Heard)
	return a
}

// Installed reports whether the agent owns its conversation.
func (a Agent) Installed() bool { return a.Want != WantUninstalled }

// NeedsBody reports whether the agent should run and does not.
func (a Agent) NeedsBody() bool { return a.Want == WantRunning && !a.Run.Body.Exists() }

// HoldsPin reports whether the body has loaded the pinned conversation.
func (a Agent) HoldsPin() bool { return a.Run.Body.Holds == a.Pin.ID }

// Mark is the pane option on the agent's current body.
func (a Agent) Mark() string { return Reservation(a.ID) + a.Run.Body.Token }

// Chains reports whether continuations of its conversation are followed.
func (s Spec) Chains() bool { return !s.NoChain && !s.NoResume }

// Reservation is the mark on a pane that is kept for an agent. Each of its bodies' marks begins with it.
func Reservation(id string) string { return id + "/" }

// ParseMark splits a pane's mark into the agent's id and the launch token.
func ParseMark(mark string) (id, token string) {
	id, token, _ = strings.Cut(mark, "/")
	return id, token
}
