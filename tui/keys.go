package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
)

// binding is one thing that a key does. This table feeds the handlers, the footer, the help and docs/keys.md.
type binding struct {
	keys []string
	help string
	// brief puts it in the footer.
	brief string
	// unless says why it cannot be used just now, or returns "".
	unless func(*model) string
	run    func(m *model, key string) tea.Cmd
}

func do(act func(*model)) func(*model, string) tea.Cmd {
	return func(m *model, _ string) tea.Cmd { act(m); return nil }
}

func onAgent(act func(*model, core.AgentView) tea.Cmd) func(*model, string) tea.Cmd {
	return func(m *model, _ string) tea.Cmd { return act(m, m.list.current().agent) }
}

func noAgent(m *model) string {
	switch r := m.list.current(); {
	case r.key == "":
		return "There is no agent yet. Press n to start one."
	case r.agent.Name == "":
		return "That is not an agent yet. Press p to persist it."
	}
	return ""
}

func unlessTrue(ok func(*model) bool, why string) func(*model) string {
	return func(m *model) string {
		if ok(m) {
			return ""
		}
		return why
	}
}

func bindings() []binding {
	const page = 10
	return []binding{
		{[]string{"a"}, "Show its permission prompt or question, and answer it", "answer",
			unlessTrue(func(m *model) bool { return m.list.current().agent.State == core.Blocked }, "It is not asking anything."), onAgent((*model).answer)},
		{[]string{"p"}, "Persist a running session", "persist",
			unlessTrue(func(m *model) bool { r := m.list.current(); return r.key != "" && r.agent.Name == "" }, "Select a session that is not kept alive."), do((*model).persist)},
		{[]string{"S"}, "Start the guard", "start guard",
			unlessTrue(func(m *model) bool { return !m.snapshot.Guard.Running && len(m.snapshot.Agents) > 0 }, "The guard does not need starting."), (*model).startGuard},
		{[]string{"enter"}, "Attach to the agent", "attach", noAgent, onAgent((*model).attach)},
		{[]string{"space"}, "Go to the next agent that needs you", "next",
			unlessTrue(func(m *model) bool {
				return m.snapshot.Tally(func(s core.State) bool { return s.NeedsPerson() || s == core.Done }) > 0
			}, "Nobody needs you."), do(func(m *model) { m.list.nextNeeding() })},
		{[]string{"n"}, "New agent", "new", nil, do((*model).create)},
		{[]string{"m"}, "Send it a message", "message", noAgent, onAgent((*model).message)},
		{[]string{"c"}, "Converge it", "converge", noAgent, onAgent((*model).converge)},
		{[]string{"C"}, "Converge all", "", nil, (*model).convergeAll},
		{[]string{"r"}, "Restart it", "restart", noAgent, onAgent((*model).restart)},
		{[]string{"s"}, "Stop it, or start it", "stop/start", noAgent, onAgent((*model).toggle)},
		{[]string{"e"}, "Edit its settings", "edit", noAgent, onAgent((*model).edit)},
		{[]string{"P"}, "Show its link as a QR code, for the phone", "", noAgent, onAgent((*model).showLink)},
		{[]string{"R"}, "Rename it", "", noAgent, onAgent((*model).rename)},
		{[]string{"x"}, "Uninstall it", "", noAgent, onAgent((*model).uninstall)},
		{[]string{"/"}, "Filter the list", "filter", nil, do(func(m *model) { m.zoomed = false; m.list.startFilter() })},
		{[]string{"d"}, "Show doctor's findings", "doctor", nil, (*model).doctor},
		{[]string{"up", "k"}, "Previous row", "", nil, do(func(m *model) { m.list.move(-1) })},
		{[]string{"down", "j"}, "Next row", "", nil, do(func(m *model) { m.list.move(1) })},
		{[]string{"pgup", "ctrl+u"}, "Ten rows up", "", nil, do(func(m *model) { m.list.move(-page) })},
		{[]string{"pgdown", "ctrl+d"}, "Ten rows down", "", nil, do(func(m *model) { m.list.move(page) })},
		{[]string{"home", "g"}, "First row", "", nil, do(func(m *model) { m.list.moveTo(0, 1) })},
		{[]string{"end", "G"}, "Last row", "", nil, do(func(m *model) { m.list.moveTo(len(m.list.rows), 1) })},
		{[]string{"tab", "right", "l"}, "Next tab", "", nil, do(func(m *model) { m.showTab(m.detail.tab + 1) })},
		{[]string{"shift+tab", "left", "h"}, "Previous tab", "", nil, do(func(m *model) { m.showTab(m.detail.tab - 1) })},
		{[]string{"1", "2", "3", "4", "5", "6"}, "Open that tab", "", nil, func(m *model, key string) tea.Cmd { m.showTab(tab(key[0] - '1')); return nil }},
		{[]string{"K", "shift+up"}, "Scroll the detail up", "", nil, do(func(m *model) { m.detail.scroll(-3) })},
		{[]string{"J", "shift+down"}, "Scroll the detail down", "", nil, do(func(m *model) { m.detail.scroll(3) })},
		{[]string{"z"}, "Give the detail the whole screen, or give it back", "zoom", nil, do(func(m *model) { m.zoomed = !m.zoomed })},
		{[]string{"esc"}, "Clear the filter, and leave the zoom", "", nil, do(func(m *model) { m.zoomed = false; m.list.clearFilter() })},
		{[]string{"?"}, "Help", "", nil, do((*model).help)},
		{[]string{"q", "ctrl+c"}, "Quit; the agents carry on", "", nil, func(*model, string) tea.Cmd { return tea.Quit }},
	}
}

func (m *model) press(key string) tea.Cmd {
	for _, b := range bindings() {
		if !slices.Contains(b.keys, key) {
			continue
		}
		if why := b.why(m); why != "" {
			m.status.refuse(why)
			return nil
		}
		return b.run(m, key)
	}
	return nil
}

func (b binding) why(m *model) string {
	if b.unless == nil {
		return ""
	}
	return b.unless(m)
}

// showTab zooms where there is no room for both panes.
func (m *model) showTab(t tab) {
	m.detail.open(t)
	listOnly := m.layout().detail.h == 0 && len(m.list.rows) > 0
	m.zoomed = m.zoomed || listOnly
}

// footer lists the keys that apply now, as many as fit.
func (m *model) footer() string {
	hint := func(key, brief string) string { return " " + m.Accent(key) + " " + m.Muted(brief) + " " }
	line := ""
	end := hint("?", "help") + hint("q", "quit")
	for _, b := range bindings() {
		if b.brief == "" || b.why(m) != "" {
			continue
		}
		next := line + hint(b.keys[0], b.brief)
		if ansi.StringWidth(next+end) > m.width {
			break
		}
		line = next
	}
	return line + end
}

const mouseHelp = "The mouse selects a row, opens a tab and scrolls. A double click attaches."

const attachHelp = "To come back after attaching, detach from tmux (Ctrl+B, then d). If the dashboard runs in the same tmux server, switch back instead (Ctrl+B, then L)."

func (m *model) help() {
	m.overlay = &page{app: m.app, title: "Keys", content: func(width int) (lines []string) {
		const keys = 20
		for _, b := range bindings() {
			names := m.Accent(strings.Join(b.keys, " "))
			for _, line := range inked(m.Plain, b.help, width-keys) {
				lines = append(lines, names+strings.Repeat(" ", keys-ansi.StringWidth(names))+line)
				names = ""
			}
		}
		return slices.Concat(lines, []string{""}, inked(m.Muted, mouseHelp+" "+attachHelp, width))
	}}
}

// KeysMarkdown is docs/keys.md.
func KeysMarkdown() string {
	var text strings.Builder
	text.WriteString("# Dashboard keys\n\nGenerated by `make docs`.\n\n| Keys | Action |\n|---|---|\n")
	for _, b := range bindings() {
		fmt.Fprintf(&text, "| `%s` | %s |\n", strings.Join(b.keys, "` `"), b.help)
	}
	fmt.Fprintf(&text, "\n%s\n\n%s\n", mouseHelp, attachHelp)
	return text.String()
}
