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

// KindClaude is the kind of an agent that runs Claude Code.
const KindClaude = "claude"

// KindCommand is the kind of an agent that runs any program.
const KindCommand = "command"

// Agent is the stored record: what a person wants, and what was last observed.
type Agent struct {
	// ID outlives a rename, so panes, logs and copies are filed under it.
	ID      string `json:"id"`
	Name    string `json:"-"`
	Want    Want   `json:"want"`
	Spec    Spec   `json:"spec"`
	Pin     Pin    `json:"pin,omitzero"`
	Earlier []Pin  `json:"earlier_pins,omitempty"`
	Todo    Todo   `json:"todo,omitzero"`
	Run     Run    `json:"observed,omitzero"`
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
	Mode       Mode     `json:"mode,omitempty"`
	Wake       string   `json:"wake,omitempty"`
	ResumeWake string   `json:"resume_wake,omitempty"`
	Doorbell   string   `json:"doorbell,omitempty"`
	NoResume   bool     `json:"no_resume,omitempty"`
	NoChain    bool     `json:"no_chain,omitempty"`
	// Env was given with --env; Inherited was taken from the user's environment.
	Env       Env     `json:"env,omitempty"`
	Inherited Env     `json:"inherited_env,omitempty"`
	Network   Network `json:"network,omitzero"`
	Tmux      Tmux    `json:"tmux"`
}

// Network overrides how connectivity is checked. Zero values mean the defaults.
type Network struct {
	URL           string `json:"url,omitempty"`
	CheckSeconds  int    `json:"check_seconds,omitempty"`
	OutageSeconds int    `json:"outage_seconds,omitempty"`
}

// Check is the time between probes.
func (n Network) Check() time.Duration { return secondsOr(n.CheckSeconds, 30) }

// Outage is how long a gap must last to break Remote Control. A negative setting means never.
func (n Network) Outage() time.Duration { return secondsOr(n.OutageSeconds, 600) }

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

// Pin names the conversation that an agent resumes.
type Pin struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	Why   string    `json:"why"`
	// Spoken is proof that the conversation had a message. From then on, a missing
	// transcript is a loss and not a reason to start afresh.
	Spoken bool `json:"spoken,omitempty"`
	// Transcript is the file that Claude Code last named for it.
	Transcript string `json:"transcript,omitempty"`
	// Chosen means that a person went back to it, past any continuation that it had then.
	Chosen bool `json:"chosen,omitempty"`
}

// PinNew is the reason on a pin that waterbear minted.
const PinNew = "new"

// Todo is work that was asked for and is not done yet.
type Todo struct {
	Restart  Restart  `json:"restart,omitzero"`
	Handover Handover `json:"handover,omitzero"`
	// Asked marks the next launch as a person's, so that it is exempt from the wake budget.
	Asked bool `json:"asked,omitempty"`
	// Mode replaces the permission mode last seen, at the next launch.
	Mode Mode `json:"mode,omitempty"`
	// Resume marks a conversation that install has just pinned. It is resumed even with NoResume,
	// and in no wider a mode than its own. Parting is that mode, as its last holder showed it.
	Resume  bool `json:"resume,omitempty"`
	Parting Mode `json:"parting_mode,omitempty"`
	// Branches is a file of diverged turns that the next body is pointed at.
	Branches string `json:"branches,omitempty"`
}

// Restart is a request to replace the running body.
type Restart struct {
	Why string `json:"why"`
	Now bool   `json:"now,omitempty"`
}

// Handover names the process that holds the conversation and has asked to be replaced.
type Handover struct {
	Caller Process `json:"caller"`
	// Tmux and Pane locate the caller's screen, when it has one that can be read.
	Tmux Tmux   `json:"tmux,omitzero"`
	Pane string `json:"pane,omitempty"`
	// Here puts the body in the caller's pane.
	Here   bool      `json:"here,omitempty"`
	Ending time.Time `json:"ending,omitzero"`
}

// Process identifies one process for good: pids are reused, but not with the same start.
type Process struct {
	PID   int    `json:"pid"`
	Start string `json:"start"`
	Boot  string `json:"boot"`
}

// Clone returns a copy that shares no memory that either side will change.
func (a Agent) Clone() Agent {
	a.Earlier = slices.Clone(a.Earlier)
	a.Run.Deaths = slices.Clone(a.Run.Deaths)
	a.Run.Wakes = slices.Clone(a.Run.Wakes)
	a.Run.Sync.Heard = slices.Clone(a.Run.Sync.Heard)
	return a
}

// Installed reports whether the agent owns its conversation.
func (a Agent) Installed() bool { return a.Want != WantUninstalled }

// MovePin points the agent at another conversation and keeps the old pin.
func (a *Agent) MovePin(id, why string, now time.Time) {
	if id == a.Pin.ID {
		return
	}
	next := Pin{ID: id, Since: now, Why: why}
	for _, p := range a.Earlier {
		if p.ID == id {
			next.Spoken = next.Spoken || p.Spoken
			next.Transcript = p.Transcript
			next.Chosen = true
		}
	}
	if a.Pin.ID != "" {
		a.Earlier = append(a.Earlier, a.Pin)
	}
	a.Pin = next
	a.Run.Turn.Unwritten = time.Time{}
	a.Run.Sync = Sync{Heard: a.Run.Sync.Heard}
	a.Run.Turn.Unseen = false
	a.Run.Turn.Cut = time.Time{}
}

// Ask records a person's wish that the agent run, and forgives its crashes.
func (a *Agent) Ask() {
	a.Want = WantRunning
	a.Run.Deaths = nil
	a.Run.Looping = false
	a.Todo.Asked = !a.Run.Body.Exists() || a.Todo.Restart.Why != ""
	if a.Todo.Asked {
		a.Run.Link.Ended = false
		a.Run.Link.Repairs = 0
	}
}
