// Package api is the guard's socket: one JSON object per line, each way.
package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
)

// Version is the protocol's version. Fields and methods may be added within one.
const Version = 1

// MaxRequest is the longest request line, in bytes.
const MaxRequest = 1 << 20

// Method is a request with parameters P and result R. A stream has many results.
type Method[P, R any] struct{ Name string }

// The public methods, which docs/api.md describes.
var (
	Status   = Method[None, Health]{"status"}
	List     = Method[None, core.Snapshot]{"list"}
	Events   = Method[Names, core.Event]{"events"}
	Send     = Method[Message, Reply]{"send"}
	Ring     = Method[Message, Reply]{"ring"}
	Read     = Method[Reading, Reply]{"read"}
	Wait     = Method[Waiting, core.AgentView]{"wait"}
	Start    = Method[Names, []Outcome]{"start"}
	Stop     = Method[Names, []Outcome]{"stop"}
	Restart  = Method[Names, []Outcome]{"restart"}
	Converge = Method[Names, []Outcome]{"converge"}
)

// The methods of waterbear's own commands, which may change with any release.
var (
	Install   = Method[Installation, Outcome]{"install"}
	Rename    = Method[Renaming, Outcome]{"rename"}
	Uninstall = Method[Removal, Outcome]{"uninstall"}
	Recover   = Method[Names, []Outcome]{"recover"}
	Watch     = Method[None, Update]{"watch"}
	Screen    = Method[Name, string]{"screen"}
	Seen      = Method[Name, None]{"seen"}
	Dialog    = Method[Name, core.Dialog]{"dialog"}
	Answer    = Method[Choice, Outcome]{"answer"}
	Self      = Method[SelfCommand, Reply]{"selfcmd"}
	Claim     = Method[Name, Exec]{"claim"}
	Hook      = Method[Hooked, None]{"hook"}
)

// None is no parameters, or no result.
type None struct{}

// Name picks one agent.
type Name struct {
	Name string `json:"name"`
}

// Names picks several agents.
type Names struct {
	Names []string `json:"names,omitempty"`
	All   bool     `json:"all,omitempty"`
	// WhenIdle delays a restart until the body is at its prompt with no draft.
	WhenIdle bool `json:"when_idle,omitempty"`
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
	State core.State `json:"state,omitempty"`
	Lines []string   `json:"lines"`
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
	Command bool    `json:"command,omitempty"`
	Wait    bool    `json:"wait,omitempty"`
	Timeout Seconds `json:"timeout,omitempty"`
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
	Screen bool   `json:"screen,omitempty"`
}

// Waiting asks to wait for one of some states.
type Waiting struct {
	Name    string       `json:"name"`
	Until   []core.State `json:"until,omitempty"`
	Timeout Seconds      `json:"timeout,omitempty"`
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
func (w Waiting) Met(v core.AgentView) bool {
	until := w.Until
	if len(until) == 0 {
		until = []core.State{core.Idle, core.Blocked}
	}
	return slices.Contains(until, v.State) || v.State == core.Done && slices.Contains(until, core.Idle)
}

// TimedOut is the error for a wait that ended with the agent as it is.
func (w Waiting) TimedOut(v core.AgentView) error {
	return Fail(TimedOut, fmt.Sprintf("timed out: %s is still %s", w.Name, v.State))
}

// Renaming gives an agent a new name.
type Renaming struct{ Old, New string }

// Removal says how much of an agent to remove.
type Removal struct {
	Name               string
	Stop, Forget, Self bool
	DryRun             bool `json:"-"`
}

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

// Exec is what a pane's launcher turns into.
type Exec struct {
	Dir  string
	Argv []string
	Env  core.Env
}

// Installation is a request to create or repair an agent. A nil value leaves a setting as it is.
type Installation struct {
	Name                                         string
	Kind, Title, Dir, Wake, ResumeWake, Doorbell *string
	NoResume, NoChain                            *bool
	Args                                         *[]string
	// Session is a conversation's id, a unique prefix of one, or NewSession.
	Session                 string
	Env                     core.Env
	Unset                   []string
	Pin, NoPin, Defer, Here bool
	// Persist is the pid of a running session to take over, in place of the caller.
	Persist int
	// Edit marks a change of settings alone: the stored environment stays, and so does a stop.
	Edit bool

	// Cwd and Environ are the requester's.
	Cwd     string
	Environ core.Env
}

// NewSession asks for a fresh conversation in place of the pinned one.
const NewSession = "new"

// Code classifies an error.
type Code string

// The error codes. The last four are selfcmd's.
const (
	BadRequest Code = "bad_request"
	NotFound   Code = "not_found"
	Refused    Code = "refused"
	TimedOut   Code = "timeout"
	Lagged     Code = "lagged"
	NotABody   Code = "not_a_body"
	Occupied   Code = "composer_occupied"
	Modal      Code = "dialog_open"
	Interrupt  Code = "interrupting_key"
)

// Error is a failed request.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Fail returns an Error.
func Fail(code Code, message string) error { return &Error{code, message} }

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
