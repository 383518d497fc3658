package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/transcript"
	"waterbear/tui/look"
)

func unspaced(lines ...string) string {
	return strings.Join(strings.Fields(ansi.Strip(strings.Join(lines, ""))), "")
}

func TestNothingIsLostAtAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([a-z語-]{1,70} {1,3}){1,12}`).Draw(t, "text")
		width := rapid.IntRange(20, 90).Draw(t, "width")
		a := &app{Theme: look.For(false)}
		screen, _ := (&live{app: a, frame: core.Frame{Text: "\x1b[38;5;153m" + text}}).lines(width, 5)
		_, asked, _ := (&question{app: a, dialog: core.Dialog{Text: text}}).view(width, 200)
		for _, lines := range [][]string{screen, asked, look.Wrap(text, width)} {
			if unspaced(lines...) != unspaced(text) || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > width }) {
				t.Fatalf("got %q", lines)
			}
		}
	})
}

func TestTheCursorFollowsAFoldedRow(t *testing.T) {
	l := live{app: &app{}, frame: core.Frame{Text: "\n\n" + strings.Repeat("─", 80) + "\n" + strings.Repeat("x", 30), Cursor: &core.Cell{X: 30, Y: 3}}}
	if lines, cursor := l.lines(20, 3); len(lines) != 3 || *cursor != (core.Cell{X: 10, Y: 2}) {
		t.Errorf("got %v in %q", cursor, lines)
	}
}

func TestADarkThemesChoiceShowsOnALightTerminal(t *testing.T) {
	const row = "\x1b[38;5;153m❯ 1. Yes\x1b[m"
	if got := look.For(false).Legible(row); strings.Contains(got, "153") || ansi.Strip(got) != "❯ 1. Yes" {
		t.Errorf("on light: %q", got)
	}
	if got := look.For(true).Legible(row); !strings.Contains(got, "153") {
		t.Errorf("on dark: %q", got)
	}
}

func TestKeyBytes(t *testing.T) {
	for key, want := range map[tea.Key]string{
		{Code: 'a', Text: "語"}: "語", {Code: tea.KeyEnter}: "\r", {Code: tea.KeyEscape}: "\x1b", {Code: tea.KeyBackspace}: "\x7f",
		{Code: 'c', Mod: tea.ModCtrl}: "\x03", {Code: '_', Mod: tea.ModCtrl}: "\x1f", {Code: 'b', Mod: tea.ModAlt}: "\x1bb",
		{Code: tea.KeyTab, Mod: tea.ModShift}: "\x1b[Z", {Code: tea.KeyEnter, Mod: tea.ModShift}: "\n",
		{Code: tea.KeyUp}: "\x1b[A", {Code: tea.KeyLeft, Mod: tea.ModCtrl}: "\x1b[1;5D", {Code: tea.KeyDelete}: "\x1b[3~",
		{Code: '1', Mod: tea.ModCtrl}: "", {Code: tea.KeyCapsLock}: "",
	} {
		if got := keyBytes(key); got != want {
			t.Errorf("%s: got %q", key, got)
		}
	}
}

func TestKeysStopWhenTheBodyIsReplaced(t *testing.T) {
	s := fleet()
	m := show(t, 100, 30, s, "t", "a", "b")
	s.Agents[2].PID++
	m.Update(s)
	m.Update(tea.KeyPressMsg{Text: "s"})
	if len(m.typing.queue) > 0 || m.overlay != nil || !strings.Contains(m.footer(), "keys go nowhere") {
		t.Errorf("queued %v, with %T open", m.typing.queue, m.overlay)
	}
}

// Turns serves a conversation of 1,000 messages, each at the offset of its number.
func (*recorder) Turns(_ context.Context, p api.Paging) (page transcript.Page, _ error) {
	end := cmp.Or(p.Before, 1000)
	page.Start = max(end-100, 0)
	if p.Since != nil {
		page.Start = *p.Since
	}
	for at := page.Start; at < end; at++ {
		page.Messages = append(page.Messages, transcript.Message{From: transcript.Assistant, Text: fmt.Sprintf("answer %d.", at)})
	}
	return page, nil
}

func TestTheReaderLoadsWhatItNeeds(t *testing.T) {
	r := show(t, 80, 24, fleet()).newReader(core.AgentView{Name: "max"})
	want := func(text string, loaded int) {
		t.Helper()
		for load := r.load(); load != nil; load = r.load() {
			load().(pageMsg).add()
		}
		if got := unspaced(r.view(60, 10)...); !strings.Contains(got, text) || len(r.entries) != loaded {
			t.Errorf("got %s, of %d", got, len(r.entries))
		}
	}
	want("answer999.", 100)
	r.scroll(-180)
	want("answer905.", 200)
	r.stale = true
	want("answer905.", 200)
	r.startFind()
	r.typeFind(tea.PasteMsg{Content: "ANSWER 42."})
	want("answer42.", 1000)
	r.toStart()
	want("answer0.", 1000)
	if got := r.answer(); got != "answer 4." {
		t.Errorf("would copy %q", got)
	}
}
