// Package prompt keeps a message from acting as a command. Agent programs share the signs for those: /, ! and @.
package prompt

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"waterbear/core"
)

// Disarm makes a message plain text. Even when pasted, a leading ! runs a shell command with no
// permission prompt, a leading /word is a command, a bare "exit" quits, and an @path or the path of
// an image reads that file. Claude Code removes invisible characters, so a backslash has to do.
func Disarm(text string) string {
	text = strings.TrimSpace(strings.TrimLeftFunc(text, func(r rune) bool { return core.Invisible(r) || unicode.IsSpace(r) }))
	text = escapeMentions(text)
	word, _, _ := strings.Cut(Visible(text), " ")
	isCommand := strings.HasPrefix(word, "/") && !strings.Contains(word[1:], "/")
	switch {
	case isImagePath(text): // a backslash does not help here
		return "`" + text + "`"
	case strings.HasPrefix(text, "!"):
		return " " + text
	case isCommand || slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, Visible(text)):
		return `\` + text
	}
	return text
}

// escapeMentions puts a backslash before each @ that could open the name of a file. One inside a
// word, as in an address, cannot, and neither can the @@ of a diff.
func escapeMentions(text string) string {
	var out strings.Builder
	before := ' '
	for i, r := range text {
		isASCIISign := before > ' ' && before <= '~'
		joined := isASCIISign || unicode.IsLetter(before) || unicode.IsDigit(before)
		if r == '@' && !joined && namesSomething(text[i:]) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		if !core.Invisible(r) {
			before = r
		}
	}
	return out.String()
}

func namesSomething(mention string) bool {
	rest := strings.TrimLeft(mention, "@")
	return rest != "" && rest[0] > ' '
}

// isImagePath reports whether a paste looks like files that were dropped on the terminal.
func isImagePath(text string) bool {
	text = strings.Trim(Visible(text), `'"\`)
	return strings.HasPrefix(text, "/") && slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"}, strings.ToLower(path.Ext(text)))
}

// Visible is a message on one line, as Claude Code sees it once it has removed invisible characters.
func Visible(text string) string {
	return core.Line(strings.Map(func(r rune) rune {
		if core.Invisible(r) {
			return -1
		}
		return r
	}, text))
}

// harmless lists the commands that an agent may give itself or another: they show things or
// tidy the context, and neither change permissions nor choose a conversation.
var harmless = []string{"/compact", "/context", "/cost", "/effort", "/help", "/hooks", "/config", "/mcp", "/model", "/rename",
	"/status", "/usage", "/stats", "/tasks", "/skills", "/doctor", "/release-notes", "/reload-plugins", "/theme", "/clear", "/exit"}

// takeArguments are those of them that stay harmless with one. With one, /mcp or /config changes a setting.
var takeArguments = []string{"/compact", "/effort", "/model", "/rename"}

// Text is what to paste for a message. The space at its end closes a pop-up of completions, and
// stops a final backslash from taking the Enter.
func Text(message string, command bool) string {
	if !command || !CommandOf(message).Acts {
		message = Disarm(message)
	}
	return message + " "
}

// CommandOf says what a text would do if it were typed as it is.
func CommandOf(text string) core.Command {
	c := core.Command{ReadsFile: escapeMentions(text) != text}
	text = Visible(text)
	word, _, _ := strings.Cut(text, " ")
	c.Shell = strings.HasPrefix(word, "!")
	isSlash := strings.HasPrefix(word, "/")
	c.Acts = isSlash || c.Shell
	unlisted := isSlash && !slices.Contains(harmless, word)
	sets := isSlash && word != text && !slices.Contains(takeArguments, word)
	c.Ends = word == "/clear" || word == "/exit"
	if unlisted || sets {
		c.Risky = core.Excerpt(text, 40)
		c.Safe = strings.Join(harmless, " ") + ", with arguments only for " + strings.Join(takeArguments, " ")
	}
	return c
}
