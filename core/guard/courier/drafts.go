package courier

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"waterbear/core"
)

// Saved is what became of a body's drafts.
type Saved struct {
	File string
	// Notes are for the agent's history.
	Notes []string

	texts []string
}

// add saves one more draft beside those before it, and reports whether it is safe.
func (s *Saved) add(t Terminal, a core.Agent, text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return true
	}
	s.texts = append(s.texts, text)
	all := strings.Join(s.texts, "\n\n")
	file, err := t.SaveDraft(a, s.File, all+"\n")
	if err != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("its draft %q could not be saved: %v", core.Excerpt(text, 300), err))
		return false
	}
	s.File = file
	s.Notes = []string{"its draft is saved in " + file}
	if omitted := (core.DraftView{Text: all}).Omits(); omitted != "" {
		s.Notes[0] = "its draft had " + omitted + ", which is lost, since Claude Code does not show it. The rest is saved in " + file
	}
	return true
}

// SaveDrafts saves what a person has typed into a body that is about to be ended, a stashed draft included.
func (t *Typist) SaveDrafts() (saved Saved) {
	defer t.keyboard.remember(t.agent, func(m *memory) { m.draftsSaved = time.Now() })
	last := t.keyboard.recall().composer
	s := t.uncover(last)
	if s.Composer == core.NoComposer {
		saved.add(t.terminal, t.agent, last.Draft.Text)
		if last.Stashed {
			saved.Notes = append(saved.Notes, "a stashed draft could not be saved, since the composer was out of view")
		}
		return saved
	}
	if holdsDraft(s) {
		if !t.takeDraft(&saved, s) {
			return saved
		}
		s = t.screen() // only an empty composer tells of a stash
	}
	if key := t.terminal.Keys(t.agent).Stash; s.Stashed && key != "" && !t.dialogOpen(s) && t.keys(key) == nil {
		if s, shown := t.until(holdsDraft); shown {
			t.takeDraft(&saved, s)
		}
	}
	return saved
}

// takeDraft saves the draft on a screen and, if that works, erases it.
func (t *Typist) takeDraft(saved *Saved, s core.Screen) (safe bool) {
	text := t.wholeDraft(s)
	safe = saved.add(t.terminal, t.agent, text)
	if safe {
		t.erase(2 * utf8.RuneCountInString(text))
	}
	return safe
}

// uncover leaves the Ctrl+O view, which is all that hides the composer of an idle body, if there was a draft under it.
func (t *Typist) uncover(last core.Screen) core.Screen {
	const escape = "\x1b"
	s := t.screen()
	covered := s.Read && s.Composer == core.NoComposer
	if covered && last.HoldsDraft() && t.report(s).State == core.Idle && t.keys(escape) == nil {
		s, _ = t.until(func(s core.Screen) bool { return s.Composer != core.NoComposer })
	}
	return s
}

// wholeDraft scrolls through a draft that is taller than its box. The cursor is among the lines
// in view, so it never leaves the draft for the history.
func (t *Typist) wholeDraft(s core.Screen) string {
	var lines []string
	s = t.scroll(s, &lines, "\x1b[A", func(d core.DraftView) int { return d.Above })
	t.scroll(s, &lines, "\x1b[B", func(d core.DraftView) int { return d.Below })
	return strings.Join(lines, "\n")
}

// scroll presses an arrow until no line is hidden on that side, and notes each line that it sees.
func (t *Typist) scroll(s core.Screen, lines *[]string, arrow string, hidden func(core.DraftView) int) core.Screen {
	for stalls := 0; holdsDraft(s); {
		d := s.Draft
		shown := strings.Split(d.Text, "\n")
		*lines = append(*lines, make([]string, max(d.Above+len(shown)-len(*lines), 0))...)
		copy((*lines)[d.Above:], shown)
		// The first keys may only move the cursor to the edge of the box.
		if hidden(d) == 0 || stalls > len(shown) || t.dialogOpen(s) || t.keys(strings.Repeat(arrow, min(hidden(d), len(shown)))) != nil {
			break
		}
		s = t.Settled()
		stalls++
		if s.Draft != d {
			stalls = 0
		}
	}
	return s
}
