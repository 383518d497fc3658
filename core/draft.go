package core

import (
	"regexp"
	"strings"
	"sync"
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

// Is reports whether the draft is this text and nothing else, as far as a screen can tell.
func (d DraftView) Is(text string) bool {
	text = letters(text)
	// A hint at its arguments follows a command.
	if strings.HasPrefix(text, "/") && strings.HasPrefix(letters(d.Text), text) {
		return true
	}
	pieces := folded().Split(unspaced(d.Text), -1)
	if len(pieces) == 1 && d.Above+d.Below == 0 {
		return letters(pieces[0]) == text
	}
	for _, piece := range pieces {
		if !strings.Contains(text, letters(piece)) {
			return false
		}
	}
	return len(pieces) <= 2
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

// written leaves out the space and the borders that come between the lines of a text.
func written(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '─' && r <= '▟' {
			return -1
		}
		return r
	}, unspaced(text))
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

// letters keeps what no terminal and no composer alters.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || r == '\\' {
			return -1
		}
		return r
	}, text)
}
