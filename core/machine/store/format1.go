package store

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
)

// Format 1 kept reasons as English, and phases as flags and times. These types are its whole shape.

type record1 struct {
	ID      string    `json:"id"`
	Want    core.Want `json:"want"`
	Spec    core.Spec `json:"spec"`
	Pin     pin1      `json:"pin"`
	Earlier []pin1    `json:"earlier_pins"`
	Todo    todo1     `json:"todo"`
	Run     run1      `json:"observed"`
}

type pin1 struct {
	ID             string
	Since          time.Time
	Why            string
	Spoken, Chosen bool
}

type todo1 struct {
	Restart struct {
		Why string
		Now bool
	}
	Handover struct {
		Caller core.Process
		Tmux   core.Tmux
		Pane   string
		Here   bool
		Ending time.Time
	}
	Asked, Resume bool
	Mode          core.Mode
	CallerMode    core.Mode `json:"parting_mode"`
	Branches      string
}

type run1 struct {
	Body          body1
	Mode          core.Mode
	Launches      int
	Window        int64 `json:"context_window"`
	Deaths, Wakes []time.Time
	Looping       bool
	Last          ending1 `json:"last_ending"`
	Turn          turn1
	Sync          core.Sync
	Link          link1
	Alerted       string
}

type body1 struct {
	Token, Digest, Dir, Program, Pane string
	Started, Ready, Ending            time.Time
	Mode                              core.Mode
	Process                           core.Process
	Inner                             int `json:"inner_pid"`
	Holds, Reported, Left             string
	Fresh, Waking, Hooked             bool
	EndWhy                            string `json:"end_why"`
	Said                              core.State
}

type ending1 struct {
	At      time.Time
	Cause   string
	Crash   bool
	InPlace bool `json:"in_place"`
}

type turn1 struct {
	Open, Unseen, Continued bool
	Began, Cut              time.Time
	Prompts, Answers        int
	Asking                  string
	Trouble                 struct {
		State        core.State
		At, Reset    time.Time
		Over, Nudged bool
	}
}

type link1 struct {
	URL, Why string
	Up, Down time.Time
	Ended    bool
	Repairs  int
}

func decodeFormat1(data []byte) (core.Agent, error) {
	var r record1
	if err := codec.Unmarshal(data, &r, json.MatchCaseInsensitiveNames(true)); err != nil {
		return core.Agent{}, err
	}
	a := core.Agent{
		ID: r.ID, Want: r.Want, Spec: r.Spec, Pin: r.Pin.migrate(), Todo: r.Todo.migrate(), Run: r.Run.migrate(),
		Permission: core.Permission{Mode: cmp.Or(r.Run.Mode, r.Run.Body.Mode), Next: r.Todo.Mode},
	}
	for _, p := range r.Earlier {
		a.Earlier = append(a.Earlier, p.migrate())
	}
	// Format 1 kept these two until the body that was launched with them was ready.
	if b := r.Run.Body; b.Token != "" && b.Ready.IsZero() && b.Mode == r.Todo.Mode {
		a.Permission = core.Permission{Mode: b.Mode}
	}
	if b := r.Run.Body; r.Todo.Resume && b.Token != "" && b.Holds == r.Pin.ID {
		a.Todo.Takeover = core.TakeoverLaunched
	}
	return a, nil
}

var pinReasons1 = map[string]core.PinReason{
	"new":                                core.PinNew,
	"chosen with --session":              core.PinNamed,
	"it asked to be kept alive":          core.PinCaller,
	"taken over from the bash waterbear": core.PinBash,
	"it continues the conversation":      core.PinContinued,
	"/clear in the body":                 core.PinCleared,
	"/resume in the body":                core.PinResumed,
	"/branch in the body":                core.PinBranched,
	"the program reported it":            core.PinReported,
}

func (p pin1) migrate() core.Pin {
	if p == (pin1{}) {
		return core.Pin{}
	}
	return core.Pin{ID: p.ID, Since: p.Since, Why: cmp.Or(pinReasons1[p.Why], core.PinSwitched), Spoken: p.Spoken, Chosen: p.Chosen}
}

const paneClosed1 = "its tmux pane or server was closed"

var reasons1 = map[string]core.Reason{
	"its settings changed":                 core.ReasonSettings,
	"it held the wrong conversation":       core.ReasonWrongConversation,
	"it had diverged from another process": core.ReasonDiverged,
	"another process added turns":          core.ReasonBehind,
	"its transcript is being restored":     core.ReasonRestore,
	"stopped by request":                   core.ReasonStopped,
	paneClosed1:                            core.ReasonOrphaned,
}

func restart1(why string) core.Restart {
	why = strings.TrimPrefix(why, "restarted: ")
	if detail, ok := strings.CutPrefix(why, "Remote Control: "); ok {
		return core.Restart{Why: core.ReasonLink, Detail: detail}
	}
	if why == "" {
		return core.Restart{}
	}
	return core.Restart{Why: cmp.Or(reasons1[why], core.ReasonAsked)}
}

func (t todo1) migrate() core.Todo {
	h := t.Handover
	todo := core.Todo{
		Restart: restart1(t.Restart.Why), Asked: t.Asked, Branches: t.Branches,
		Handover: core.Handover{Caller: h.Caller, Tmux: h.Tmux, Pane: h.Pane, Here: h.Here, Signalled: h.Ending, Mode: t.CallerMode},
	}
	todo.Restart.Now = t.Restart.Now
	if t.Resume {
		todo.Takeover = core.TakeoverPinned
	}
	return todo
}

func (r run1) migrate() core.Run {
	run := core.Run{
		Body: r.Body.migrate(), Launches: r.Launches, Window: r.Window, Deaths: r.Deaths, Looping: r.Looping,
		Last: r.Last.migrate(), Wakes: r.Wakes, Turn: r.Turn.migrate(), Sync: r.Sync, Link: r.Link.migrate(),
	}
	if run.Body.Exists() {
		run.Body.Footer.CanBypass = r.Body.Mode == core.ModeBypass || r.Mode == core.ModeBypass
	}
	_, _ = fmt.Sscan(r.Alerted, &run.Alerted.State, &run.Alerted.Since) // only a question has the time
	return run
}

func (b body1) migrate() core.Body {
	body := core.Body{
		Token: b.Token, Started: b.Started, Ready: b.Ready, Signalled: b.Ending, End: restart1(b.EndWhy),
		Digest: b.Digest, Dir: b.Dir, Program: b.Program, Pane: b.Pane, Process: b.Process, Inner: b.Inner,
		Holds: b.Holds, Reported: b.Reported, Fresh: b.Fresh, Waking: b.Waking, Hooked: b.Hooked, Said: b.Said,
	}
	switch {
	case b.Token == "":
		return core.Body{}
	case !b.Ending.IsZero():
		body.Phase = core.PhaseEnding
	case !b.Ready.IsZero():
		body.Phase = core.PhaseRunning
	case b.Process.PID != 0:
		body.Phase = core.PhaseStarting
	default:
		body.Phase = core.PhaseLaunching
	}
	if slices.Contains([]string{"prompt_input_exit", "logout"}, b.Left) {
		body.Leaving = core.LeavingQuit
	} else if b.Left != "" {
		body.Leaving = core.LeavingOther
	}
	return body
}

var causes1 = map[string]core.Cause{
	"the machine restarted":      core.CauseReboot,
	"its launch was interrupted": core.CauseInterrupted,
	"it was quit":                core.CauseQuit,
	paneClosed1:                  core.CausePaneClosed,
}

func (e ending1) migrate() core.Death {
	d := core.Death{At: e.At, InPlace: e.InPlace, Cause: causes1[e.Cause]}
	head, detail, _ := strings.Cut(e.Cause, ": ")
	scans := func(format string) bool {
		_, err := fmt.Sscanf(head, format, &d.Code)
		return err == nil
	}
	switch {
	case d.Cause != "" || e.Cause == "":
	case !e.Crash:
		d.Cause = core.CauseEnded
		d.End = restart1(e.Cause)
	case scans("signal %d"):
		d.Cause = core.CauseSignal
	case scans("exit status %d"):
		d.Cause = core.CauseExit
		d.Detail = detail
	default:
		d.Cause = core.CauseNoLaunch
		d.Detail = detail
	}
	return d
}

func (t turn1) migrate() core.Turn {
	turn := core.Turn{
		Began: t.Began, Prompts: t.Prompts, Answers: t.Answers, Unseen: t.Unseen, Cut: t.Cut, Continued: t.Continued, Asking: t.Asking,
		Trouble: core.Trouble{State: t.Trouble.State, At: t.Trouble.At, Reset: t.Trouble.Reset},
	}
	if t.Open {
		turn.Phase = core.TurnPrompted
	}
	if t.Trouble.Over {
		turn.Trouble.Phase = core.TroubleOver
	} else if t.Trouble.Nudged {
		turn.Trouble.Phase = core.TroubleNudged
	}
	return turn
}

func (k link1) migrate() core.Link {
	link := core.Link{URL: k.URL, Up: k.Up, Repairs: k.Repairs, Drop: core.Drop{At: k.Down, Detail: k.Why}}
	if k.Ended {
		link.Drop.Cause = core.DropEnded
	} else if strings.Contains(k.Why, "/login") {
		link.Drop.Cause = core.DropLogin
	}
	return link
}
