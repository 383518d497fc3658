package core

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// MaxText is the largest wake, ring or message, in bytes.
const MaxText = 64 << 10

// sequence matches colours, cursor movements, titles and links that are whole within one line. Of anything
// else only the ESC is dropped: a terminal would hide all that follows it, up to an end that may never come.
var sequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[!-/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9AB])`)
})

// Spelled is Clean for text in which nothing may be hidden, such as a diff: each ESC is shown as a sign.
func Spelled(s string) string { return Clean(strings.ReplaceAll(s, "\x1b", "␛")) }

// Clean removes everything that could drive a terminal, and keeps newlines and tabs.
func Clean(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if strings.ContainsRune(s, ansi.ESC) {
		s = sequence().ReplaceAllString(s, "")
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

// Describe puts words before an error's, and is empty if there is no error.
func Describe(what string, err error) string {
	if err == nil {
		return ""
	}
	return what + err.Error()
}
