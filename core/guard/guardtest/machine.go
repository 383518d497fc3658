package guardtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/mail"
)

var (
	traits  = core.Traits{Resumes: true, Mints: true, Wakes: true, Hooks: true, Transcripts: true, Modes: true, Inbox: true, Drafts: true}
	errTmux = errors.New("tmux does not answer")
)

// machine implements guard.Machine for one agent and one run of the guard.
type machine struct {
	w  *World
	p  *process
	id string
	// seen and learned are how far into a body's hooks the last look got, and the record has.
	seen, learned place
	answer        core.Hook
	// watched is the body whose keys this guard has watched.
	watched *Body
}

type place struct {
	body  *Body
	hooks int
}

func (m *machine) Observe(_ context.Context, a core.Agent, also core.Also) core.Observation {
	m.misbehave(a)
	w := m.w
	w.mu.Lock()
	defer w.mu.Unlock()
	o := core.Observation{Now: time.Now(), Traits: traits, Also: also, Offline: w.Offline, NoRemote: "it has an API key", LoginName: "shared"}
	o.Limits = core.Limits{Memory: 4 << 30, Quiet: 45 * time.Minute}
	o.Leftovers = w.leftovers(a)
	o.Holders = core.Fact[[]core.Session]{Known: !w.NoRegistry, At: o.Now}
	o.BypassAllowed = w.BypassAllowed
	m.transcript(a, &o)
	m.presence(a, &o)
	return o
}

func (m *machine) misbehave(a core.Agent) {
	var faults Faults
	m.w.Do(func() {
		faults = m.w.Faults
		if m.w.Panic == a.Name {
			m.w.Panic = ""
		}
	})
	if faults.Hang == a.Name {
		<-faults.Stuck
	}
	if faults.Panic == a.Name {
		panic("a fault in the guard")
	}
}

func (m *machine) transcript(a core.Agent, o *core.Observation) {
	c := m.w.Conversation(a.Pin.ID)
	if since := a.Todo.UnreadSince; !since.IsZero() && !a.Run.Body.Exists() && !c.Lost {
		o.Unread = core.KnownAt(slices.DeleteFunc(slices.Clone(c.unread), func(m core.Unread) bool { return m.At.Before(since) }), o.Now)
	}
	switch {
	case a.Pin.ID == "":
	case len(c.Prompts) == 0:
		o.Stored = core.NotStored
	case c.Lost && !a.Run.Body.Exists():
		o.Stored = core.Incomplete
	default:
		o.Stored = core.Resumable
		o.Tail = c.tail
		o.Size = int64(len(c.Prompts))
		o.Read = o.Size
		o.Prompts = slices.Clone(c.Prompts[min(a.Run.Sync.Read, o.Size):])
	}
}

func (m *machine) presence(a core.Agent, o *core.Observation) {
	w := m.w
	b := w.bodyOf(a)
	onRecord := b != nil && b.alive && a.Run.Body.Process.PID != 0
	if live := w.live(a.ID); live != nil && !onRecord {
		b = live
		o.Found = core.Body{Token: b.token, Process: b.process}
	}
	switch {
	case w.TmuxDown && !onRecord:
		*o = core.Observation{Now: o.Now, Traits: traits, Presence: core.Doubtful, Doubt: errTmux.Error()}
		return
	case b == nil && a.Run.Body.Exists():
		o.Presence = core.Dead
		return
	case b == nil:
		return
	case b.alive:
		o.Presence = core.Alive
		o.Report = b.report()
		b.pulse(o)
		m.watched = b
	default:
		o.Presence = core.Dead
		o.Exit = b.exit
		o.Exit.Pane = b.pane
		o.Exit.Rebooted = b.boot != w.boot
	}
	if m.watched == b {
		o.Keys = core.KeysQuiet
	}
	if o.Also.Screen || !b.alive || b.Frozen || b.Suspended || !a.Run.Body.Health.Suspended.IsZero() {
		o.Screen = b.screen()
	}
	o.Hooks = m.newHooks(b)
	o.Answer = m.answer
}

func (m *machine) newHooks(b *Body) []core.Hook {
	hooks := b.spool
	if m.learned.body == b && !m.p.dead() {
		hooks = hooks[m.learned.hooks-b.dropped:]
	}
	m.seen = place{b, b.dropped + len(b.spool)}
	for _, h := range hooks {
		if h.EndsTurn() {
			m.answer = h
		}
	}
	return slices.Clone(hooks)
}

func (m *machine) Learned() { m.learned = m.seen }

func (m *machine) Stored() {
	b := m.learned.body
	_ = m.w.effect(m.p, func() error {
		if b != nil {
			b.spool = b.spool[m.learned.hooks-b.dropped:]
			b.dropped = m.learned.hooks
		}
		return nil
	})
}

func (m *machine) Reset() { m.seen = m.learned }

func (m *machine) Hand(token string, h core.Hook) {
	m.w.Do(func() { m.w.last(func(b *Body) bool { return b.token == token }).hook(h) })
}

func (m *machine) Prepare(_ context.Context, _ core.Agent, s core.Start, o core.Observation) (l core.Launch, exec core.Exec, err error) {
	m.w.Do(func() {
		if s.Conversation == "" {
			s.Conversation = m.w.newID()
		}
		l = core.Launch{Start: s, Token: m.w.newID(), Size: o.Size}
	})
	how := "--session-id"
	if s.Resume {
		how = "--resume"
	}
	return l, core.Exec{Argv: []string{how, s.Conversation, string(s.Mode), s.Prompt}}, nil
}

func (m *machine) Spawn(_ context.Context, a core.Agent) (core.Process, error) {
	w := m.w
	b := &Body{w: w, agent: a.ID, token: a.Run.Body.Token, alive: true, pane: true}
	err := w.effect(m.p, func() error {
		if w.TmuxDown {
			return errTmux
		}
		if w.live(a.ID) != nil {
			w.broken("an agent got a second body")
		}
		b.process = core.Process{PID: 100 + len(w.bodies)}
		b.boot = w.boot
		w.bodies = append(w.bodies, b)
		w.soon(b, 20*time.Millisecond, func() { go w.launcher(b) })
		return nil
	})
	return b.process, err
}

// launcher claims the body's command over the socket, as the real one does.
func (w *World) launcher(b *Body) {
	exec, err := api.Claim.Call(w.t.Context(), w, api.Name{Name: b.token})
	w.Do(func() {
		switch argv := exec.Argv; {
		case !b.alive:
		case err != nil:
			b.die(core.Exit{Pane: true, Status: 1})
		default:
			b.load(core.Start{Resume: argv[0] == "--resume", Conversation: argv[1], Mode: core.Mode(argv[2]), Prompt: argv[3]})
		}
	})
}

// onBody has an effect on an agent's body, if that is still alive.
func (m *machine) onBody(a core.Agent, do func(*Body) error) error {
	return m.w.effect(m.p, func() error {
		b := m.w.bodyOf(a)
		if b == nil || !b.alive {
			return errors.New("the body has gone")
		}
		return do(b)
	})
}

func (m *machine) EndBody(a core.Agent) {
	_ = m.onBody(a, func(b *Body) error {
		m.checkEnd(a, b)
		if !b.Deaf && !b.Frozen {
			m.w.soon(b, time.Second, func() {
				b.hook(core.Hook{Event: core.HookEnd, Reason: "other"})
				b.die(core.Exit{Pane: true, Status: 143})
			})
		}
		return nil
	})
}

func (m *machine) checkEnd(a core.Agent, b *Body) {
	end := a.Run.Body.End
	atOnce := end.Now || end.Why == core.ReasonStopped
	busy := b.State == core.Working || b.State == core.Blocked || b.Draft != "" || len(b.work) > 0
	saved := strings.Contains(strings.Join(m.w.disk.drafts, ""), strings.TrimSpace(b.Draft))
	switch {
	case busy && !atOnce:
		m.w.broken("a body was restarted in a turn, or over a draft or background work")
	case end.Why == core.ReasonFrozen && !b.Frozen:
		m.w.broken("a body that answers was taken for frozen")
	case !saved && b.screen().Composer == core.Draft && !m.w.DiskFull:
		m.w.broken("a draft was lost")
	}
}

func (m *machine) KillBody(a core.Agent) {
	_ = m.onBody(a, func(b *Body) error {
		b.Crash()
		return nil
	})
}

func (m *machine) ClosePane(_ context.Context, a core.Agent) error {
	return m.w.effect(m.p, func() error {
		if m.w.live(a.ID) != nil {
			m.w.broken("a pane was closed over a live body")
		}
		return nil
	})
}

func (m *machine) Mailbox() (*mail.Box, error) {
	var data []byte
	m.w.Do(func() { data = m.w.disk.boxes[m.id] })
	return mail.New(data, func(data []byte) error {
		return m.w.effect(m.p, func() error {
			if m.w.DiskFull {
				m.w.everFull = true
				return errDiskFull
			}
			m.w.disk.boxes[m.id] = data
			return nil
		})
	})
}

func (m *machine) Compare(a core.Agent) (c core.Comparison) {
	m.w.Do(func() { c.Lacks = m.w.Conversation(a.Pin.ID).Lost })
	return c
}

func (m *machine) Restore(a core.Agent) (string, error) {
	return "", m.w.effect(m.p, func() error {
		if m.w.live(a.ID) != nil {
			m.w.broken("a transcript was replaced under a live body")
		}
		m.w.Conversation(a.Pin.ID).Lost = false
		return nil
	})
}

// This machine has no other sessions, no twins and no layout, so the rest has nothing to do.

func (*machine) Close()                                                  {}
func (*machine) Watch(core.Agent, core.Observation)                      {}
func (*machine) Rival(core.Agent) core.Rival                             { return core.Rival{} }
func (*machine) Card(core.Agent, core.Observation) core.TwinCard         { return core.TwinCard{} }
func (*machine) ReservePane(context.Context, core.Agent) error           { return nil }
func (*machine) FreePane(context.Context, core.Agent) error              { return nil }
func (*machine) DefusePane(context.Context, core.Agent, string) error    { return nil }
func (*machine) KeepPane(context.Context, core.Agent) error              { return nil }
func (*machine) ReleasePane(context.Context, core.Agent) error           { return nil }
func (*machine) RenameSession(context.Context, core.Agent, string) error { return nil }
func (*machine) SetCopyAside(core.Agent) (string, error)                 { return "", errors.ErrUnsupported }
func (*machine) SaveBranches(core.Agent) (string, error)                 { return "", errors.ErrUnsupported }

func (m *machine) ContinueBody(a core.Agent) {
	_ = m.onBody(a, func(b *Body) error {
		b.Suspended = false
		return nil
	})
}
