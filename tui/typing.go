package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/tui/look"
)

// typing hands the keyboard to one body.
type typing struct {
	*app
	// name is empty while the dashboard has the keyboard.
	name string
	pid  core.Number
	// halted is why keys go nowhere. They do not go back to the dashboard by themselves, where they would be commands.
	halted string
	// queue holds what is not sent yet, and sending is set while its first is on the way.
	queue   []api.Input
	sending bool
}

type typedMsg struct{ err error }

// leaveKeys take the keyboard back. The second is for terminals that keep the first for themselves.
var leaveKeys = []string{"ctrl+q", "ctrl+]"}

func (t *typing) active() bool { return t.name != "" }

func (t *typing) begin(v core.AgentView) {
	t.name = v.Name
	t.pid = v.PID
	t.halted = ""
}

// follow halts once the screen that is shown is no longer the body's.
func (t *typing) follow(shown feed) {
	same := shown.name == t.name && shown.pid == t.pid
	if t.active() && !same && t.halted == "" {
		t.halt("that body has gone")
	}
}

func (t *typing) halt(why string) {
	t.halted = why
	t.queue = nil
}

func (t *typing) input(msg tea.Msg) tea.Cmd {
	in := api.Input{Name: t.name, PID: int(t.pid)}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if slices.Contains(leaveKeys, msg.String()) {
			t.name = ""
			return nil
		}
		in.Text = keyBytes(msg.Key())
	case tea.PasteMsg:
		in.Text = unixLines(msg.Content)
		in.Paste = true
	}
	if in.Text == "" || t.halted != "" {
		return nil
	}
	t.queue = append(t.queue, in)
	return t.send()
}

func unixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// send passes on one input at a time, which keeps them in order.
func (t *typing) send() tea.Cmd {
	if t.sending || len(t.queue) == 0 {
		return nil
	}
	in := t.queue[0]
	t.queue = t.queue[1:]
	for len(t.queue) > 0 && isText(in) && isText(t.queue[0]) && t.queue[0].PID == in.PID {
		in.Text += t.queue[0].Text
		t.queue = t.queue[1:]
	}
	t.sending = true
	return func() tea.Msg { return typedMsg{t.core.Keys(t.ctx, in)} }
}

// isText reports whether an input means the same when it arrives together with the next.
func isText(in api.Input) bool { return !in.Paste && !strings.ContainsFunc(in.Text, unicode.IsControl) }

func (t *typing) sent(msg typedMsg) tea.Cmd {
	t.sending = false
	if msg.err != nil {
		t.halt(msg.err.Error())
	}
	return t.send()
}

func (t *typing) footer(width int) string {
	back := " " + t.Badge(" "+leaveKeys[0]+" ") + " back to the dashboard"
	if t.halted != "" {
		return look.Fit(back+t.Bad(" · keys go nowhere: "+core.Line(t.halted)), width)
	}
	return look.Fit(back+t.Muted(" · all else goes to ")+t.Bold(t.name), width)
}
