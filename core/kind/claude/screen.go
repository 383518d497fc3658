package claude

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"waterbear/core"
	"waterbear/core/kind/screen"
	"waterbear/core/machine/home"
)

// startUpDialogs are shown before there is a registry entry or any hook.
var startUpDialogs = []core.Field{
	{Label: "Trust this folder?", Value: "the folder is not trusted yet"},
	{Label: "Do you trust the files in this folder", Value: "the folder is not trusted yet"},
	{Label: "Detected a custom API key", Value: "Claude Code asks whether to use the API key"},
	{Label: "MCP server found", Value: "Claude Code asks about a new MCP server"},
	{Label: "MCP servers found", Value: "Claude Code asks about new MCP servers"},
	{Label: "Settings Error", Value: "a settings file has an error"},
	{Label: "Configuration error", Value: ".claude.json has an error"},
	{Label: "Resume this conversation?", Value: "Claude Code asks whether to resume this conversation"},
	{Label: "Adding a new directory", Value: "Claude Code asks about an added folder"},
	{Label: "Resume from summary", Value: "Claude Code asks whether to resume from a summary"},
	{Label: "Bypass Permissions mode", Value: "Claude Code asks to confirm bypass mode"},
	{Label: "Select login method", Value: "Claude Code needs a login"},
	{Label: "Choose the text style", Value: "Claude Code has not been set up yet"},
	{Label: "enter to confirm", Value: "a start-up dialog is open"},
	{Label: "esc to c", Value: "a start-up dialog is open"},
}

func isRule(l screen.Line) bool { return strings.HasPrefix(l.Text, "───") }

// ReadScreen finds the composer and the permission mode beside it, or else a start-up dialog.
func ReadScreen(captured string) core.Screen {
	lines := screen.Parse(captured)
	s := core.Screen{Read: true, Text: lines.Text()}
	if c, found := composerOf(lines); found {
		c.describe(&s)
		s.Again = strings.Contains(s.Text, "review your prompt") // after it has removed invisible characters
		s.Cancelled = slices.ContainsFunc(lines, func(l screen.Line) bool { return strings.HasSuffix(l.Text, "   Pending wakeup cancelled") })
		s.LoggedIn = !s.LoggedOut
		s.Expiry = expiryOf(lines)
		return s
	}
	s.Asks = slices.ContainsFunc(lines, func(l screen.Line) bool {
		m := optionLine().FindStringSubmatch(l.Text)
		return m != nil && m[1] != ""
	})
	if s.Asks {
		s.Dialog = "a dialog is open"
	}
	s.Rewinding = slices.ContainsFunc(lines, func(l screen.Line) bool { return strings.TrimSpace(l.Text) == "Rewind" })
	s.Suspended = slices.ContainsFunc(lines, func(l screen.Line) bool { return strings.HasPrefix(l.Text, "Claude Code is suspended") })
	flat := strings.ToLower(core.Line(s.Text))
	for _, d := range startUpDialogs {
		if strings.Contains(flat, strings.ToLower(d.Label)) {
			s.Dialog = d.Value
			break
		}
	}
	return s
}

// expiryOf finds the warning that a login is about to expire. What the agent says is indented.
func expiryOf(lines screen.Lines) string {
	for _, l := range lines {
		if rest, ok := strings.CutPrefix(l.Text, "⚠ Your login expires"); ok {
			return core.Excerpt("the login expires"+rest, 100)
		}
	}
	return ""
}

var optionLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(❯ )?\s*([1-9])\. (.*)$`) })

// ReadDialog reads a dialog with numbered choices. Its ID covers every word of it but not
// the cursor, and salt, which tells it from the same question asked again.
func ReadDialog(captured, salt string) (core.Dialog, bool) {
	lines := screen.Parse(captured)
	first := -1
	for i, line := range lines {
		if m := optionLine().FindStringSubmatch(line.Text); m != nil && m[2] == "1" {
			first = i
		}
	}
	if _, found := composerOf(lines); first < 0 || found {
		return core.Dialog{}, false
	}
	if typing := slices.ContainsFunc(lines[first:], func(l screen.Line) bool { return l.Caret }); typing {
		return core.Dialog{}, false // a digit would land in the text field
	}
	var d core.Dialog
	var cursor bool
	d.Choices, cursor = choicesOf(lines[first:])
	start := first
	for ; start == 0 || !isRule(lines[start-1]); start-- {
		if start == 0 { // its top has scrolled away, so nobody could be shown all of it
			return core.Dialog{}, false
		}
	}
	d.Text = strings.TrimSpace(strings.NewReplacer("╌", "", "❯", " ").Replace(lines[start:first].Text()))
	d.ID = home.Tag(salt + core.Line(d.Text) + strings.Join(d.Choices, "\n"))
	return d, cursor && len(d.Choices) > 1 && !slices.ContainsFunc(d.Choices, isCheckbox)
}

// textFields open the choices that are fields to type in.
var textFields = []string{"Type something", "Tell Claude what to change", "Type here to tell Claude"}

// choicesOf reads numbered choices, with the lines that they wrap onto, and reports whether the
// cursor is on one. It stops at a text field, where a digit would be typed and not chosen.
func choicesOf(lines screen.Lines) (choices []string, cursor bool) {
	for _, line := range lines {
		m := optionLine().FindStringSubmatch(line.Text)
		switch next := m != nil && int(m[2][0]-'0') == len(choices)+1; {
		case next && hasPrefixIn(m[3], textFields), !next && !strings.HasPrefix(line.Text, "    "):
			return choices, cursor
		case next:
			choices = append(choices, m[3])
			cursor = cursor || m[1] != ""
		default:
			choices[len(choices)-1] += "\n" + strings.TrimSpace(line.Text)
		}
	}
	return choices, cursor
}

// isCheckbox marks a question that takes several choices, where a digit ticks one and answers nothing.
func isCheckbox(choice string) bool {
	mark := []rune(choice)
	return len(mark) > 2 && mark[0] == '[' && mark[2] == ']'
}
