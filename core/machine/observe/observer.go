package observe

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/netprobe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
)

// Observer watches one agent. It remembers how far it has read, and is not safe for concurrent use.
type Observer struct {
	*World
	// Polled is the body's screen as last polled, for kinds that need one.
	Polled core.Screen
	// Keys is what the guard has seen of typing into the body.
	Keys Typing
	// Handed are hooks that came over the socket, because they could not be stored.
	Handed []core.Hook

	follower follower
	// read lists the hook files in the last observation, and heard those that the record has absorbed.
	read, heard []string
	answer      core.Hook
	report      core.Report
	missing     core.Missing
	doubtSince  time.Time
	// env is the environment in force for the launch that envFor names.
	env    core.Env
	envFor string
	// glanced and settled are the last keys after which the screen was read: at once, and a moment later.
	glanced, settled time.Time
	// greeted is the launch whose screen has been checked for a lost login.
	greeted string
	// restoreError is why the last restore failed, at restoreAt.
	restoreError error
	restoreAt    time.Time
}

// Also asks for facts that are too costly to gather every time.
type Also struct{ Screen, Lineage bool }

// Kind returns the agent's kind. One that has left config.toml is observed as a plain command.
func (w *World) Kind(a core.Agent) (kind.Kind, error) { return kind.Find(a.Spec.Kind, w.Config()) }

// Observe looks at an agent.
func (ob *Observer) Observe(ctx context.Context, a core.Agent, also Also) core.Observation {
	k, kindErr := ob.Kind(a)
	o := core.Observation{Now: ob.Now(), Traits: k.Traits(), NoRemote: "only Claude Code has Remote Control"}
	ob.presence(ctx, a, k, &o)
	if o.Presence == core.Doubtful {
		o.DoubtSince = cmp.Or(ob.doubtSince, o.Now)
	}
	ob.doubtSince = o.DoubtSince

	body := a.Run.Body
	launching := !body.Exists() && a.Want == core.WantRunning
	deciding := launching || also.Screen || a.Todo.Restart.Why != "" || a.Todo.Handover.Caller.PID != 0
	if deciding {
		o.Missing = ob.lacks(a, kindErr, o.Now)
	}
	if launching && a.Pin.ID != "" {
		o.Stored = k.Stored(a)
		o.Rival = ob.rival(a, o.Traits)
	}
	if body.Exists() {
		ob.body(ctx, a, k, also, &o)
	}
	if o.Traits.Native {
		ob.native(ctx, a, deciding, &o)
		if launching && a.Pin.ID != "" {
			ob.checkCopy(a, &o)
		}
		followed := a.Todo.Resume && o.Now.Sub(a.Pin.Since).Abs() < time.Second // install has only just looked
		if (also.Lineage || launching && !followed) && !a.Spec.NoChain && !a.Spec.NoResume && o.Stored != core.Incomplete {
			o.Tip = ob.catalog(a).Tip(ob.follower.path, a.Pin, ob.Chats())
		}
	}
	// Hooks are read after the transcript, so that no prompt is seen before its hook.
	ob.hooks(a, &o)
	ob.network(ctx, a, launching, &o)
	return o
}

func (ob *Observer) catalog(a core.Agent) catalog.Catalog {
	return catalog.Catalog{Home: ob.Store.Home, Claude: claude.DirFor(a)}
}

func (ob *Observer) body(ctx context.Context, a core.Agent, k kind.Kind, also Also, o *core.Observation) {
	b := a.Run.Body
	if o.Presence == core.Alive {
		// These are the only times that a native body's screen tells what nothing else does.
		starting := b.Ready.IsZero() && o.Now.Sub(b.Started) > 250*time.Millisecond
		greeting := ob.Net != nil && !b.Ready.IsZero() && ob.greeted != b.Token && o.Now.Sub(b.Ready) >= core.Greeting
		typedInto := ob.typedInto(o.Now)
		doubtful := core.FooterDue(b, o.Now) > 0 && ob.Keys.Last.Equal(ob.settled)
		switch {
		case also.Screen || o.Traits.Native && (starting || greeting || typedInto || doubtful) || o.Traits.Polled && ob.Net == nil:
			o.Screen = ob.Capture(ctx, a, k)
			if !greeting {
				o.Screen.LoggedOut = false
			} else {
				ob.greeted = b.Token
			}
		case o.Traits.Polled:
			o.Screen = ob.Polled
		}
	}
	o.Keys = ob.keys(o.Screen.Read && o.Presence == core.Alive, o.Now)
	if o.Presence != core.Dead || o.Traits.Native {
		o.Report = k.Report(ctx, a, o.Screen)
	}
	if o.Traits.Native && o.Screen.Read && o.Presence == core.Alive && b.Ready.IsZero() && o.Report.Conversation == "" {
		o.Wrapped = claude.FindWrapped(b.Process.PID)
	}
	// A body whose registry file was deleted never writes another, but its inbox lives on.
	if o.Report.Conversation != "" {
		ob.report = o.Report
	} else if b.Reported != "" {
		o.Report.Inbox = ob.report.Inbox
		o.Report.Version = ob.report.Version
	}
}

// Capture reads the body's screen. The result is not Read if that fails or the pane is not ours.
func (w *World) Capture(ctx context.Context, a core.Agent, k kind.Kind) core.Screen {
	screens, _ := w.Tmux(a.Spec.Tmux).Capture(ctx, false, a.Run.Body.Pane)
	if len(screens) != 1 || screens[0].Mark != Mark(a) {
		return core.Screen{}
	}
	return k.Screen(screens[0])
}

// native adds what only Claude Code offers.
func (ob *Observer) native(ctx context.Context, a core.Agent, deciding bool, o *core.Observation) {
	b := a.Run.Body
	dir := claude.DirFor(a)
	ob.follower.update(a, o)
	o.BypassAllowed = claude.AllowsBypass(a.Spec.Args)
	if exited := o.Presence == core.Dead && o.Exit.Signal == 0; exited || !b.Exists() && a.Todo.Resume {
		o.Recorded = ob.follower.recordedMode()
	}
	for _, s := range ob.Sessions(dir, deciding) {
		if s.Conversation == a.Pin.ID && s.Process.PID != b.PID() && s.Process != b.Process && proc.Alive(s.Process) {
			o.Holders = append(o.Holders, s)
		}
	}
	if h := a.Todo.Handover; proc.Alive(h.Caller) {
		caller, err := dir.Session(h.Caller)
		o.CallerAlive = true
		o.CallerLeft = err == nil && caller.Conversation != a.Pin.ID && h.Ending.IsZero()
		if h.Pane != "" && slices.ContainsFunc(o.Holders, func(s core.Session) bool { return s.State == core.Idle }) {
			if screens, _ := ob.Tmux(h.Tmux).Capture(ctx, false, h.Pane); len(screens) == 1 {
				o.CallerScreen = claude.ReadScreen(screens[0].Text)
			}
		}
	}
	if ob.env == nil || ob.envFor != b.Token || !b.Exists() {
		ob.env = a.Spec.Environ()
		ob.envFor = b.Token
		if o.Missing.Why == "" {
			ob.env = claude.Environ(a)
		}
	}
	o.NoRemote = claude.NoRemote(ob.env)
	ob.mu.Lock()
	o.Login = ob.logins[claude.Account(claude.EnvOf(a))]
	ob.mu.Unlock()
	if o.Tail.LoginAt.After(o.Login) { // the only sign where the login is in a keychain
		o.Login = o.Tail.LoginAt
	}
	if a.Run.Turn.Trouble.State == core.NeedsLogin || a.Run.Link.Down.After(a.Run.Link.Up) {
		if info, err := os.Stat(dir.Path(".credentials.json")); err == nil && info.ModTime().After(o.Login) {
			o.Login = info.ModTime()
		}
	}
	if stamp := home.Stamp(a.Spec.Program); o.Report.Version != "" && stamp != "" && stamp != b.Program {
		o.Installed = ob.Version(ctx, a.Spec.Program, a.Spec.Environ())
	}
}

func (ob *Observer) hooks(a core.Agent, o *core.Observation) {
	ob.read = nil
	if !a.Run.Body.Exists() {
		return
	}
	for _, path := range ob.Store.Hooks(a.Run.Body.Token) {
		if slices.Contains(ob.heard, path) {
			continue
		}
		ob.read = append(ob.read, path)
		if h, err := store.ReadHook(path); err == nil {
			o.Hooks = append(o.Hooks, h)
		}
	}
	o.Hooks = append(o.Hooks, ob.Handed...)
	slices.SortStableFunc(o.Hooks, func(a, b core.Hook) int { return a.At.Compare(b.At) })
	for _, h := range o.Hooks {
		if h.Event == core.HookStop || h.Event == core.HookFailure {
			ob.answer = h
		}
	}
	// The transcript can lag behind the hook that ends a turn.
	if h := ob.answer; h.Text != "" && h.Conversation == a.Pin.ID && !h.At.Before(a.Run.Turn.Began) {
		o.Tail.Answer = h.Text
	}
}

// Learned notes that the record has absorbed the last observation.
func (ob *Observer) Learned() {
	ob.heard = append(ob.heard, ob.read...)
	ob.Handed = nil
	ob.read = nil
}

// Stored removes the hooks that have been learned, once the record that absorbed them is safe.
func (ob *Observer) Stored() {
	for _, path := range ob.heard {
		_ = os.Remove(path)
	}
	ob.heard = nil
}

// Answer is the hook that ended the last turn, if this observer saw it.
func (ob *Observer) Answer() core.Hook { return ob.answer }

func (ob *Observer) network(ctx context.Context, a core.Agent, launching bool, o *core.Observation) {
	address := a.Spec.Network.URL
	env := a.Spec.Environ()
	if o.Traits.Native {
		env = ob.env
		if address == "" {
			address = claude.APIAddress(env)
		}
	}
	if ob.Net == nil || address == "" || a.Want != core.WantRunning {
		return
	}
	ask := ob.Net.Status
	if launching {
		ask = ob.Net.Check
	}
	status := ask(ctx, netprobe.TargetOf(address, env, a.Spec.Network.Check()))
	o.Offline = !status.Down.IsZero()
	ob.mu.Lock()
	defer ob.mu.Unlock()
	for _, gap := range []netprobe.Status{status, ob.woke} {
		if long := a.Spec.Network.Outage(); long > 0 && gap.Outage >= long && gap.Back.After(o.Gap) {
			o.Gap = gap.Back
		}
	}
}

func (ob *Observer) checkCopy(a core.Agent, o *core.Observation) {
	if !backup.Lacks(ob.follower.path, backup.CopyPath(ob.Store, a.ID, a.Pin.ID)) {
		return
	}
	o.Stored = core.Incomplete
	if ob.restoreError != nil && o.Now.Sub(ob.restoreAt).Abs() < core.RestoreRetry {
		o.RestoreError = ob.restoreError.Error()
	}
}

// Restored notes the outcome of restoring the transcript.
func (ob *Observer) Restored(err error) {
	ob.restoreError = err
	ob.restoreAt = ob.Now()
}

// rival is only for a kind that resumes: the ids that plain commands report need not be unique.
func (w *World) rival(a core.Agent, traits core.Traits) core.Rival {
	if !traits.Resumes {
		return core.Rival{}
	}
	return w.Store.Rival(a.Pin)
}
