package core

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// DraftView is as much of a draft as a screen shows.
type DraftView struct {
	Text string
	// Above and Below count its lines that are scrolled out of sight.
	Above, Below int
}

// ComposerKeys are what to type for a composer's actions. One is empty if no key that can be typed has that action.
type ComposerKeys struct {
	Submit, Stash string
	// File is where a person binds them.
	File string
}

// HoldsDraft reports whether ending the program now would lose something that a person typed.
func (s Screen) HoldsDraft() bool { return s.Composer == Draft || s.Stashed }

// folded is what a composer shows in place of a long paste, once white space is taken out.
var folded = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\.*(Pasted|Truncated)text#[^\]]*\]`) })

// Folded reports whether the draft has a paste whose text is not shown.
func (d DraftView) Folded() bool { return folded().MatchString(unspaced(d.Text)) }

// Is reports whether the draft is certainly this text and nothing else, which is what it takes to erase it.
func (d DraftView) Is(text string) bool {
	return d.Above+d.Below == 0 && !d.Folded() && canonical(d.Text) == canonical(text)
}

// Shows reports whether the draft looks as this text would, just after it was pasted into an empty composer.
func (d DraftView) Shows(text string) bool {
	const longestUnfolded = 800
	want := canonical(text)
	shown := canonical(d.Text)
	pieces := folded().Split(shown, -1)
	hint, hinted := strings.CutPrefix(shown, want)
	switch {
	case strings.HasPrefix(want, "/") && hinted && strings.IndexAny(hint, "[<") == 0:
		return true // a hint at its arguments follows a command
	case shown == want:
		return d.Above+d.Below == 0
	case len(pieces) == 2 && strings.HasPrefix(shown, "[Pasted"):
		lines := strings.Count(text, "\n")
		if lines == 0 {
			return pieces[1] == "" && len(text) > longestUnfolded && !strings.Contains(shown, "+")
		}
		return pieces[1] == "" && strings.Contains(shown, fmt.Sprintf("+%dline", lines))
	case len(pieces) == 2 && d.Above == 0:
		return len(text) > longestUnfolded && pieces[0] != "" && startsWith(want, pieces[0]) && endsWith(want, pieces[1])
	case d.Above > 0:
		return len(pieces) <= 2 && d.Below == 0 && endsWith(want, pieces[len(pieces)-1])
	}
	rest, ok := consume([]rune(want), []rune(shown))
	return ok && len(rest) == 0 && shown != ""
}

// Echoes reports whether a screen whose composer cannot be read has gained the start of a paste, or word of a folded one.
func (s Screen) Echoes(text string, before Screen) bool {
	const enough = 12
	start := []rune(written(text))
	start = start[:min(len(start), enough)]
	shown := written(s.Text)
	earlier := written(before.Text)
	gained := func(part string) bool { return strings.Count(shown, part) > strings.Count(earlier, part) }
	return gained(string(start)) || gained("[Paste")
}

// Contains reports whether all of a text is on the screen.
func (s Screen) Contains(text string) bool { return strings.Contains(written(s.Text), written(text)) }

// imageMark opens what Claude Code shows in place of a pasted image.
const imageMark = "[Image #"

// Omits names what a saved draft lacks, since Claude Code shows only a placeholder for it, or returns "".
func (d DraftView) Omits() string {
	switch {
	case d.Folded():
		return "the text of a long paste"
	case strings.Contains(d.Text, imageMark):
		return "a pasted image"
	}
	return ""
}

// written leaves out the space and the borders that come between the lines of a text.
func written(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '─' && r <= '▟' {
			return -1
		}
		return r
	}, canonical(text))
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

// canonical is a text without what a composer adds or takes away: white space, the backslashes that
// keep it from being a command, and invisible characters. Accents are composed, as Claude Code does.
func canonical(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r == '\\' || unicode.IsSpace(r) || unicode.IsControl(r) || Invisible(r) {
			return -1
		}
		return r
	}, text))
}

// Invisible reports whether a character is one that Claude Code removes from a message.
func Invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) || r == '\u2800'
}

// consume matches what a screen shows against the start of a text, and returns the rest. A screen
// can lose an accent or an emoji that tmux does not know, but never a letter, and it gains nothing.
func consume(text, shown []rune) (rest []rune, ok bool) {
	mayBeLost := func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for len(text) > 0 {
		if len(shown) > 0 && shown[0] == text[0] {
			shown = shown[1:]
		} else if !mayBeLost(text[0]) {
			break
		}
		text = text[1:]
	}
	return text, len(shown) == 0
}

func startsWith(text, shown string) bool {
	_, ok := consume([]rune(text), []rune(shown))
	return ok
}

func endsWith(text, shown string) bool {
	backwards := func(s string) []rune {
		runes := []rune(s)
		slices.Reverse(runes)
		return runes
	}
	_, ok := consume(backwards(text), backwards(shown))
	return ok
}
