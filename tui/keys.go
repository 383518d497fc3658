package tui

import (
	"fmt"
	"slices"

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

func farGuardDown(m *model) bool { return m.list.current().agent.Host != "" && !m.guard().Running }

func onTab(t tab) func(*model) string {
	return unlessTrue(func(m *model) bool { return m.detail.tab == t && m.layout().detail.h > 0 }, fmt.Sprintf("That is for the %s tab: press %d.", tabNames[t], t+1))
}

func bindings() []binding {
	return []binding{
		{[]string{"a"}, "Show its permission prompt or question, and answer it", "answer",
			unlessTrue(func(m *model) bool { return m.list.current().agent.State == core.Blocked }, "It is not asking anything."), onAgent((*model).answer)},
		{[]string{"t"}, "Type into its screen; Ctrl+Q or Ctrl+] comes back", "type",
			unlessTrue(func(m *model) bool { return m.list.current().agent.PID != 0 && m.guard().Running }, "It has no screen just now."), onAgent((*model).typeInto)},
		{[]string{"i"}, "Interrupt its turn", "interrupt",
			unlessTrue(func(m *model) bool { return m.list.current().agent.State == core.Working }, "It is not working."), onAgent((*model).interrupt)},
		{[]string{"u"}, "Show the messages that wait for it, and withdraw one", "queued",
			unlessTrue(func(m *model) bool { return m.list.current().agent.Waiting > 0 }, "No message is waiting for it."), onAgent((*model).showQueue)},
		{[]string{"p"}, "Persist a running session", "persist",
			unlessTrue(func(m *model) bool { r := m.list.current(); return r.key != "" && r.agent.Name == "" }, "Select a session that is not kept alive."), do((*model).persist)},
		{[]string{"S"}, "Start the guard", "start guard",
			unlessTrue(func(m *model) bool { return m.snapshot.GuardDown() || farGuardDown(m) }, "The guard does not need starting."), (*model).startGuard},
		{[]string{"enter"}, "Attach to the agent", "attach", noAgent, onAgent((*model).attach)},
		{[]string{"space"}, "Go to the next agent that needs you", "next",
			unlessTrue(func(m *model) bool {
				return m.snapshot.Tally(func(s core.State) bool { return s.NeedsPerson() || s == core.Done }) > 0
			}, "Nobody needs you."), do(func(m *model) { m.list.nextNeeding() })},
		{[]string{"n"}, "New agent", "new", nil, do((*model).create)},
		{[]string{"m"}, "Write it a message, or a /command", "message", noAgent, (*model).message},
		{[]string{"w"}, "Show the wall of agents that work or need you, or the list again", "wall", nil, do(func(m *model) { m.zoomed = false; m.list.toggleWall() })},
		{[]string{"c"}, "Converge it", "converge", noAgent, (*model).converge},
		{[]string{"C"}, "Converge all", "", nil, (*model).convergeAll},
		{[]string{"r"}, "Restart it", "restart", noAgent, (*model).restart},
		{[]string{"s"}, "Stop it, or start it", "stop/start", noAgent, (*model).toggle},
		{[]string{"e"}, "Edit its settings", "edit", noAgent, onAgent((*model).edit)},
		{[]string{"P"}, "Show its link as a QR code, for the phone", "", noAgent, onAgent((*model).showLink)},
		{[]string{"R"}, "Rename it", "", noAgent, onAgent((*model).rename)},
		{[]string{"x"}, "Uninstall it", "", noAgent, onAgent((*model).uninstall)},
		{[]string{"!"}, "Open a shell in its folder", "", noAgent, onAgent((*model).shell)},
		{[]string{"v"}, "Mark it, so that m, c, r and s act on several", "", noAgent, do(func(m *model) { m.list.toggleMark() })},
		{[]string{"o"}, "Group by repository, or by state", "", nil, do(func(m *model) { m.list.toggleGroups() })},
		{[]string{"f"}, "Find in its conversation", "", noAgent, do(func(m *model) { m.showTab(turnsTab); m.detail.reader.startFind() })},
		{[]string{"F"}, "Search every conversation, on every machine", "", nil, do((*model).search)},
		{[]string{"y"}, "Copy the last answer in view", "", onTab(turnsTab), (*model).copyAnswer},
		{[]string{"["}, "Previous file of the diff", "", onTab(changesTab), do(func(m *model) { m.detail.offset = m.detail.changes.next(m.detail.offset, -1) })},
		{[]string{"]"}, "Next file of the diff", "", onTab(changesTab), do(func(m *model) { m.detail.offset = m.detail.changes.next(m.detail.offset, 1) })},
		{[]string{"/"}, "Filter the list", "filter", nil, do(func(m *model) { m.zoomed = false; m.list.startFilter() })},
		{[]string{"d"}, "Show doctor's findings", "doctor", nil, (*model).doctor},
		{[]string{"M"}, "Show the last message in full", "", unlessTrue(func(m *model) bool { return m.status.last != nil }, "There has been no message."), do((*model).showLast)},
		{[]string{"up", "k"}, "Previous row", "", nil, do(func(m *model) { m.list.move(-1) })},
		{[]string{"down", "j"}, "Next row", "", nil, do(func(m *model) { m.list.move(1) })},
		{[]string{"pgup", "ctrl+u"}, "Ten rows up; in the zoom, a page", "", nil, do(func(m *model) { m.page(-1) })},
		{[]string{"pgdown", "ctrl+d"}, "Ten rows down; in the zoom, a page", "", nil, do(func(m *model) { m.page(1) })},
		{[]string{"home", "g"}, "First row; in the zoom, the start", "", nil, do(func(m *model) { m.jump(-1) })},
		{[]string{"end", "G"}, "Last row; in the zoom, the end", "", nil, do(func(m *model) { m.jump(1) })},
		{[]string{"tab", "right", "l"}, "Next tab", "", nil, do(func(m *model) { m.showTab(m.detail.tab + 1) })},
		{[]string{"shift+tab", "left", "h"}, "Previous tab", "", nil, do(func(m *model) { m.showTab(m.detail.tab - 1) })},
		{[]string{"1", "2", "3", "4", "5", "6", "7"}, "Open that tab", "", nil, func(m *model, key string) tea.Cmd { m.showTab(tab(key[0] - '1')); return nil }},
		{[]string{"K", "shift+up"}, "Scroll the detail up", "", nil, do(func(m *model) { m.detail.scroll(-3) })},
		{[]string{"J", "shift+down"}, "Scroll the detail down", "", nil, do(func(m *model) { m.detail.scroll(3) })},
		{[]string{"z"}, "Give the detail the whole screen, or give it back", "zoom", nil, do(func(m *model) { m.zoomed = !m.zoomed })},
		{[]string{"esc"}, "Clear the filter and the marks, and leave the zoom or the wall", "", nil, do((*model).reset)},
		{[]string{"?"}, "Help", "", nil, do((*model).help)},
		{[]string{"q", "ctrl+c"}, "Quit; the agents carry on", "", nil, do(func(m *model) { m.quitting = true })},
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

func (m *model) page(direction int) {
	const rows = 10
	if m.zoomed {
		m.detail.scroll(direction * max(m.detail.height-1, 1))
	} else {
		m.list.move(direction * rows)
	}
}

func (m *model) jump(direction int) {
	if m.zoomed {
		m.detail.jump(direction)
	} else {
		m.list.moveTo(direction*len(m.list.rows), 1)
	}
}

func (m *model) reset() {
	m.list.walled = m.list.walled && m.zoomed
	m.zoomed = false
	m.list.unmark()
	m.list.clearFilter()
}

// showTab zooms where there is no room for both panes.
func (m *model) showTab(t tab) {
	m.detail.open(t)
	listOnly := m.layout().detail.h == 0 && len(m.list.rows) > 0
	m.zoomed = m.zoomed || listOnly
}

// footer lists the keys that apply now, as many as fit.
func (m *model) footer() string {
	if m.typing.active() {
		return m.typing.footer(m.width)
	}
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
