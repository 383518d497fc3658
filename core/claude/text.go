package claude

import (
	"slices"
	"strings"
	"unicode"

	"waterbear/core"
)

// Disarm makes a message plain text. Even when pasted, a leading ! runs a shell command with no
// permission prompt, a leading /word is a command, and a bare "exit" quits. Claude Code
// removes invisible characters, so a backslash has to do.
func Disarm(text string) string {
	text = strings.TrimSpace(strings.TrimLeftFunc(text, func(r rune) bool { return invisible(r) || unicode.IsSpace(r) }))
	word, _, _ := strings.Cut(Visible(text), " ")
	switch {
	case strings.HasPrefix(text, "!"):
		return " " + text
	case strings.HasPrefix(word, "/") && !strings.Contains(word[1:], "/"),
		slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, Visible(text)):
		return `\` + text
	}
	return text
}

func invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) || r == '\u2800'
}

// Visible is a message on one line, as Claude Code sees it once it has removed invisible characters.
func Visible(text string) string {
	return core.Line(strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text))
}

// Harmless lists the commands that an agent may give itself or another: they show things or
// tidy the context, and neither change permissions nor choose a conversation.
var Harmless = []string{"/compact", "/context", "/cost", "/effort", "/help", "/hooks", "/config", "/mcp", "/model", "/rename",
	"/status", "/usage", "/stats", "/tasks", "/skills", "/doctor", "/release-notes", "/reload-plugins", "/theme", "/clear", "/exit"}
