package claude

import (
	"slices"
	"strconv"
	"strings"

	"waterbear/core"
	"waterbear/core/kind/screen"
)

// composer is the box that a person types into, with the lines around it that tell of the session.
type composer struct {
	// text is what is typed, line by line.
	text []string
	// above and below count the lines that have scrolled out of the box.
	above, below int
	mode         core.Mode
	// notices are the footer, and the line over the box.
	notices []string
}

// gap follows the prompt's sign in the composer, and nowhere else.
const gap = "\u00a0"

func (c composer) describe(s *core.Screen) {
	s.Mode = c.mode
	s.Draft = core.DraftView{Text: strings.Join(c.text, "\n"), Above: c.above, Below: c.below}
	s.Composer = core.Draft
	if len(c.text) == 1 && strings.TrimSpace(c.text[0]) == "" && c.above == 0 {
		s.Composer = core.EmptyComposer
	}
	for _, line := range c.notices {
		// A narrow pane cuts "draft stashed" from the left, or wraps it.
		s.Stashed = s.Stashed || strings.Contains(line, "draft stashed") || strings.TrimSpace(line) == "stashed"
		s.LoggedOut = s.LoggedOut || strings.Contains(line, "Not logged in")
	}
}

func composerOf(lines screen.Lines) (composer, bool) {
	if c, found := boxedComposer(lines); found {
		return c, true
	}
	return plainComposer(lines)
}

// boxedComposer reads the usual one, between two rules. A title can fill the upper rule but for
// its last cell, and a low pane can push it off the screen.
func boxedComposer(lines screen.Lines) (c composer, found bool) {
	bottom := lastIndex(lines, isRule)
	if bottom < 1 {
		return c, false
	}
	first := lastIndex(lines[:bottom], func(l screen.Line) bool { return l.Text != "" && !strings.HasPrefix(l.Text, "  ") })
	if first < 0 {
		return c, false
	}
	typed, prompted := afterSign(lines[first])
	ruled := first > 0 && strings.HasSuffix(lines[first-1].Text, "─")
	top := first - 1
	atTop := ruled || first == 0
	switch above := scrolled(lines[first].Text, "↑"); {
	case prompted && atTop:
		c.text = []string{typed}
	case above > 0 && strings.HasSuffix(lines[first].Text, "─"):
		c.above = above
		top = first
	default:
		return c, false
	}
	for _, line := range lines[first+1 : bottom] {
		c.text = append(c.text, strings.TrimPrefix(line.Solid, "  "))
	}
	c.below = scrolled(lines[bottom].Text, "↓")
	for _, line := range lines[bottom+1:] {
		c.notices = append(c.notices, line.Text)
		c.mode = core.Narrower(c.mode, footerMode(line.Text))
	}
	if top > 0 && strings.HasPrefix(lines[top-1].Text, "  ") {
		c.notices = append(c.notices, lines[top-1].Text)
	}
	return c, true
}

// afterSign returns what is typed on the composer's first line. In shell mode, the sign is part of it.
// On a terminal with few colours, the sign is dim during a turn.
func afterSign(line screen.Line) (typed string, ok bool) {
	sign, _, _ := strings.Cut(line.Text, gap)
	typed = strings.TrimPrefix(strings.TrimPrefix(line.Solid, sign), gap)
	if sign == "!" {
		return sign + typed, true
	}
	return typed, sign == "❯" || sign == ">"
}

// scrolled reads a count such as "↑ 14 more" on a rule.
func scrolled(rule, arrow string) int {
	_, after, _ := strings.Cut(rule, arrow+" ")
	count, _, _ := strings.Cut(after, " ")
	n, _ := strconv.Atoi(count)
	return n
}

// plainComposer reads the one for screen readers: a $, under the status and the mode.
func plainComposer(lines screen.Lines) (c composer, found bool) {
	first := lastIndex(lines, func(l screen.Line) bool { return l.Text == "$" || strings.HasPrefix(l.Text, "$"+gap) })
	if first < 0 {
		return c, false
	}
	const footerLines = 4
	for _, line := range lines[max(first-footerLines, 0):first] {
		c.notices = append(c.notices, line.Text)
		for _, f := range footerModes {
			if strings.HasPrefix(line.Text, f.words+" on") {
				c.mode = f.mode
			}
		}
	}
	c.text = []string{strings.TrimLeft(strings.TrimPrefix(lines[first].Solid, "$"), gap+" ")}
	for _, line := range lines[first+1:] {
		if announcement := strings.HasPrefix(line.Text, "[") && strings.HasSuffix(line.Text, " on]"); !announcement {
			c.text = append(c.text, line.Solid)
		}
	}
	return c, c.mode != "" || lines[first].Text != "$"
}

var footerModes = []struct {
	sign, words string
	mode        core.Mode
}{
	{"⏸", "manual mode", core.ModeManual}, {"⏸", "plan mode", core.ModePlan}, {"⏵⏵", "accept edits", core.ModeAcceptEdits},
	{"⏵⏵", "auto mode", core.ModeAuto}, {"⏵⏵", "don't ask", core.ModeDontAsk}, {"⏵⏵", "bypass permissions", core.ModeBypass},
}

// footerMode finds a mode anywhere in a line, by its first word, which is all that a narrow pane shows.
func footerMode(line string) (mode core.Mode) {
	// The model writes the descriptions in the list of subagents.
	if text := strings.TrimSpace(line); strings.HasPrefix(text, "●") || strings.HasPrefix(text, "◯") {
		return ""
	}
	for _, f := range footerModes {
		word, _, _ := strings.Cut(f.words, " ")
		if strings.Contains(line, f.sign+" "+word) {
			mode = core.Narrower(mode, f.mode)
		}
	}
	return mode
}

func lastIndex(lines screen.Lines, is func(screen.Line) bool) int {
	for i, line := range slices.Backward(lines) {
		if is(line) {
			return i
		}
	}
	return -1
}
