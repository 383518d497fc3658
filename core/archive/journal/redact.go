package journal

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const hidden = "[redacted]"

var (
	// knownSecret has the forms that are secrets wherever they stand.
	knownSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			`-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(-----END [A-Z ]*-----|$)`,
			`\b(sk|rk)[-_][\w-]{16,}`, `\b(gh[pousr]|github_pat|npm|hf)_\w{12,}`, `\b(glpat|xox[a-z]|xapp)-[\w-]{10,}`,
			`(hooks\.slack\.com/services|discord(app)?\.com/api/webhooks)/\S+`, `\b\d{8,}:AA[\w-]{20,}`,
			`\b(AKIA|ASIA)[A-Z0-9]{16}\b`, `\bAIza[\w-]{20,}`, `\beyJ[\w-]{10,}(\.[\w-]*)*`, `AGE-SECRET-KEY-\w+`,
		}, "|"))
	})
	// namedSecret has what comes before a value in its first group, and the value in its second.
	namedSecret = sync.OnceValue(func() *regexp.Regexp {
		const name = `(?:api[ _-]?key|[_-]key|secret|token|pass(?:word|wd|phrase)|pwd)`
		return regexp.MustCompile(`(?i)(` + name + `[*_\x60"'\\]*(?: ?[:=]| is| was)?[*_\x60"'\\ ]*|\b(?:bearer|basic) |(?:-u|--user)[ =]["']?[^\s:]+:|://[^/\s:@]*:)([^\s"'\x60\\@,;]{6,})`)
	})
	longWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+_=]{24,}`) })
)

// redact hides what looks like a credential. A note loses little by a false alarm, so it leans that way.
func redact(text string) string {
	text = knownSecret().ReplaceAllString(text, hidden)
	text = namedSecret().ReplaceAllStringFunc(text, func(match string) string {
		m := namedSecret().FindStringSubmatch(match)
		if secretValue(m[1], m[2]) {
			return m[1] + hidden
		}
		return match
	})
	return longWord().ReplaceAllStringFunc(text, func(word string) string {
		if random(word) {
			return hidden
		}
		return word
	})
}

// secretValue tells a value from the next word of a sentence, a number or a variable.
func secretValue(before, value string) bool {
	joined := unicode.IsLetter(rune(before[len(before)-1]))
	assigned := strings.ContainsAny(before, ":=")
	switch {
	case joined || strings.ContainsAny(value[:1], "$<{[/~") || !strings.ContainsFunc(value, unicode.IsLetter):
		return false
	case assigned:
		return true
	}
	return strings.ContainsFunc(value, unicode.IsDigit)
}

// random reports whether a long word switches between letters and digits, or cases, more often than a name would.
func random(word string) bool {
	class := func(r byte) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit}, func(is func(rune) bool) bool { return is(rune(r)) })
	}
	switches := 0
	for i := 1; i < len(word); i++ {
		if class(word[i]) != class(word[i-1]) {
			switches++
		}
	}
	return strings.ContainsFunc(word, unicode.IsDigit) && switches*4 >= len(word)
}
