package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/kind"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/proc"
)

// Observer watches one agent. It remembers how far it has read, and is not safe for concurrent use.
type Observer struct {
	*World
	// Polled is the body's screen as last polled, for kinds that need one.
	Polled core.Screen
	// Keys is what the guard has seen of typing into the body.
	Keys Typing
	Hooks
	// LoginWorked is called when a login that other agents may be waiting for proves to work.
	LoginWorked func()
	// Poke asks the guard for another look. Viewed means that a person's terminal shows the pane.
	Poke   func()
	Viewed bool
	// ClosedBy is the tmux server that was seen to close the body's pane, or 0.
	ClosedBy int
	// Began is when the guard took the agent on, until it has seen a body alive.
	Began time.Time

	follower   kind.Follower
	report     core.Report
	missing    core.Missing
	doubtSince time.Time
	// setup is that of the launch that setupFor names.
	setup    kind.Setup
	setupFor string
	// glanced and settled are the last keys after which the screen was read: at once, and a moment later.
	glanced, settled time.Time
	// vacated is the pane in which the last look found the body dead. The next follows at once.
	vacated string
	// greeted is the launch whose screen has been checked for a lost login.
	greeted string
	// restoreError is why the last restore failed, at restoreAt.
	restoreError error
	restoreAt    time.Time
	pulse        pulse
	// strandedAt is the socket and launch that were found apart, and shortcutsFor the folders last resolved.
	strandedAt, shortcutsFor string
	// screenAt is when the screen was last read, and undrafted when the composer was last known to be empty.
	screenAt, undrafted time.Time
}

// Observe looks at an agent.
func (ob *Observer) Observe(ctx context.Context, a core.Agent, also core.Also) core.Observation {
	k, kindErr := ob.Kinds.Find(a.Spec.Kind, ob.Config())
	o := core.Observation{Now: ob.Now(), Traits: k.Traits(), Also: also, Nudges: ob.Config().Nudge, NoRemote: "only Claude Code has Remote Control"}
	o.Limits = ob.Config().Limits()
	o.Branch = checkout.Find(a.Spec.Dir).Branch
	o.Boot = proc.Boot()
	if o.Traits.Resumes { // another program's logins are unknown, so all its agents may share one
		o.LoginName = a.Spec.Kind
	}
	if flags, ok := k.(core.FlagKind); ok {
		o.PermissionFlags = flags.PermissionFlags(a.Spec.Args)
	}
	o.Watched = ob.Viewed
	o.Typed = ob.Keys.Last
	o.Shortcuts = ob.shortcuts(a)
	ob.presence(ctx, a, k, &o)
	if o.Presence == core.Doubtful {
		o.DoubtSince = cmp.Or(ob.doubtSince, o.Now)
	}
	ob.doubtSince = o.DoubtSince

	deciding := a.NeedsBody() || also.Screen || a.Todo.Restart.Due() || a.Move.Phase == core.MoveLeaving || a.Todo.Handover.Caller.PID != 0
	if deciding {
		o.Missing = ob.lacks(a, k, kindErr, o.Now)
	}
	if o.Missing.Need == core.NeedProgram {
		o.Moved = moved(a, o.Missing, o.Now)
	}
	if a.Todo.Remains.Token != "" {
		o.Leftovers = ob.leftovers(a)
	}
	if a.NeedsBody() && a.Pin.ID != "" {
		o.Stored = k.Stored(a)
		o.Rival = ob.Rival(a)
	}
	if a.Run.Body.Exists() {
		ob.body(ctx, a, k, &o)
	}
	if transcripts, ok := k.(kind.Transcripts); ok {
		ob.transcript(a, transcripts, &o)
	}
	// Hooks are read after the transcript, so that no prompt is seen before its hook.
	ob.observeHooks(ob.Store, a, &o)
	if inbox, ok := k.(kind.Inbox); ok && o.Presence == core.Alive {
		ob.pulse.observe(ctx, a, inbox, ob.Poke, &o)
		ob.silence(ctx, a, &o)
	}
	setup := kind.Setup{Env: a.Spec.Environ()}
	if sessions, ok := k.(kind.Sessions); ok {
		setup = ob.setupOf(a, sessions, o.Missing)
		ob.holders(ctx, a, k, deciding, &o)
		ob.account(ctx, a, sessions, setup, &o)
	} else {
		o.Holders.Known = true // no other process is known by its conversation
	}
	ob.network(ctx, a, setup, &o)
	return o
}

// Rival is only for a kind that resumes: the ids that plain commands report need not be unique.
func (w *World) Rival(a core.Agent) core.Rival {
	if !w.Kind(a).Traits().Resumes {
		return core.Rival{}
	}
	return w.Store.Rival(a.Pin)
}

func (ob *Observer) body(ctx context.Context, a core.Agent, k kind.Kind, o *core.Observation) {
	b := a.Run.Body
	alive := o.Presence == core.Alive
	if alive {
		ob.reach(ctx, a, o)
	}
	if alive && !o.Stranded {
		ob.screen(ctx, a, o)
	}
	o.Keys = ob.keys(o.Screen.Read && alive, o.Now)
	// A registry file outlives its process, and a screen's state does not.
	if o.Presence != core.Dead || o.Traits.Hooks {
		o.Report = k.Report(ctx, a, o.Screen)
	}
	unregistered := alive && o.Screen.Read && !b.WasReady() && o.Report.Conversation == ""
	if sessions, ok := k.(kind.Sessions); ok && unregistered {
		o.Wrapped = sessions.Wrapped(b.Process.PID)
		if o.Screen.Dialog != "" {
			o.StartFacts = sessions.StartFacts(a)
		}
	}
	// A body whose registry file was deleted never writes another, but its inbox lives on.
	if o.Report.Conversation != "" {
		ob.report = o.Report
	} else if b.Reported != "" {
		o.Report.Inbox = ob.report.Inbox
		o.Report.Version = ob.report.Version
	}
}

// screen is read, for a kind with hooks, only when it tells what nothing else does.
func (ob *Observer) screen(ctx context.Context, a core.Agent, o *core.Observation) {
	b := a.Run.Body
	guarded := ob.Net != nil
	starting := !b.WasReady() && o.Now.Sub(b.Started) > 250*time.Millisecond
	greeting := guarded && b.WasReady() && ob.greeted != b.Token && o.Now.Sub(b.Ready) >= core.Greeting
	doubtful := core.FooterDue(b, o.Now) > 0 && ob.Keys.Last.Equal(ob.settled)
	// Where keys cannot be watched, only the screen shows Ctrl+Z, or an overlay that hides the footer.
	unheard := ob.Viewed && !ob.Keys.Watched && o.Now.Sub(ob.screenAt).Abs() >= core.Glance/2
	suspended := !b.Health.Suspended.IsZero()
	menuClosed := !b.Rewind.Menu.IsZero() && !ob.report.Menu
	due := menuClosed || starting || greeting || b.Dialog != "" || doubtful || unheard || suspended || o.Also.Pulse || ob.typedInto(o.Now)
	switch {
	case o.Also.Screen, o.Traits.Hooks && due, o.Traits.Polled && !guarded:
		o.Screen = ob.Screen(ctx, a)
		o.Screen.LoggedOut = o.Screen.LoggedOut && greeting
		o.Screen.LoggedIn = o.Screen.LoggedIn && greeting
		ob.screenAt = o.Now
		if greeting {
			ob.greeted = b.Token
		}
	case o.Traits.Polled:
		o.Screen = ob.Polled
	}
}

// silence reads the screen of a body that does not answer, and notes whether a draft could be in one that cannot be read.
func (ob *Observer) silence(ctx context.Context, a core.Agent, o *core.Observation) {
	if o.Silence > 0 && !o.Screen.Read && !o.Stranded {
		o.Screen = ob.Screen(ctx, a)
		o.Screen.LoggedOut = false
		o.Screen.LoggedIn = false
	}
	switch {
	case o.Screen.HoldsDraft():
		ob.undrafted = time.Time{}
	case o.Screen.Composer == core.EmptyComposer:
		ob.undrafted = o.Now
	}
	o.Drafting = !ob.Keys.Watched || ob.undrafted.IsZero() || ob.Keys.Last.After(ob.undrafted)
}

func (ob *Observer) transcript(a core.Agent, transcripts kind.Transcripts, o *core.Observation) {
	if ob.follower == nil {
		ob.follower = transcripts.Follow()
	}
	ob.follower.Observe(a, o)
	if a.Pin.ID == "" {
		return
	}
	if a.NeedsBody() {
		o.Copy = backup.Compare(ob.Transcript(), backup.CopyPath(ob.Store, a.ID, a.Pin.ID))
	}
	if o.Copy.Lacks {
		o.Stored = core.Incomplete
		o.Unread = core.Fact[[]core.Unread]{} // it is looked for again in the whole transcript
		if ob.restoreError != nil && o.Now.Sub(ob.restoreAt).Abs() < core.RestoreRetry {
			o.RestoreError = ob.restoreError.Error()
		}
		return
	}
	// Install has only just looked for continuations.
	justFollowed := a.Todo.Takeover == core.TakeoverPinned && o.Now.Sub(a.Pin.Since).Abs() < time.Second
	beforeLaunch := a.NeedsBody() && !justFollowed
	wanted := o.Also.Lineage || beforeLaunch
	if wanted && a.Spec.Chains() {
		o.Tip = transcripts.TipOf(a, a.Pin)
	}
}

// Transcript is the pinned conversation's file, if the kind has one.
func (ob *Observer) Transcript() string {
	if ob.follower == nil {
		return ""
	}
	return ob.follower.Path()
}

// Card describes the agent's twin.
func (ob *Observer) Card(a core.Agent, o core.Observation) core.TwinCard {
	if ob.follower == nil {
		return core.CardOf(a, o, core.TwinFacts{})
	}
	return ob.follower.Card(a, o)
}

// Branches writes out both sides of a divergence that has been observed.
func (ob *Observer) Branches(a core.Agent) (name, text string, err error) {
	return ob.follower.Branches(a)
}

// Restored notes the outcome of restoring the transcript.
func (ob *Observer) Restored(err error) {
	ob.restoreError = err
	ob.restoreAt = ob.Now()
}

// setupOf reads an agent's settings once for each body, and not from a folder that may hang.
func (ob *Observer) setupOf(a core.Agent, sessions kind.Sessions, missing core.Missing) kind.Setup {
	key := fmt.Sprint(a.Run.Body.Token, a.Run.Account, a.Run.Body.WasReady(), a.Run.Body.Hooked)
	if ob.setup.Env != nil && ob.setupFor == key && a.Run.Body.Exists() {
		return ob.setup
	}
	if missing.Need == core.NeedFolder {
		a.Spec.Dir = "/"
	}
	ob.setup = sessions.Setup(a)
	ob.setupFor = key
	return ob.setup
}

// holders finds the other processes on the conversation, and the one that is handing it over.
func (ob *Observer) holders(ctx context.Context, a core.Agent, k kind.Kind, deciding bool, o *core.Observation) {
	b := a.Run.Body
	sessions := ob.Kinds.Sessions()
	account := sessions.Account(a)
	all := ob.Sessions(account, deciding)
	o.Holders = all
	o.Holders.Value = nil
	for _, s := range all.Value {
		if s.Conversation == a.Pin.ID && s.Process.PID != b.PID() && s.Process != b.Process && proc.Alive(s.Process) {
			o.Holders.Value = append(o.Holders.Value, s)
		}
	}
	h := a.Todo.Handover
	if !proc.Alive(h.Caller) {
		return
	}
	caller, err := sessions.Session(account, h.Caller)
	o.CallerAlive = true
	o.CallerLeft = err == nil && caller.Conversation != a.Pin.ID && h.Signalled.IsZero()
	if h.Pane != "" && slices.ContainsFunc(o.Holders.Value, func(s core.Session) bool { return s.State == core.Idle }) {
		if screen, read := ob.capture(ctx, h.Tmux, h.Pane); read {
			o.CallerScreen = k.Screen(screen)
		}
	}
}
