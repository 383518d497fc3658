package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/tui/look"
)

func keyOf(msg tea.Msg) string {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return msg.String()
	case tea.MouseWheelMsg:
		return map[tea.MouseButton]string{tea.MouseWheelUp: "wheelup", tea.MouseWheelDown: "wheeldown"}[msg.Button]
	}
	return ""
}

// scroller shows part of a long text.
type scroller struct{ offset int }

var scrollSteps = map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "wheelup": -3, "wheeldown": 3, "pgup": -10, "pgdown": 10, "space": 10}

func (s *scroller) key(key string) { s.offset += scrollSteps[key] }

func (s *scroller) window(lines []string, height int) (shown []string, more bool) {
	height = max(height, 1)
	s.offset = max(min(s.offset, len(lines)-height), 0)
	return lines[s.offset:min(s.offset+height, len(lines))], s.offset+height < len(lines)
}

// page is text to read.
type page struct {
	*app
	scroller
	title   string
	content func(width int) []string
}

func (p *page) update(msg tea.Msg) (overlay, tea.Cmd) {
	key := keyOf(msg)
	if slices.Contains([]string{"esc", "q", "enter", "?"}, key) {
		return nil, nil
	}
	p.key(key)
	return p, nil
}

func (p *page) view(width, height int) (string, []string, string) {
	lines, more := p.window(p.content(width), height)
	if more {
		return p.title, lines, "↓ more · esc close"
	}
	return p.title, lines, "esc close"
}

// pending holds the keys while an overlay's content is fetched, so that none lands on it unseen.
type pending struct {
	*app
	title string
}

type fetchedMsg struct {
	by   *pending
	next overlay
}

func (m *model) await(title string, fetch func() (overlay, error)) tea.Cmd {
	p := &pending{m.app, title}
	m.overlay = p
	return func() tea.Msg {
		next, err := fetch()
		if err != nil {
			next = &page{app: p.app, title: title, content: func(width int) []string { return inked(p.Bad, err.Error(), width) }}
		}
		return fetchedMsg{p, next}
	}
}

func (p *pending) update(msg tea.Msg) (overlay, tea.Cmd) {
	if fetched, ok := msg.(fetchedMsg); ok && fetched.by == p {
		return fetched.next, nil
	}
	if keyOf(msg) == "esc" {
		return nil, nil
	}
	return p, nil
}

func (p *pending) view(int, int) (string, []string, string) {
	return p.title, []string{p.Muted("Looking…")}, "esc cancel"
}

// confirm asks before something that interrupts work or removes something. Enter chooses nothing.
type confirm struct {
	*app
	title, text string
	choices     []choice
}

type choice struct {
	key, label string
	run        func() tea.Cmd
}

func (c *confirm) update(msg tea.Msg) (overlay, tea.Cmd) {
	key := keyOf(msg)
	if i := slices.IndexFunc(c.choices, func(ch choice) bool { return ch.key == key }); i >= 0 {
		return nil, c.choices[i].run()
	}
	if key == "esc" || key == "n" || key == "q" {
		return nil, nil
	}
	return c, nil
}

func (c *confirm) view(width, _ int) (string, []string, string) {
	lines := append(inked(c.Plain, c.text, width), "")
	for _, ch := range c.choices {
		lines = append(lines, c.Accent(ch.key)+"  "+ch.label)
	}
	return c.title, lines, "esc cancel"
}

// question is an agent's dialog. Nothing is preselected, and an answer takes two keys.
type question struct {
	*app
	scroller
	name   string
	dialog core.Dialog
	chosen int
	// unread is set while some of the question is below the fold.
	unread bool
	send   func(choice int) tea.Cmd
}

func (q *question) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch key := keyOf(msg); {
	case key == "esc" || key == "q":
		return nil, nil
	case key == "enter" && q.chosen > 0 && !q.unread:
		return nil, q.send(q.chosen)
	case len(key) == 1 && key[0] > '0' && int(key[0]-'0') <= len(q.dialog.Choices):
		q.chosen = int(key[0] - '0')
	default:
		q.key(key)
	}
	return q, nil
}

func (q *question) view(width, height int) (string, []string, string) {
	// Question and choices scroll as one, so that on a small screen the command comes first.
	// The question is folded and not wrapped, which would drop the spaces at the ends of lines.
	lines := append(slices.DeleteFunc(look.Fold(core.Clean(q.dialog.Text), width), isBlank), "")
	for i, text := range q.dialog.Choices {
		mark := "  " + q.Accent(fmt.Sprint(i+1)) + " "
		ink := q.Plain
		if i+1 == q.chosen {
			mark = q.Accent(fmt.Sprint("❯ ", i+1, " "))
			ink = q.Bold
		}
		for _, line := range inked(ink, text, width-4) {
			lines = append(lines, mark+line)
			mark = "    "
		}
	}
	lines, q.unread = q.window(lines, height)
	hint := "press a number · esc leaves it unanswered"
	if q.unread {
		hint = "↓ to the end before you answer · esc leaves it"
	} else if q.chosen > 0 {
		hint = "enter sends this answer · esc leaves it unanswered"
	}
	return q.name + " asks", lines, hint
}
