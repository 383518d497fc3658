package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

type rect struct{ x, y, w, h int }

func (r rect) holds(at tea.Mouse) bool {
	return at.X >= r.x && at.X < r.x+r.w && at.Y >= r.y && at.Y < r.y+r.h
}

// layout is where the panes are. One that is hidden has no height.
type layout struct {
	top, bottom        []string
	list, detail, wall rect
}

const (
	// In a window below leastWidth or leastHeight, nothing is drawn but a line that says so.
	leastWidth, leastHeight = 16, 5
	leastDetail             = 5
	// leastList is the narrowest that the list gets beside a screen, which is usually this wide.
	leastList   = 72
	usualScreen = 160
)

func (m *model) layout() layout {
	l := layout{top: slices.Concat([]string{m.header()}, m.quotaLines(), m.banners()), bottom: m.status.view(m.width, m.height/3)}
	body := rect{0, len(l.top), m.width, max(m.height-len(l.top)-len(l.bottom)-1, 0)}
	l.list = body
	l.detail = body
	listed := min(len(m.list.rows)+3, max(body.h*55/100, 9))
	if m.typing.active() {
		listed = min(listed, max(body.h/4, 4))
	}
	switch {
	case m.list.walled && !m.typing.active() && !m.zoomed:
		return layout{top: l.top, bottom: l.bottom, wall: body}
	case len(m.list.rows) == 0:
		l.detail.h = 0
	case m.zoomed:
		l.list.h = 0
	case m.width-usualScreen-4 >= leastList:
		l.list.w = min(m.width-usualScreen-4, m.width/2)
		l.detail.x = l.list.w
		l.detail.w = m.width - l.list.w
	case m.typing.active() && body.h-listed < leastDetail:
		l.list.h = 0
	case body.h-listed < leastDetail:
		l.detail.h = 0
	default:
		l.list.h = listed
		l.detail.y = body.y + listed
		l.detail.h = body.h - listed
	}
	return l
}

func (m *model) View() tea.View {
	v := tea.NewView(strings.Join(m.lines(), "\n"))
	v.Cursor = m.cursor()
	v.AltScreen = true
	v.MouseMode = tea.MouseModeCellMotion
	v.WindowTitle = "waterbear"
	if n := m.snapshot.Tally(core.State.NeedsPerson); n > 0 {
		v.WindowTitle = fmt.Sprintf("(%d) waterbear", n)
	}
	return v
}

// cursor is the agent's own, while it has the keyboard.
func (m *model) cursor() *tea.Cursor {
	at := m.detail.cursor
	if at == nil || m.height < leastHeight || !m.typing.active() || m.typing.halted != "" || at.Y < 0 || at.Y >= m.detail.height {
		return nil
	}
	box := m.layout().detail
	return tea.NewCursor(box.x+2+at.X, box.y+1+at.Y)
}

func (m *model) lines() []string {
	if !m.loaded || m.width == 0 {
		return nil
	}
	if m.width < leastWidth || m.height < leastHeight {
		return []string{ansi.Truncate("waterbear: this window is too small", m.width, "")}
	}
	if code, ok := m.overlay.(*linkCode); ok {
		if lines := code.screen(m.width, m.height); lines != nil {
			return lines
		}
	}
	l := m.layout()
	var body []string
	switch {
	case l.wall.h > 0:
		body = m.wall.view(l.wall)
	case len(m.list.rows) == 0 && m.list.filter() == "" && !m.list.filtering:
		body = m.box("", m.firstRun(l.list.w-4), "", l.list, m.Faint)
	case l.list.h > 0:
		body = m.list.view(l.list)
	}
	edge := m.Faint
	if m.typing.active() {
		edge = m.Accent
	}
	if l.detail.h > 0 {
		for i, line := range m.detail.view(l.detail, edge) {
			if l.detail.x > 0 {
				body[i] += line
			} else {
				body = append(body, line)
			}
		}
	}
	lines := slices.Concat(l.top, body, l.bottom, []string{m.footer()})
	if m.overlay != nil {
		m.cover(lines)
	}
	return lines[:min(len(lines), m.height)]
}

// box draws a frame of exactly r's size, with a title in its top edge and a hint in its bottom one.
func (a *app) box(title string, content []string, hint string, r rect, edge look.Ink) []string {
	if r.h < 2 || r.w < 8 {
		return make([]string, r.h)
	}
	rule := func(left, text, right string) string {
		if text != "" {
			text = " " + ansi.Truncate(text, r.w-6, "…") + " "
		}
		return edge(left+"─") + text + edge(strings.Repeat("─", r.w-3-ansi.StringWidth(text))+right)
	}
	lines := append(make([]string, 0, r.h), rule("╭", title, "╮"))
	side := edge("│")
	for i := range r.h - 2 {
		line := ""
		if i < len(content) {
			line = content[i]
		}
		lines = append(lines, side+" "+look.Fit(line, r.w-4)+" "+side)
	}
	return append(lines, rule("╰", hint, "╯"))
}

// cover draws the overlay over the middle of the screen, and fades what is behind it.
func (m *model) cover(lines []string) {
	w := min(m.width, 96)
	title, content, hint := m.overlay.view(w-4, max(len(lines)-4, 1))
	r := rect{x: (m.width - w) / 2, w: w, h: min(len(content)+2, len(lines))}
	r.y = (len(lines) - r.h) / 2
	box := m.box(m.Bold(title), content, m.Muted(hint), r, m.Accent)
	for i, line := range lines {
		line = look.Fit(ansi.Strip(line), m.width)
		lines[i] = m.Faint(line)
		if i >= r.y && i < r.y+r.h {
			left := ansi.Truncate(line, r.x, "")
			right := ansi.TruncateLeft(line, r.x+r.w, "")
			lines[i] = m.Faint(look.Fit(left, r.x)) + box[i-r.y] + m.Faint(ansi.Truncate(right, m.width-r.x-r.w, ""))
		}
	}
}

func (m *model) header() string {
	counts := map[core.State]int{}
	for _, v := range m.snapshot.Agents {
		counts[v.State]++
	}
	var long, short string
	for _, s := range core.States {
		if shape, ink := m.State(s); counts[s] > 0 {
			long += "  " + ink(fmt.Sprintf("%s %d %s", shape, counts[s], s))
			short += "  " + ink(fmt.Sprintf("%s%d", shape, counts[s]))
		}
	}
	full, brief := m.health()
	logo := m.Badge(" waterbear ")
	for _, try := range [][2]string{{long, full}, {long, brief}, {short, full}, {short, brief}} {
		if gap := m.width - ansi.StringWidth(logo+try[0]+try[1]) - 1; gap >= 2 {
			return logo + try[0] + strings.Repeat(" ", gap) + try[1]
		}
	}
	return look.Fit(logo+short, m.width)
}

func (m *model) health() (full, brief string) {
	switch g := m.snapshot.Guard; {
	case !g.Running && !m.snapshot.Keeps(""):
		return "", ""
	case !g.Running:
		return m.Bad("✗ guard not running"), m.Bad("✗ guard")
	case g.Reboot:
		return m.Good("✓") + m.Muted(" guard on "+g.Service+" · survives a reboot"), m.Good("✓") + m.Muted(" guard, at boot too")
	}
	return m.Good("✓") + m.Muted(" guard · ") + m.Warn("won't survive a reboot"), m.Good("✓") + m.Muted(" guard ") + m.Warn("no reboot")
}

func (m *model) banners() (lines []string) {
	problems := m.snapshot.Problems()
	if m.snapshot.GuardDown() {
		problems = append([]string{"The guard is not running, so nothing is brought back. Press S to start it."}, problems...)
	}
	for _, problem := range problems {
		for _, line := range look.Wrap("▲ "+core.Line(problem), m.width-2) {
			lines = append(lines, " "+m.Bad(line))
		}
	}
	if most := max(m.height/4, 1); len(lines) > most {
		return append(lines[:most-1], " "+m.Bad("… d shows it all"))
	}
	return lines
}

func (m *model) firstRun(width int) []string {
	lines := []string{"", m.Bold("No agents yet.")}
	lines = append(lines, look.Wrap("waterbear keeps Claude Code alive. After a crash, a quit or a reboot, an agent comes back in tmux, in the same conversation.", min(width, 76))...)
	if len(m.welcome.Lacking) > 0 {
		lines = append(append(lines, "", "First, this is missing:"), m.Findings(m.welcome.Lacking, width)...)
	}
	return append(lines, "",
		m.Accent("n")+"  start an agent, new or from a past conversation",
		m.Accent("d")+"  check this machine",
		"",
		m.Muted("Or run `waterbear skill` once, and tell any"),
		m.Muted(`Claude Code session: "waterbear yourself".`))
}
