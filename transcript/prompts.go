package transcript

import (
	"regexp"
	"slices"
	"strings"
)

const (
	planOpening = "Implement the following plan:"
	interrupted = "[Request interrupted"
)

var pasteTag = regexp.MustCompile(`</?pasted_content[^>]*>`)

// notProse opens user text that Claude Code wrote itself.
var notProse = []string{
	"<command-", "<local-command-", "<bash-", "<ide_", "<system-reminder>", "<task-notification>",
	"<fork-source>", interrupted, "Caveat: The messages below", "[waterbear] ",
	"Stop hook feedback:", "Operation stopped by hook", "UserPromptSubmit operation blocked", "<teammate-message", "<cross-session-message",
}

// hookNotice opens what older versions wrote for a hook's output, such as <user-prompt-submit-hook>.
func hookNotice(text string) bool {
	tag, _, closed := strings.Cut(text[:min(len(text), 40)], ">")
	return closed && strings.HasPrefix(tag, "<") && strings.Contains(tag, "-hook")
}

// Typed returns the words that a person typed in this row, or "".
func (r *Row) Typed() string {
	automatic := r.Origin != "" && r.Origin != "human"
	if r.Type != "user" || r.Meta || r.Sidechain || r.Summary || automatic {
		return ""
	}
	texts, toolResult := r.texts()
	if toolResult {
		return ""
	}
	return proseOf(texts, r.Source == "typed")
}

// Request is Typed, and also takes a command with its arguments, and a message that was typed during a turn.
func (r *Row) Request() string {
	if r.Type == "attachment" {
		return r.queued()
	}
	if text := r.Typed(); text != "" || r.Type != "user" || r.Meta || r.Sidechain {
		return text
	}
	text := r.Text()
	// Claude Code's own commands name themselves first, and without arguments ask nothing.
	custom := strings.HasPrefix(text, "<command-message>")
	given := strings.HasPrefix(text, "<command-name>") && between(text, "command-args") != ""
	if custom || given {
		return strings.TrimSpace(commandIn(text))
	}
	return ""
}

func (r *Row) queued() string {
	a := r.attachment
	byPerson := slices.Contains([]string{"", "human"}, a.Get("origin.kind").Str) && slices.Contains([]string{"", "prompt"}, a.Get("commandMode").Str)
	if a.Get("type").Str != "queued_command" || !byPerson || r.Sidechain || a.Get("isMeta").Bool() {
		return ""
	}
	texts := []string{a.Get("prompt").Str}
	for _, block := range a.Get("prompt.#.text").Array() {
		texts = append(texts, block.Str)
	}
	return proseOf(texts, true)
}

func between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	value, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(value)
}

// commandIn is the command in a row's text, as it was typed.
func commandIn(text string) string {
	return between(text, "command-name") + " " + between(text, "command-args")
}

func proseOf(texts []string, typed bool) string {
	var prose []string
	for _, text := range texts {
		if strings.Contains(text, "<pasted_content") {
			text = pasteTag.ReplaceAllString(text, "")
		}
		text = strings.TrimSpace(text)
		plan := !typed && strings.HasPrefix(text, planOpening)
		machine := plan || hookNotice(text)
		for _, prefix := range notProse {
			machine = machine || strings.HasPrefix(text, prefix)
		}
		if !machine && text != "" {
			prose = append(prose, text)
		}
	}
	return strings.Join(prose, "\n")
}

// Prompt returns the text of a row that starts or joins a turn, whoever sent it.
func (r *Row) Prompt() (string, bool) {
	switch {
	case r.Sidechain:
		return "", false
	case r.Type == "attachment":
		if r.attachment.Get("type").Str != "queued_command" {
			return "", false
		}
		return r.attachment.Get("prompt").String(), true
	case r.Type != "user":
		return "", false
	case r.Origin != "" || r.Source != "":
		return r.Text(), true
	}
	text := r.Typed()
	return text, text != ""
}
