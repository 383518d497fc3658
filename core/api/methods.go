// Package api is the guard's socket: one JSON object per line, each way.
package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/transcript"
)

// Version is the protocol's version. Fields and methods may be added within one.
const Version = 1

// MaxRequest is the longest request line, in bytes.
const MaxRequest = 1 << 20

// Method is a request with parameters P and result R. A stream has many results.
type Method[P, R any] struct {
	Name string
	// Access says who may call it. The server checks that before any handler runs.
	Access Access
	// Limit is how long its answer may take. Without one, it may take any time while the other end shows signs of life.
	Limit time.Duration
	// Unwatched is for a stream of which there are many, and whose silence does no harm.
	Unwatched bool
}

// Access says who may call a method.
type Access int

const (
	// PersonsOnly is the access of a method that says nothing else.
	PersonsOnly Access = iota
	// Reads is for a method that changes nothing, which anybody may call.
	Reads
	// AgentsToo is for a change that an agent may ask for. Where the parameters matter, the handler
	// holds the agent to its own permissions with core.Authorize.
	AgentsToo
)

// Within is the method with a limit.
func (m Method[P, R]) Within(limit time.Duration) Method[P, R] {
	m.Limit = limit
	return m
}

// quick is the limit for what the guard answers from memory.
const quick = 3 * time.Second

// The public methods, which docs/api.md describes.
var (
	Status   = Method[None, Health]{Name: "status", Access: Reads, Limit: quick}
	List     = Method[None, core.Snapshot]{Name: "list", Access: Reads, Limit: quick}
	Events   = Method[Names, core.Event]{Name: "events", Access: Reads}
	Send     = Method[Message, Reply]{Name: "send", Access: AgentsToo}
	Ring     = Method[Message, Reply]{Name: "ring", Access: AgentsToo}
	Read     = Method[Reading, Reply]{Name: "read", Access: Reads}
	Wait     = Method[Waiting, core.AgentView]{Name: "wait", Access: Reads}
	Start    = Method[Names, []Outcome]{Name: "start", Access: AgentsToo}
	Stop     = Method[Names, []Outcome]{Name: "stop", Access: AgentsToo}
	Restart  = Method[Names, []Outcome]{Name: "restart", Access: AgentsToo}
	Converge = Method[Names, []Outcome]{Name: "converge", Access: AgentsToo}
)

// The methods of waterbear's own commands, which may change with any release.
var (
	Install   = Method[core.Installation, Outcome]{Name: "install", Access: AgentsToo}
	Rename    = Method[Renaming, Outcome]{Name: "rename", Access: AgentsToo}
	Uninstall = Method[core.Removal, Outcome]{Name: "uninstall", Access: AgentsToo}
	Recover   = Method[Names, []Outcome]{Name: "recover"}
	Watch     = Method[None, Update]{Name: "watch", Access: Reads}
	Screen    = Method[Name, core.Frame]{Name: "frames", Access: Reads, Unwatched: true}
	Keys      = Method[Input, None]{Name: "keys"}
	EndTurn   = Method[Name, Outcome]{Name: "interrupt"}
	Hold      = Method[Message, Outcome]{Name: "hold"}
	Queue     = Method[Name, []core.Queued]{Name: "queue"}
	Withdraw  = Method[Message, None]{Name: "withdraw"}
	Seen      = Method[Name, None]{Name: "seen", Limit: quick}
	Dialog    = Method[Name, core.Dialog]{Name: "dialog", Access: Reads}
	Answer    = Method[Choice, Outcome]{Name: "answer"}
	Self      = Method[SelfCommand, Reply]{Name: "selfcmd", Access: AgentsToo}
	Card      = Method[Name, core.TwinCard]{Name: "card", Access: Reads, Limit: time.Second}
	Ping      = Method[None, None]{Name: "ping", Access: Reads, Limit: quick}
	FarStates = Method[None, []core.HostState]{Name: "hosts", Access: Reads, Limit: quick}
	Claim     = Method[Name, core.Exec]{Name: "claim", Access: AgentsToo}
	Hook      = Method[Hooked, None]{Name: "hook", Access: AgentsToo, Limit: quick}
)

// The methods that a machine answers with or without a guard.
var (
	Welcome       = Method[None, Greeting]{Name: "welcome", Access: Reads}
	Show          = Method[Name, Details]{Name: "show", Access: Reads}
	Turns         = Method[Paging, transcript.Page]{Name: "turns", Access: Reads}
	Checkout      = Method[Folder, core.Checkout]{Name: "checkout", Access: Reads, Unwatched: true}
	Diff          = Method[Folder, []core.FileChange]{Name: "diff", Access: Reads}
	Logs          = Method[Tail, []core.Event]{Name: "logs", Access: Reads}
	Twins         = Method[Names, []core.TwinCard]{Name: "twins", Access: Reads}
	DryInstall    = Method[core.Installation, Outcome]{Name: "dry_install", Access: Reads}
	DryConverge   = Method[Names, []Outcome]{Name: "dry_converge", Access: Reads}
	Config        = Method[core.Installation, []core.Field]{Name: "config", Access: Reads}
	Doctor        = Method[Names, []core.Finding]{Name: "doctor", Access: Reads}
	Conversations = Method[Query, []core.Conversation]{Name: "conversations", Access: Reads}
	Usage         = Method[Period, []usage.Row]{Name: "usage", Access: Reads}
	Folders       = Method[Query, []string]{Name: "folders", Access: Reads}
	Locate        = Method[Name, Pane]{Name: "locate"}
	StartGuard    = Method[None, Outcome]{Name: "start_guard", Access: AgentsToo}
	StopGuard     = Method[None, Outcome]{Name: "stop_guard"}
	SelfTest      = Method[None, []core.Finding]{Name: "self_test"}
	AddHost       = Method[Name, Outcome]{Name: "add_host"}
	RemoveHost    = Method[Name, Outcome]{Name: "remove_host"}
	// MayOpenShell is asked before a shell is opened for another machine's dashboard.
	MayOpenShell = Method[None, None]{Name: "may_open_shell"}
	Report       = Method[core.Hook, None]{Name: "report", Access: AgentsToo}
)

// Input is a person's keys or paste, for one body and no other.
type Input struct {
	Name  string
	PID   int
	Text  string
	Paste bool
}

// Paging asks for a part of an agent's conversation.
type Paging struct {
	Name string
	// Conversation picks one by its id instead, and Name then has only its host.
	Conversation string `json:",omitzero"`
	transcript.Range
}

// Folder picks a folder by its path.
type Folder struct{ Path string }

// Tail asks for the last lines of an agent's history.
type Tail struct {
	Name  string
	Lines int
}

// Query is text to search for, or to complete.
type Query struct{ Text string }

// Period is the time from a moment on.
type Period struct{ Since time.Time }

// Pane is where an agent can be attached to.
type Pane struct {
	Tmux core.Tmux
	ID   string
}

// Greeting is what the dashboard shows besides agents.
type Greeting struct {
	Lacking []core.Finding
	// Bash names the bash waterbear's agents.
	Bash []string
	// Home is the user's home folder.
	Home string
	// Folders and Arguments are those of the latest agents, the newest first.
	Folders, Arguments []string
}

// None is no parameters, or no result.
type None struct{}

// Name picks one agent.
type Name struct {
	Name string `json:"name"`
}

// Names picks several agents.
type Names struct {
	Names []string `json:"names,omitempty"`
	All   bool     `json:"all,omitzero"`
	// WhenIdle delays a restart until the body is at its prompt with no draft.
	WhenIdle bool `json:"when_idle,omitzero"`
}

// Health describes the guard's process.
type Health struct {
	core.GuardView
	Socket     string      `json:"socket"`
	Since      core.Time   `json:"since"`
	Agents     int         `json:"agents"`
	Goroutines core.Number `json:"goroutines"`
	Files      core.Number `json:"open_files"`
	Memory     core.Number `json:"memory_bytes"`
}

// Outcome is what a request did to one agent, in words for a person.
type Outcome struct {
	Name  string     `json:"name"`
	OK    bool       `json:"ok"`
	State core.State `json:"state,omitzero"`
	Lines []string   `json:"lines"`
	// Brief stands in for Lines in the dashboard, where they are many or name commands.
	Brief []string `json:"brief,omitempty"`
}

// Say adds a line.
func (o *Outcome) Say(lines ...string) { o.Lines = append(o.Lines, lines...) }

// Seconds is a length of time. Zero means no limit.
type Seconds float64

// Duration converts it, within what a Duration can hold.
func (s Seconds) Duration() time.Duration {
	return time.Duration(float64(min(s, 1e9)) * float64(time.Second))
}

// Message is text for an agent.
type Message struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Command lets a leading / or ! act as one.
	Command bool    `json:"command,omitzero"`
	Wait    bool    `json:"wait,omitzero"`
	Timeout Seconds `json:"timeout,omitzero"`
}

// Reply is text from or about an agent.
type Reply struct {
	Name  string     `json:"name"`
	State core.State `json:"state"`
	Text  core.Text  `json:"text"`
}

// Reading asks for an agent's last answer, or its screen.
type Reading struct {
	Name   string `json:"name"`
	Screen bool   `json:"screen,omitzero"`
}

// Waiting asks to wait for one of some states.
type Waiting struct {
	Name    string       `json:"name"`
	Until   []core.State `json:"until,omitempty"`
	Timeout Seconds      `json:"timeout,omitzero"`
}

// Check refuses a state that does not exist.
func (w Waiting) Check() error {
	for _, s := range w.Until {
		if s.Rank() < 0 {
			return Fail(BadRequest, fmt.Sprintf("%q is not a state; use one of %s", s, strings.Trim(fmt.Sprint(core.States), "[]")))
		}
	}
	return nil
}

// Met reports whether the wait is over. By default it is for idle or blocked, and idle includes done.
// An agent that is about to get a message is neither.
func (w Waiting) Met(v core.AgentView) bool {
	until := w.Until
	if len(until) == 0 {
		until = []core.State{core.Idle, core.Blocked}
	}
	if anyState := len(until) == len(core.States); v.State.AtPrompt() && v.Imminent && !anyState {
		return false
	}
	if v.State == core.Done && slices.Contains(until, core.Idle) {
		return true
	}
	return slices.Contains(until, v.State)
}

// Over reports whether to stop waiting. After a failed turn, the state that is waited for may never come.
func (w Waiting) Over(v core.AgentView) bool { return w.Met(v) || v.State == core.Failed }

// Outcome is the error, if any, of a wait that is over.
func (w Waiting) Outcome(v core.AgentView) error {
	if w.Met(v) {
		return nil
	}
	return fmt.Errorf("the last turn of %s failed: %s", w.Name, v.Detail)
}

// TimedOut is the error for a wait that ended with the agent as it is.
func (w Waiting) TimedOut(v core.AgentView) error {
	return Fail(TimedOut, fmt.Sprintf("timed out: %s is still %s", w.Name, v.State))
}

// Renaming gives an agent a new name.
type Renaming struct{ Old, New string }

// Choice is a person's answer to a dialog, counted from 1.
type Choice struct {
	Name, Dialog string
	Choice       int
}

// SelfCommand is what a body asks to be done to its own pane.
type SelfCommand struct {
	Text         string
	Keys         []string
	Where, Force bool
}

// Update is what has changed since the one before. The first of a stream has everything.
type Update struct {
	Guard    core.GuardView
	Changed  []core.AgentView
	Removed  []string
	Sessions []core.SessionView
}

// Hooked is a hook that could not be left as a file, from the launch with this token.
type Hooked struct {
	Token string
	Hook  core.Hook
}

// CheckText refuses a message that is empty or too long.
func CheckText(text string) error {
	if len(text) > core.MaxText {
		return Fail(BadRequest, fmt.Sprintf("the text is longer than the limit of %d KB; put it in a file and send the path", core.MaxText>>10))
	}
	if core.Line(text) == "" {
		return Fail(BadRequest, "the text is empty")
	}
	return nil
}
