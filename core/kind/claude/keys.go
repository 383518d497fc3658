package claude

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Interrupts reports whether a key, as tmux names it, can end a turn or the session.
func Interrupts(key string) bool {
	return slices.Contains([]string{"escape", "c-c", "c-g", "c-d", "c-[", "^c", "^g", "^d", "^["}, strings.ToLower(key))
}

var (
	movingKeys = []string{"Up", "Down", "PageUp", "PageDown", "PgUp", "PgDn", "Home", "End", "BSpace", "Escape"}
	// A digit is left out, since it picks a row that the cursor is not on.
	choosingKeys = []string{"Enter", "Space", "Tab", "Left", "Right"}
	// guarded words mark a setting that decides what the agent may do.
	guarded = []string{"permission", "auto mode", "automode", "bypass", "sandbox", "trust", "allow", "approv", "accept edits", "don't ask",
		"auto-continue", "dialog expiry", "messaging", "enable"}
)

// CheckKey refuses a key by which an agent could change its permissions in the menu on screen.
func CheckKey(key, screen string) error {
	letter := len(key) == 1 && unicode.IsLetter(rune(key[0]))
	switch {
	case slices.Contains(movingKeys, key):
		return nil
	case !letter && !slices.Contains(choosingKeys, key):
		return fmt.Errorf("%q is not a key that selfcmd sends; use a letter, or one of %s", key, strings.Join(slices.Concat(movingKeys, choosingKeys), " "))
	}
	// The menu is drawn under the last rule. Its heading and the row under the cursor say what a key would act on.
	menu := screen[max(strings.LastIndex(screen, "▔\n"), 0):]
	lines := strings.Split(strings.ToLower(menu), "\n")
	for i, line := range lines {
		titleOrChoice := i <= 1 || strings.Contains(line, "❯")
		if titleOrChoice && slices.ContainsFunc(guarded, func(word string) bool { return strings.Contains(line, word) }) {
			return errors.New("that would change permissions, which only a person can do")
		}
	}
	return nil
}
