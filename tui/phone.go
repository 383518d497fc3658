package tui

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

// quotaLines has a line for each account that has reported its usage.
func (m *model) quotaLines() (lines []string) {
	quotas := map[core.Text]core.Quota{}
	for _, v := range m.snapshot.Agents {
		if q := v.Quota.Current(m.now()); q.Known() {
			quotas[v.Account] = quotas[v.Account].Newer(q)
		}
	}
	for _, account := range slices.Sorted(maps.Keys(quotas)) {
		name := ""
		if len(quotas) > 1 {
			name = m.Bold(core.Line(path.Base(string(account)))) + "  "
		}
		line := " " + name + m.quota(quotas[account], " resets ")
		if ansi.StringWidth(line) > m.width {
			line = " " + name + m.quota(quotas[account], " ↻")
		}
		lines = append(lines, look.Fit(line, m.width))
	}
	return lines[:min(len(lines), max(m.height/8, 1))]
}

func (m *model) quota(q core.Quota, resets string) string {
	var parts []string
	for _, w := range q.Windows() {
		ink := m.Plain
		if w.Used >= core.QuotaAlert {
			ink = m.Bad
		}
		layout := "15:04"
		if w.Resets.Sub(m.now()) > 12*time.Hour {
			layout = "Mon 15:04"
		}
		parts = append(parts, m.Muted(w.Name+" ")+ink(fmt.Sprintf("%d%%", w.Used))+m.Muted(resets+w.Resets.Local().Format(layout)))
	}
	age := "now"
	if old := m.now().Sub(q.At.Time); old >= time.Minute {
		age = core.Span(old) + " ago"
	}
	return strings.Join(append(parts, m.Muted(age)), m.Muted(" · "))
}

// linkCode shows a QR code on the whole screen, which it needs at 20 rows.
type linkCode struct {
	*app
	name, link string
	lines      []string
}

func (m *model) showLink(v core.AgentView) tea.Cmd {
	lines, err := look.QR(v)
	if err != nil {
		m.status.refuse(err.Error())
		return nil
	}
	m.overlay = &linkCode{m.app, v.Name, string(v.RemoteDetail), lines}
	return nil
}

func (c *linkCode) update(msg tea.Msg) (overlay, tea.Cmd) {
	if _, pressed := msg.(tea.KeyPressMsg); pressed {
		return nil, nil
	}
	return c, nil
}

func (c *linkCode) view(width, _ int) (string, []string, string) {
	return c.name, append(inked(c.Plain, c.link, width), "", c.Muted("The QR code needs a larger terminal.")), "any key closes"
}

// screen is the code alone, or nil where it does not fit.
func (c *linkCode) screen(width, height int) []string {
	wide := ansi.StringWidth(c.lines[0])
	if len(c.lines) >= height || wide > width {
		return nil
	}
	lines := make([]string, (height-len(c.lines)-1)/2, height)
	for _, line := range c.lines {
		lines = append(lines, strings.Repeat(" ", (width-wide)/2)+line)
	}
	caption := ansi.Truncate("Scan to open "+c.name+" · any key closes", width, "…")
	return append(lines, strings.Repeat(" ", (width-ansi.StringWidth(caption))/2)+c.Muted(caption))
}
