package core

import (
	"testing"
	"time"
)

var (
	epoch  = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	native = Traits{Resumes: true, Mints: true, Wakes: true, Hooks: true, Transcripts: true, Modes: true, Inbox: true, Remote: true, Drafts: true}
)

func nobody(string) string { return "" }

func ago(d time.Duration) time.Time { return epoch.Add(-d) }

// down is an agent with a conversation and no body.
func down() (Agent, Observation) {
	a := Agent{ID: "id", Name: "max", Want: WantRunning, Pin: Pin{ID: "pin", Spoken: true}, Spec: Spec{Dir: "/proj", Wake: "wake", ResumeWake: "resume"}}
	a.Permission.Mode = ModeManual
	return a, Observation{Now: epoch, Traits: native, Stored: Resumable, Holders: Fact[[]Session]{Known: true}}
}

func holder(entrypoint string, state State) []Session {
	return []Session{{Process: Process{PID: 9}, Entrypoint: entrypoint, State: state, Since: ago(time.Minute)}}
}

func TestPlan(t *testing.T) {
	restart := func(a *Agent) { a.Todo.Restart.Why = ReasonAsked }
	handover := func(a *Agent, o *Observation, state State) {
		a.Todo.Handover.Caller = Process{PID: 9}
		o.CallerAlive = true
		o.Holders.Value = holder("cli", state)
	}
	dropped := func(a *Agent, cause DropCause) {
		a.Run.Link = Link{Up: ago(30 * time.Minute), Drop: Drop{At: ago(time.Minute), Cause: cause}}
	}
	loggedOut := func(a *Agent) {
		dropped(a, DropLogin)
		a.Run.Turn.Trouble = Trouble{State: NeedsLogin, At: ago(time.Minute)}
	}
	for _, c := range []struct {
		name   string
		from   func() (Agent, Observation)
		change func(*Agent, *Observation)
		do     Action
		state  State
	}{
		{"a dead agent is launched", down, func(*Agent, *Observation) {}, StartBody, Starting},
		{"a stop lasts", down, func(a *Agent, _ *Observation) { a.Want = WantStopped }, Hold, Stopped},
		{"an error from tmux proves nothing", down, func(_ *Agent, o *Observation) { o.Presence = Doubtful }, Hold, Unknown},
		{"a lost transcript is never replaced", down, func(_ *Agent, o *Observation) { o.Stored = NotStored }, Hold, Broken},
		{"nor is an emptied one", down, func(_ *Agent, o *Observation) { o.Stored = Blank }, Hold, Broken},
		{"offline", down, func(_ *Agent, o *Observation) { o.Offline = true }, Hold, Waiting},
		{"a program that has just gone", down, func(_ *Agent, o *Observation) { o.Missing = Missing{NeedProgram, "gone", ago(time.Second)} }, Hold, Waiting},
		{"a program that stays gone", down, func(_ *Agent, o *Observation) { o.Missing = Missing{NeedProgram, "gone", ago(time.Minute)} }, Hold, Broken},
		{"an idle terminal holds it", down, func(_ *Agent, o *Observation) { o.Holders.Value = holder("cli", Idle) }, Hold, Waiting},
		{"a session that cannot be read may hold it", down, func(_ *Agent, o *Observation) { o.Holders = Fact[[]Session]{At: epoch} }, Hold, Waiting},
		{"and still does after a minute", down, func(_ *Agent, o *Observation) { o.Holders = Fact[[]Session]{At: ago(time.Minute)} }, Hold, Broken},
		{"nor is a body restarted meanwhile", up, func(a *Agent, o *Observation) { restart(a); o.Holders.Known = false }, Hold, Idle},
		{"a branch has its remote session", down, func(a *Agent, o *Observation) { a.Pin.Since = epoch; o.LinkLent = true }, Hold, Starting},
		{"and keeps it for long", down, func(a *Agent, o *Observation) { a.Pin.Since = ago(time.Minute); o.LinkLent = true }, StartBody, Starting},
		{"the branch gives it up", up, func(_ *Agent, o *Observation) { o.LinkWanted = true }, EndBody, Idle},
		{"a transcript that a person cut short", down, func(_ *Agent, o *Observation) {
			o.Stored = Incomplete
			o.Copy = Comparison{Lacks: true, Shortened: true, Written: epoch, Copied: ago(time.Hour)}
		}, SetCopyAside, Starting},
		{"Desktop is in a turn", down, func(_ *Agent, o *Observation) { o.Holders.Value = holder("claude-desktop", Working) }, Hold, Waiting},
		{"Desktop is idle", down, func(_ *Agent, o *Observation) { o.Holders.Value = holder("claude-desktop", Idle) }, StartBody, Starting},
		{"the caller is in its turn", down, func(a *Agent, o *Observation) { handover(a, o, Working) }, Hold, Waiting},
		{"the caller is asking", down, func(a *Agent, o *Observation) { handover(a, o, Blocked) }, Hold, Waiting},
		{"the caller is done", down, func(a *Agent, o *Observation) { handover(a, o, Idle) }, EndCaller, Waiting},
		{"the caller has a draft", down, func(a *Agent, o *Observation) { handover(a, o, Idle); o.CallerScreen.Composer = Draft }, Hold, Waiting},
		{"all is right", up, func(*Agent, *Observation) {}, Hold, Idle},
		{"no source is not idle", up, func(a *Agent, o *Observation) {
			o.Report = Report{}
			a.Run.Body.Said = ""
		}, Hold, Unknown},
		{"hooks stand in for a lost registry", up, func(a *Agent, o *Observation) {
			o.Report = Report{}
			a.Run.Body.Said = Working
		}, Hold, Working},
		{"a restart when idle", up, func(a *Agent, _ *Observation) { restart(a) }, EndBody, Idle},
		{"not over a draft", up, func(a *Agent, o *Observation) { restart(a); o.Screen.Composer = Draft }, Hold, Idle},
		{"not over a background shell", up, func(a *Agent, o *Observation) { restart(a); o.Report.Shell = true }, Hold, Idle},
		{"not in a dialog", up, func(a *Agent, o *Observation) { restart(a); o.Report.State = Blocked }, Hold, Blocked},
		{"not with another holder", up, func(a *Agent, o *Observation) {
			a.Todo.Restart = Restart{Why: ReasonAsked, Now: true}
			o.Holders.Value = holder("cli", Idle)
		}, Hold, Idle},
		{"behind is mended", up, func(_ *Agent, o *Observation) { o.Split = Behind }, EndBody, Idle},
		{"diverged is left to a person", up, func(_ *Agent, o *Observation) { o.Split = Diverged }, SaveBranches, Idle},
		{"a dropped link", up, func(a *Agent, _ *Observation) { dropped(a, DropFailed) }, EndBody, Idle},
		{"a link that needs a login", up, func(a *Agent, _ *Observation) { loggedOut(a) }, Hold, NeedsLogin},
		{"credentials that failing rewrote", up, func(a *Agent, o *Observation) {
			loggedOut(a)
			o.LoginWritten = a.Run.Turn.Trouble.At
		}, Hold, NeedsLogin},
		{"credentials that may be new", up, func(a *Agent, o *Observation) {
			loggedOut(a)
			o.LoginWritten = epoch
		}, EndBody, NeedsLogin},
		{"a link that never came up", up, func(a *Agent, _ *Observation) { a.Run.Link = Link{} }, EndBody, Idle},
		{"and never will", up, func(a *Agent, _ *Observation) { a.Run.Link = Link{Repairs: 4} }, Hold, Idle},
		{"a dark wake", up, func(a *Agent, o *Observation) {
			dropped(a, DropFailed)
			o.Woke = ago(30 * time.Second)
		}, Hold, Idle},
		{"a long outage", up, func(_ *Agent, o *Observation) { o.Back = ago(time.Minute) }, Hold, Idle},
		{"one that the user wants a restart for", up, func(_ *Agent, o *Observation) { o.Gap = ago(time.Minute) }, EndBody, Idle},
		{"a dialog that the registry does not tell of", up, func(a *Agent, _ *Observation) { a.Run.Body.Dialog = "Resume?" }, Hold, Blocked},
		{"a link that a person ended", up, func(a *Agent, _ *Observation) { dropped(a, DropEnded) }, Hold, Idle},
		{"a link that keeps dropping", up, func(a *Agent, _ *Observation) {
			dropped(a, DropFailed)
			a.Run.Link.Repairs = 7
			a.Run.Body.Started = ago(40 * time.Minute)
		}, Hold, Idle},
		{"a link that cannot work", up, func(a *Agent, o *Observation) {
			a.Run.Link = Link{}
			o.NoRemote = "key"
			o.Gap = epoch
		}, Hold, Idle},
		{"a transcript that our copy can mend", down, func(_ *Agent, o *Observation) { o.Stored = Incomplete }, Restore, Starting},
		{"a restore that fails", down, func(_ *Agent, o *Observation) {
			o.Stored = Incomplete
			o.RestoreError = "no space"
		}, Hold, Broken},
		{"a draft is saved before a stop", up, func(a *Agent, o *Observation) {
			a.Stop()
			o.Screen.Composer = Draft
		}, SaveDrafts, Starting},
		{"a body that will not leave", up, func(a *Agent, _ *Observation) { a.SignalledBody(Restart{Why: ReasonAsked}, ago(time.Minute)) }, KillBody, Starting},
	} {
		a, o := c.from()
		c.change(&a, &o)
		step := Plan(a, o)
		if state, _ := StateOf(a, o, step); step.Do != c.do || state != c.state {
			t.Errorf("%s: got action %d and %s, want %d and %s", c.name, step.Do, state, c.do, c.state)
		}
	}
}

func TestBackoffDoublesUpToFiveMinutes(t *testing.T) {
	var deaths []time.Time
	for _, want := range []time.Duration{0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300} {
		deaths = append(deaths, epoch)
		if got := Backoff(deaths, epoch); got != want*time.Second {
			t.Errorf("after %d deaths: got %v, want %v", len(deaths), got, want*time.Second)
		}
	}
	if got := Backoff(deaths, ago(time.Hour)); got != 0 {
		t.Errorf("a clock that was set back left a wait of %v", got)
	}
}

func TestFourDeathsInTwoMinutesIsACrashLoop(t *testing.T) {
	for _, c := range []struct {
		deaths []time.Time
		want   bool
	}{
		{[]time.Time{epoch, epoch, epoch}, false},
		{[]time.Time{ago(2 * time.Minute), epoch, epoch, epoch}, true},
		{[]time.Time{ago(121 * time.Second), epoch, epoch, epoch}, false},
	} {
		if got := IsCrashLoop(c.deaths); got != c.want {
			t.Errorf("%v: got %t", c.deaths, got)
		}
	}
}

func TestWhatALaunchSays(t *testing.T) {
	for _, c := range []struct {
		name, want string
		change     func(*Agent, *Observation)
	}{
		{"a resume", "resume", func(*Agent, *Observation) {}},
		{"a new agent", "wake", func(a *Agent, o *Observation) {
			a.Pin = Pin{}
			o.Stored = Unchecked
		}},
		{"a cleared conversation", "resume", func(a *Agent, o *Observation) {
			a.Pin = Pin{ID: "x", Why: PinCleared}
			o.Stored = Blank
		}},
		{"a cut turn", goOn + "\n\nresume", func(a *Agent, _ *Observation) { a.Run.Turn.Cut = ago(time.Minute) }},
		{"a turn cut long ago", cutLongAgo + "\n\nresume", func(a *Agent, _ *Observation) { a.Run.Turn.Cut = ago(61 * time.Minute) }},
		{"a crash loop", "", func(a *Agent, _ *Observation) { a.Run.Looping = true }},
		{"a seventh wake in an hour", "", func(a *Agent, _ *Observation) { a.Run.Wakes = []time.Time{epoch, epoch, epoch, epoch, epoch, epoch} }},
		{"a seventh that a person asked for", "resume", func(a *Agent, _ *Observation) {
			a.Run.Wakes = []time.Time{epoch, epoch, epoch, epoch, epoch, epoch}
			a.Ask()
		}},
	} {
		a, o := down()
		c.change(&a, &o)
		if Plan(a, o).Start.Prompt != c.want {
			t.Errorf("%s: got %q, want %q", c.name, Plan(a, o).Start.Prompt, c.want)
		}
	}
}

func TestOnlyCrashesCount(t *testing.T) {
	for _, c := range []struct {
		cause  Cause
		crash  bool
		change func(*Agent, *Observation)
	}{
		{CauseQuit, false, func(a *Agent, _ *Observation) { a.Run.Body.Leaving = LeavingQuit }},
		{CauseEnded, false, func(a *Agent, _ *Observation) { a.SignalledBody(Restart{Why: ReasonAsked}, epoch) }},
		{CauseReboot, false, func(_ *Agent, o *Observation) { o.Exit.Rebooted = true }},
		{CauseSignal, true, func(_ *Agent, o *Observation) { o.Exit = Exit{Pane: true, Signal: 9} }},
		{CausePaneClosed, true, func(a *Agent, _ *Observation) { a.SignalledBody(Restart{Why: ReasonOrphaned}, epoch) }},
		{CauseExit, true, func(a *Agent, o *Observation) {
			o.Exit.Pane = true
			a.Run.Body.Started = epoch
		}},
	} {
		a, o := up()
		o.Presence = Dead
		c.change(&a, &o)
		a.Learn(o, nobody)
		if a.Run.Last.Cause != c.cause || c.crash != (len(a.Run.Deaths) == 1) {
			t.Errorf("%s: got %+v", c.cause, a.Run)
		}
	}
}

func TestThePinMovesOnlyOnProof(t *testing.T) {
	start := func(reason string, pid int) []Hook {
		return []Hook{{Event: HookStart, Reason: reason, PID: pid, Conversation: "other"}}
	}
	for _, c := range []struct {
		name, want string
		change     func(*Agent, *Observation)
	}{
		{"/clear, while the registry lags", "other", func(_ *Agent, o *Observation) { o.Hooks = start("clear", 7) }},
		{"the registry alone", "other", func(_ *Agent, o *Observation) { o.Report.Conversation = "other" }},
		{"another process's hook", "pin", func(_ *Agent, o *Observation) { o.Hooks = start("startup", 8) }},
		{"a tool's report", "pin", func(_ *Agent, o *Observation) { o.Hooks = []Hook{{Event: HookReport, Conversation: "other"}} }},
		{"a resume that came up blank", "pin", func(a *Agent, o *Observation) {
			a.Run.Body.Hooked = false
			a.Run.Body.Reported = ""
			o.Report.Conversation = "other"
			o.Hooks = start("startup", 7)
		}},
	} {
		a, o := up()
		c.change(&a, &o)
		a.Learn(o, nobody)
		o.Hooks = nil
		a.Learn(o, nobody)
		forgotten := c.want != "pin" && a.Earlier[0].ID != "pin"
		if a.Pin.ID != c.want || forgotten {
			t.Errorf("%s: pinned %s after %v", c.name, a.Pin.ID, a.Earlier)
		}
	}
}

func TestADeclinedDialogIsNotRememberedOnceTheRegistryIsLost(t *testing.T) {
	for _, registrySawIt := range []bool{true, false} {
		a, o := up()
		a.Run.Body.Said = Blocked
		a.Run.Turn = Turn{Phase: TurnPrompted, Began: ago(2 * time.Hour)}
		if registrySawIt {
			a.Learn(o, nobody)
		}
		o.Report = Report{}
		o.Tail = Tail{Interrupted: !registrySawIt, Updated: ago(time.Hour)}
		a.Learn(o, nobody)
		if state, _ := StateOf(a, o, Plan(a, o)); state != Idle {
			t.Errorf("the registry saw it: %t; got %s", registrySawIt, state)
		}
	}
}

func TestCleanLeavesNothingThatDrivesATerminal(t *testing.T) {
	if got := Clean("a\x1b]0;title\x07b\x1b[2Jc\u009b\r\x00\u202e日本\xff\n"); got != "abc日本\uFFFD\n" {
		t.Errorf("got %q", got)
	}
}

// up is an agent whose body has been idle for an hour.
func up() (Agent, Observation) {
	a, o := down()
	a.Run.Body = Body{
		Phase: PhaseRunning, Token: "token", Started: ago(time.Hour), Ready: ago(time.Hour), Digest: a.Spec.Digest(), Dir: "/proj",
		Process: Process{PID: 7}, Holds: "pin", Reported: "pin", Hooked: true, Said: Idle,
	}
	o.Presence = Alive
	o.Report = Report{State: Idle, Since: ago(time.Hour), Conversation: "pin", Dir: "/proj"}
	o.Screen = Screen{Read: true, Composer: EmptyComposer}
	a.Run.Link = Link{URL: "https://claude.ai/code/session_1", Up: a.Run.Body.Started.Add(time.Second)}
	return a, o
}

func TestAHookReadTwiceSaysNothingOfTheNewPin(t *testing.T) {
	a, o := up()
	o.Hooks = []Hook{{Event: HookStop, PID: 7, Conversation: "pin"}, {Event: HookStart, Reason: "clear", PID: 7, Conversation: "other"}}
	a.Learn(o, nobody)
	a.Learn(o, nobody)
	if a.Pin.ID != "other" || a.Pin.Spoken {
		t.Errorf("the pin is %+v", a.Pin)
	}
}
