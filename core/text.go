package core

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// MaxText is the largest wake, ring or message, in bytes.
const MaxText = 64 << 10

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

// Clean removes everything that could drive a terminal, and keeps newlines and tabs.
func Clean(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if strings.ContainsRune(s, ansi.ESC) {
		s = ansi.Strip(s)
	}
	return strings.Map(func(r rune) rune {
		overrides := r >= 0x202a && r <= 0x202e
		isolates := r >= 0x2066 && r <= 0x2069
		unseen := unicode.IsControl(r) || overrides || isolates
		if r != '\n' && r != '\t' && unseen {
			return -1
		}
		return r
	}, s)
}

// Line is Clean, on one line, with white space collapsed.
func Line(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }

// Excerpt is Line, cut to a width in terminal cells.
func Excerpt(s string, width int) string {
	if most := width * 16; len(s) > most {
		s = strings.ToValidUTF8(s[:most], "")
	}
	s = Line(s)
	if len(s) <= width {
		return s
	}
	return ansi.Truncate(s, width, "…")
}

// Span writes a duration in its largest unit: 5s, 12m, 3h, 40d.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// Count writes a number with its noun: "1 agent", "2 agents".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Compact writes a large number briefly: 950, 12k, 3.4M.
func Compact(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1fG", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}

// Stamp writes a time for people, in the local zone.
func Stamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// ParseWhen reads a local date and time, or how long ago: 90m, 2h, 3d.
func ParseWhen(text string, now time.Time) (time.Time, bool) {
	text = strings.TrimSuffix(strings.TrimSpace(text), " ago")
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, true
		}
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(number, 10, 12)
		return now.AddDate(0, 0, -int(days)), err == nil
	}
	ago, err := time.ParseDuration(text)
	return now.Add(-ago), err == nil && ago >= 0
}

// Matches reports whether every word of a query is in one of the fields, whatever the case.
func Matches(query string, fields ...string) bool {
	text := strings.ToLower(strings.Join(fields, "\n"))
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// Expand makes a path absolute, with ~ as the user's home and other paths relative to base.
func Expand(path, home, base string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Describe puts words before an error's, and is empty if there is no error.
func Describe(what string, err error) string {
	if err == nil {
		return ""
	}
	return what + err.Error()
}

// Abbreviate writes the home folder in a path as ~.
func Abbreviate(path, home string) string {
	rest, ok := strings.CutPrefix(path, home)
	wholeName := rest == "" || rest[0] == '/'
	if ok && home != "" && wholeName {
		return "~" + rest
	}
	return path
}
