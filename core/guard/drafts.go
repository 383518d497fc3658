package guard

import (
	"strings"
	"unicode/utf8"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
)

// noteDraft remembers what the composer last showed, and saves it if the body has died with a draft.
func (k *keeper) noteDraft(o core.Observation, died bool) {
	if o.Screen.Composer != core.NoComposer {
		k.lastComposer = o.Screen
	}
	if !died {
		return
	}
	if s := k.lastComposer; s.Composer == core.Draft && k.agent.Run.Last.Crash {
		k.saveDrafts(s.Draft.Text)
	}
	k.lastComposer = core.Screen{}
}

// rescueDrafts saves what a person has typed into a body that is about to be ended, a stashed draft included.
func (k *keeper) rescueDrafts() {
	program, err := k.g.Kind(k.agent)
	if err != nil || !program.Traits().Native || k.agent.Run.Body.Ready.IsZero() {
		return
	}
	s := k.g.Capture(k.g.ctx, k.agent, program)
	covered := s.Read && s.Composer == core.NoComposer
	// Only the Ctrl+O view hides the composer of an idle body, and Esc leaves it.
	if covered && k.lastComposer.HoldsDraft() && program.Report(k.g.ctx, k.agent, s).State == core.Idle && k.pressKeys("\x1b") == nil {
		s, _ = k.until(program, func(s core.Screen) bool { return s.Composer != core.NoComposer })
	}
	if s.Composer == core.NoComposer {
		if k.lastComposer.Stashed {
			k.note("a stashed draft could not be saved, since the composer was out of view")
		}
		k.saveDrafts(k.lastComposer.Draft.Text)
		return
	}
	var drafts []string
	if s.Composer == core.Draft {
		drafts = append(drafts, k.wholeDraft(program, s))
		if !k.saveDrafts(drafts...) {
			return
		}
		k.erase(program, 2*utf8.RuneCountInString(drafts[0])) // only an empty composer tells of a stash
		s = k.g.Capture(k.g.ctx, k.agent, program)
	}
	if key := k.composerKeys(program).Stash; s.Stashed && key != "" && !k.dialogOpen(program, s) && k.pressKeys(key) == nil {
		if s, shown := k.until(program, func(s core.Screen) bool { return s.Composer == core.Draft }); shown {
			k.saveDrafts(append(drafts, k.wholeDraft(program, s))...)
		}
	}
}

// wholeDraft scrolls through a draft that is taller than its box. The cursor is among the lines
// in view, so it never leaves the draft for the history.
func (k *keeper) wholeDraft(program kind.Kind, s core.Screen) string {
	const up, down = "\x1b[A", "\x1b[B"
	var lines []string
	for _, key := range []string{up, down} {
		for stalls := 0; s.Composer == core.Draft; {
			shown := strings.Split(s.Draft.Text, "\n")
			lines = append(lines, make([]string, max(s.Draft.Above+len(shown)-len(lines), 0))...)
			copy(lines[s.Draft.Above:], shown)
			hidden := s.Draft.Above
			if key == down {
				hidden = s.Draft.Below
			}
			if hidden == 0 || k.dialogOpen(program, s) || k.pressKeys(strings.Repeat(key, min(hidden, len(shown)))) != nil {
				break
			}
			// The first keys may only move the cursor to the edge of the box.
			before := s.Draft
			s = k.settled(program)
			if s.Draft != before {
				stalls = 0
			} else if stalls++; stalls > len(shown) {
				break
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// saveDrafts writes the drafts of the body that is ending to one file, and says where.
func (k *keeper) saveDrafts(drafts ...string) bool {
	text := strings.TrimSpace(strings.Join(drafts, "\n\n"))
	if text == "" {
		return true
	}
	path := k.g.Store.Files(k.id, "drafts", k.g.Now().Format("20060102-150405")+".txt")
	if err := home.Write(path, []byte(text+"\n")); err != nil {
		k.note("its draft could not be saved: " + rootCause(err).Error())
		return false
	}
	line := "its draft is saved in " + path
	if (core.DraftView{Text: text}).Folded() {
		line += ", without the text of a long paste, which Claude Code does not show"
	}
	if k.agent.Run.Draft != path {
		k.agent.Run.Draft = path
		k.note(line)
	}
	return true
}

// draftSince tells a person of a draft that was saved after this one.
func (k *keeper) draftSince(before string) []string {
	if k.agent.Run.Draft == before {
		return nil
	}
	return []string{"The draft in its composer is saved in " + k.agent.Run.Draft}
}
