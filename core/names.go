package core

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"uuid"
)

// MaxName is the longest agent name.
const MaxName = 64

// CheckName refuses a name that tmux or the file system would alter.
func CheckName(name string) error {
	if len(name) > MaxName || !namePattern.MatchString(name) {
		return fmt.Errorf("%q cannot be a name: use up to %d of a-z, A-Z, 0-9, _ and -, and do not start with -", Excerpt(name, 80), MaxName)
	}
	return nil
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)

// SuggestName turns a title or a folder's name into a valid agent name.
func SuggestName(from string) string {
	words := strings.FieldsFunc(strings.ToLower(from), func(r rune) bool {
		sign := !unicode.IsLetter(r) && !unicode.IsDigit(r)
		return r > unicode.MaxASCII || sign
	})
	if len(words) == 0 {
		return "agent"
	}
	name := strings.Join(words, "-")
	return name[:min(len(name), 24)]
}

// IsUUID reports whether an id is a UUID in its usual form, and so is safe as the name of a file.
func IsUUID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && strings.EqualFold(parsed.String(), id)
}
