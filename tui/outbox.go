package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
)

// outbox remembers what the person has written in this dashboard.
type outbox struct {
	// drafts are by whom they are to, and sent has the newest first.
	drafts map[string]string
	sent   []string
	// unsafe counts the messages that the guard has not stored yet. Quitting waits for them.
	unsafe int
}

// heldMsg says what became of a message. again is for the agents that did not take it.
type heldMsg struct {
	result resultMsg
	text   string
	again  []string
}

func (m *model) message(string) tea.Cmd { return m.compose(m.list.targets()) }

func (m *model) compose(to []string) tea.Cmd {
	key := strings.Join(to, " ")
	c := m.newComposer(to, m.outbox.drafts[key])
	c.history = slices.Clone(m.outbox.sent)
	c.keep = func(text string) { m.outbox.drafts[key] = text }
	c.send = func(text string) tea.Cmd {
		delete(m.outbox.drafts, key)
		return m.hold(to, text)
	}
	m.overlay = c
	return c.recall
}

func (m *model) hold(to []string, text string) tea.Cmd {
	m.outbox.sent = slices.Insert(m.outbox.sent, 0, text)
	m.outbox.unsafe++
	m.list.unmark()
	held := heldMsg{text: text}
	work := m.status.start("Sending to "+strings.Join(to, ", "), func() resultMsg {
		var outcomes []api.Outcome
		for _, name := range to {
			out, err := m.core.Hold(m.ctx, api.Message{Name: name, Text: text})
			if err != nil {
				out = api.Outcome{Lines: []string{err.Error()}}
				held.again = append(held.again, name)
			}
			outcomes = append(outcomes, out)
		}
		return resultOf(outcomes, nil)
	})
	return func() tea.Msg {
		held.result, _ = work().(resultMsg)
		return held
	}
}

// held keeps a message that was refused, and stays open to say so.
func (m *model) held(msg heldMsg) {
	m.outbox.unsafe--
	m.status.finish(msg.result)
	if len(msg.again) > 0 {
		m.quitting = false
		m.outbox.drafts[strings.Join(msg.again, " ")] = msg.text
		m.status.result.lines = append(m.status.result.lines, "Your text is kept: press m.")
	}
}

// queue shows the messages that the guard holds for an agent.
type queue struct {
	*app
	scroller
	agent    core.AgentView
	messages []core.Queued
	at       int
	withdraw func(text string) tea.Cmd
}

// withdrawnMsg returns a message to its writer.
type withdrawnMsg struct{ name, text string }

func (m *model) showQueue(v core.AgentView) tea.Cmd {
	withdraw := func(text string) tea.Cmd {
		return func() tea.Msg {
			if err := m.core.Withdraw(m.ctx, api.Message{Name: v.Name, Text: text}); err != nil {
				return failure(err)
			}
			return withdrawnMsg{v.Name, text}
		}
	}
	return m.await("Waiting for "+v.Name, func() (overlay, error) {
		messages, err := m.core.Queue(m.ctx, v.Name)
		return &queue{app: m.app, agent: v, messages: messages, withdraw: withdraw}, err
	})
}

func (m *model) withdrawn(msg withdrawnMsg) {
	m.outbox.sent = slices.Insert(m.outbox.sent, 0, msg.text)
	m.status.say("Withdrawn. To have the text back, press m and ↑.")
}

func (q *queue) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch key := keyOf(msg); key {
	case "esc", "q", "u":
		return nil, nil
	case "x":
		if q.at < len(q.messages) {
			return nil, q.withdraw(q.messages[q.at].Text)
		}
	case "up", "k", "down", "j":
		q.at = max(min(q.at+scrollSteps[key], len(q.messages)-1), 0)
		q.offset = 0
	default:
		q.key(key)
	}
	return q, nil
}

func (q *queue) view(width, height int) (string, []string, string) {
	const before = 2
	lines := append(inked(q.Muted, "Held because "+string(cmp.Or(q.agent.WaitingWhy, "it is on its way"))+".", width), "")
	for i := max(q.at-before, 0); i < min(len(q.messages), q.at+height); i++ {
		if i != q.at {
			lines = append(lines, "  "+q.Muted(core.Excerpt(q.messages[i].Text, width-2)))
			continue
		}
		for _, line := range inked(q.Plain, q.messages[i].Text, width-2) {
			lines = append(lines, q.Accent("▌ ")+line)
		}
	}
	lines, more := q.window(lines, height)
	hint := "x withdraw · j k choose · esc close"
	if more {
		hint = "pgdown more · " + hint
	}
	return "Waiting for " + q.agent.Name, lines, hint
}
