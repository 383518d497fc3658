package tui

import (
	"strings"

	"waterbear/core"
	"waterbear/transcript"
	"waterbear/tui/markdown"
)

// turnLines lays out one message of a conversation, in at least one line.
func (a *app) turnLines(m transcript.Message, width int) []string {
	plan, isPlan := strings.CutPrefix(m.Text, "ExitPlanMode: ")
	switch {
	case m.From == transcript.User:
		return hang(a.Accent("❯ "), inked(a.Bold, strings.TrimSpace(m.Text), width-2))
	case m.From == transcript.Notice:
		return []string{a.Warn("  ─ " + m.Text)}
	case m.From == transcript.ToolCall && isPlan:
		m.Text = "The plan above"
		return append(hang("▤ ", markdown.Lines(a.Theme, plan, width-2)), a.callLines(m, width)...)
	case m.From == transcript.ToolCall:
		return a.callLines(m, width)
	case m.Fault != "":
		return hang(a.Bad("✗ "), inked(a.Bad, m.Text, width-2))
	}
	return hang("● ", markdown.Lines(a.Theme, m.Text, width-2))
}

// hang sets lines under a mark, after a blank one.
func hang(mark string, lines []string) []string {
	hung := []string{""}
	for _, line := range lines {
		hung = append(hung, mark+line)
		mark = "  "
	}
	return hung
}

func (a *app) callLines(m transcript.Message, width int) []string {
	switch m.Fault {
	case transcript.Denied:
		return []string{a.Warn("  ⊘ denied ") + a.Muted(core.Excerpt(m.Text, max(width-11, 1)))}
	case transcript.Failed:
		return []string{a.Bad("  ✗ failed ") + a.Muted(core.Excerpt(m.Text, max(width-11, 1))), a.Bad("    " + core.Excerpt(m.Reason, max(width-4, 1)))}
	}
	return []string{a.Muted("  ⎿ " + core.Excerpt(m.Text, max(width-4, 1)))}
}
