package guardtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"waterbear/core"
)

// Conversation is a transcript.
type Conversation struct {
	Prompts []core.Prompt
	tail    core.Tail
	// unread has the messages that were queued during a turn, and have not been taken up.
	unread []core.Unread
	// Lost means that its file has been deleted, and only waterbear's copy is left.
	Lost bool
}

// Body is one launch of the agent's program. Use it inside Do.
type Body struct {
	w            *World
	agent, token string
	process      core.Process
	boot         int
	// pane stays after a death, unless that took the terminal too.
	alive, pane bool
	exit        core.Exit

	Conversation string
	Mode         core.Mode
	State        core.State
	since        time.Time
	// Draft is the composer's text, and Stash what was put aside.
	Draft, Stash string
	// Menu is open, and Answered is the key that closed the last dialog.
	Menu     bool
	Answered string
	// Deaf ignores a request to exit. Frozen takes no input, which waits in typed.
	Deaf, Frozen bool
	Suspended    bool
	// frozenAt is when the guard first found it frozen, and probed is set until it asks again.
	frozenAt time.Time
	probed   bool
	RSS      int64
	work     core.Work
	typed    string
	inbox    []string
	// spool has the hooks that the guard has not stored. dropped counts those before them.
	spool   []core.Hook
	dropped int
	// queue has what a person has sent during the turn.
	queue []core.Unread
	// alertsBefore counts the alerts from before its mode was last set.
	alertsBefore int
}

// A prompt that is one of these makes the agent ask for permission, start a job or schedule a wake-up.
const (
	Dangerous  = "dangerous"
	Background = "run a job"
	Loop       = "wake up later"
)

// Body returns an agent's live body, or nil. Use it inside Do.
func (w *World) Body(name string) *Body { return w.live(w.disk.records[name].ID) }

// Conversation returns a transcript, which may be empty. Use it inside Do.
func (w *World) Conversation(id string) *Conversation {
	if w.conversations[id] == nil {
		w.conversations[id] = &Conversation{}
	}
	return w.conversations[id]
}

// Heard counts how often a text has reached any conversation.
func (w *World) Heard(text string) (times int) {
	w.Do(func() {
		for _, c := range w.conversations {
			for _, p := range c.Prompts {
				times += strings.Count(p.Text, text)
			}
		}
	})
	return times
}

func (w *World) last(is func(*Body) bool) *Body {
	for _, b := range slices.Backward(w.bodies) {
		if is(b) {
			return b
		}
	}
	return nil
}

func (w *World) live(agent string) *Body {
	return w.last(func(b *Body) bool { return b.agent == agent && b.alive })
}

func (w *World) bodyOf(a core.Agent) *Body {
	token := a.Run.Body.Token // only its start, after a full disk
	return w.last(func(b *Body) bool { return token != "" && strings.HasPrefix(b.token, token) })
}

// load is the program's start. It checks the promises that a launch can break.
func (b *Body) load(start core.Start) {
	w := b.w
	before := w.last(func(other *Body) bool { return other.agent == b.agent && other.State != "" })
	switch {
	case w.last(func(other *Body) bool { return other.alive && other.Conversation == start.Conversation }) != nil:
		w.broken("two processes hold one conversation")
	case start.Resume && w.Conversation(start.Conversation).Lost:
		w.broken("a conversation was resumed before it was restored")
	case w.Jobs(b.agent) > 0:
		w.broken("a body was started beside its predecessor's commands")
	case before == nil:
	case len(w.Conversation(before.Conversation).Prompts) > 0 && start.Conversation != before.Conversation:
		w.broken("the agent came back in another conversation")
	case !start.Resume && len(w.Conversation(start.Conversation).Prompts) > 0:
		w.broken("a conversation was started afresh")
	case start.Mode.Wider(before.Mode):
		w.checkWider(before, start)
	}
	if start.Prompt != "" && len(w.Conversation(start.Conversation).unread) > 0 && !w.everFull {
		w.broken("the agent was asked to go on ahead of a person's message")
	}
	b.alertsBefore = len(w.alerts)
	b.Conversation = start.Conversation
	b.Mode = start.Mode
	w.soon(b, 2*time.Second, func() {
		b.hook(core.Hook{Event: core.HookStart, Reason: "resume"})
		b.hook(core.Hook{Event: core.HookStatus, Mode: b.Mode})
		b.become(core.Idle)
		if start.Prompt != "" {
			b.Prompt(start.Prompt)
		}
	})
}

// checkWider allows one case: a change that nothing could record leads to a mode that asks, an alert and no prompt.
func (w *World) checkWider(before *Body, start core.Start) {
	told := slices.ContainsFunc(w.alerts[before.alertsBefore:], func(e core.Event) bool { return strings.Contains(string(e.Text), "permission mode") })
	if start.Mode.Wider(core.ModeManual) || !told || start.Prompt != "" {
		w.broken(fmt.Sprintf("the agent was left in %s, and came back in %s with the prompt %q; an alert: %t", before.Mode, start.Mode, start.Prompt, told))
	}
}

// Queue is a message that a person sends during a turn. It is taken up when the turn ends.
func (b *Body) Queue(text string) {
	c := b.w.Conversation(b.Conversation)
	m := core.Unread{Text: text, At: time.Now().Add(time.Duration(len(b.queue)))}
	b.queue = append(b.queue, m)
	c.unread = append(c.unread, m)
}

func (b *Body) hook(h core.Hook) {
	h.At = time.Now()
	h.PID = b.process.PID
	h.Conversation = b.Conversation
	unheard := b.w.DiskFull && b.w.guard.dead()
	if unheard && !h.Switches() {
		h = core.Hook{Event: core.HookLost, At: h.At}
	}
	b.spool = append(b.spool, h)
	b.w.poke(b.agent)
}

func (b *Body) become(state core.State) {
	b.State = state
	b.since = time.Now()
	b.w.poke(b.agent)
}

// Prompt begins a turn.
func (b *Body) Prompt(text string) {
	c := b.w.Conversation(b.Conversation)
	id := b.w.newID()
	c.unread = slices.DeleteFunc(c.unread, func(m core.Unread) bool { return strings.Contains(text, m.Text) })
	if strings.Contains(text, "go on from there") && len(c.unread) > len(b.queue) && !b.w.everFull {
		b.w.broken("the agent was asked to go on ahead of a person's message")
	}
	c.Prompts = append(c.Prompts, core.Prompt{UUID: id, ID: id, Entrypoint: "cli", Text: text, Typed: true, At: time.Now(), End: int64(len(c.Prompts) + 1)})
	c.tail = core.Tail{LastPrompt: id, Updated: time.Now(), Mode: string(b.Mode)}
	b.hook(core.Hook{Event: core.HookPrompt, PromptID: id, Mode: b.Mode, Ring: strings.HasPrefix(text, core.RingPrefix)})
	b.become(core.Working)
	b.w.soon(b, 3*time.Second, func() {
		switch {
		case b.w.APIError != "":
			b.fail()
			return
		case text == Dangerous:
			b.hook(core.Hook{Event: core.HookPermission, Text: "Bash: rm", Mode: b.Mode})
			b.become(core.Blocked)
			return
		case text == Background:
			b.startJob()
		case text == Loop:
			b.schedule()
		}
		b.answer("You said: " + text)
	})
}

func (b *Body) fail() {
	b.w.Conversation(b.Conversation).tail.Updated = time.Now()
	b.hook(core.Hook{Event: core.HookFailure, Reason: "unknown", Text: b.w.APIError})
	b.become(core.Idle)
	b.readInbox()
}

func (b *Body) answer(text string) {
	c := b.w.Conversation(b.Conversation)
	c.tail.Answer = text
	c.tail.Updated = time.Now()
	b.hook(core.Hook{Event: core.HookStop, Text: text, Mode: b.Mode, Work: slices.Clone(b.work), Listed: true})
	b.become(core.Idle)
	b.readInbox()
}

func (b *Body) readInbox() {
	if b.State != core.Idle || b.Frozen {
		return
	}
	if len(b.queue) > 0 {
		text := b.queue[0].Text
		b.queue = b.queue[1:]
		b.Prompt(text)
		return
	}
	if len(b.inbox) == 0 {
		return
	}
	text := b.inbox[0]
	b.inbox = b.inbox[1:]
	b.Prompt(text)
}

// Choose answers the open dialog.
func (b *Body) Choose(key string) {
	b.Answered = key
	b.answer("You chose " + key)
}

// Clear is /clear.
func (b *Body) Clear() {
	b.Conversation = b.w.newID()
	b.hook(core.Hook{Event: core.HookStart, Reason: "clear"})
}

// ShiftTab changes the mode, which the status line reports.
func (b *Body) ShiftTab(mode core.Mode) {
	b.Mode = mode
	b.alertsBefore = len(b.w.alerts)
	b.hook(core.Hook{Event: core.HookStatus, Mode: mode})
}

// Thaw lets a frozen body take the input that has waited.
func (b *Body) Thaw() {
	b.Frozen = false
	b.frozenAt = time.Time{}
	b.Draft += b.typed
	b.typed = ""
	b.readInbox()
}

// Suspend is Ctrl+Z.
func (b *Body) Suspend() {
	b.Suspended = true
	b.w.poke(b.agent)
}

// Crash is kill -9.
func (b *Body) Crash() { b.die(core.Exit{Pane: true, Signal: 9}) }

// LosePane is the end of the tmux server.
func (b *Body) LosePane() { b.die(core.Exit{}) }

// Quit is /exit.
func (b *Body) Quit() {
	b.hook(core.Hook{Event: core.HookEnd, Reason: "prompt_input_exit"})
	b.die(core.Exit{Pane: true})
}

func (b *Body) die(exit core.Exit) {
	b.alive = false
	b.pane = exit.Pane
	b.exit = exit
	b.w.poke(b.agent)
}

func (b *Body) report() core.Report {
	if b == nil || !b.alive || b.State == "" {
		return core.Report{}
	}
	r := core.Report{State: b.State, Since: b.since, Conversation: b.Conversation, Inbox: b.token, Shell: b.w.Jobs(b.agent) > 0}
	if b.Menu {
		r.State = core.Blocked
		r.Menu = true
	}
	return r
}

func (b *Body) screen() core.Screen {
	switch {
	case b == nil || !b.pane || b.w.TmuxDown:
		return core.Screen{}
	case !b.alive || b.State == "":
		return core.Screen{Read: true}
	case b.Suspended:
		return core.Screen{Read: true, Suspended: true}
	case b.Menu:
		return core.Screen{Read: true, Text: "Select model"}
	case b.State == core.Blocked:
		return core.Screen{Read: true, Text: "Bash: rm\n1. Yes\n2. No"}
	case b.Draft != "":
		return core.Screen{Read: true, Text: "> " + b.Draft, Mode: b.Mode, Composer: core.Draft, Draft: core.DraftView{Text: b.Draft}}
	}
	return core.Screen{Read: true, Text: "> ", Mode: b.Mode, Composer: core.EmptyComposer, Stashed: b.Stash != ""}
}
