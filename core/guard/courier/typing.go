package courier

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"waterbear/core"
	"waterbear/core/api"
)

// drawTime is how long a program gets to show the effect of what was typed.
const drawTime = 3 * time.Second

var (
	errDraft  = api.Fail(api.Occupied, "its composer holds a draft")
	errDialog = api.Fail(api.Modal, "a dialog is open")
	errHidden = api.Fail(api.Modal, "its composer is out of view, behind a menu or the Ctrl+O view, or in too small a pane")
	// errNoPrompt may pass, as when Codex redraws after /new.
	errNoPrompt = api.Fail(api.Occupied, "its screen does not match its kind's `empty` pattern, so typing could spoil a draft")
)

// Passing reports whether a refusal to type may end by itself.
func Passing(err error) bool {
	return errors.Is(err, errDraft) || errors.Is(err, errDialog) || errors.Is(err, errHidden) || errors.Is(err, errNoPrompt)
}

// Typist types into one body, looking before each key.
type Typist struct {
	ctx      context.Context //nolint:containedctx // it ends with the job, or with the body
	keyboard *Keyboard
	terminal Terminal
	agent    core.Agent
	traits   core.Traits
}

func (t *Typist) screen() core.Screen { return t.terminal.Screen(t.ctx, t.agent) }

func (t *Typist) report(s core.Screen) core.Report { return t.terminal.Report(t.ctx, t.agent, s) }

func (t *Typist) keys(keys string) error { return t.terminal.Type(t.ctx, t.agent, keys) }

// until reads the screen until it passes a test, and returns the last reading.
func (t *Typist) until(is func(core.Screen) bool) (s core.Screen, ok bool) {
	deadline := time.Now().Add(drawTime)
	for wait := 2 * time.Millisecond; ; wait = min(wait*3/2, 100*time.Millisecond) {
		s = t.screen()
		ok = s.Read && is(s)
		if ok || !s.Read || time.Now().After(deadline) {
			return s, ok
		}
		time.Sleep(wait)
	}
}

// Settled returns the screen once it has stopped changing. A spinner never does.
func (t *Typist) Settled() (s core.Screen) {
	for range 10 {
		time.Sleep(60 * time.Millisecond)
		last := s
		s = t.screen()
		if s == last {
			break
		}
	}
	return s
}

// dialogOpen asks the program itself, which knows before its screen does.
func (t *Typist) dialogOpen(s core.Screen) bool {
	if t.traits.Hooks {
		return t.report(s).State == core.Blocked
	}
	return s.State == core.Blocked
}

func holdsDraft(s core.Screen) bool { return s.Composer == core.Draft }

// Say pastes a message into an empty composer and submits it. The key that submits is sent only
// while the screen shows the text in the composer, since in a dialog it would answer.
func (t *Typist) Say(message string, command bool) error {
	message = strings.TrimSpace(core.Clean(strings.ReplaceAll(message, "\r\n", "\n")))
	text := t.terminal.Text(t.agent, message, command)
	keys := t.terminal.Keys(t.agent)
	if keys.Submit == "" {
		return fmt.Errorf("%s binds no key that waterbear can press to chat:submit", keys.File)
	}
	before, err := t.emptyComposer()
	if err != nil {
		return err
	}
	if err := t.terminal.Paste(t.ctx, t.agent, text); err != nil {
		return err
	}
	if before.Composer == core.NoComposer {
		return t.keys(keys.Submit)
	}
	arrived := t.arrival(text, before)
	if err := t.submit(text, keys.Submit, arrived); err != nil {
		left := leftover{text: text, since: time.Now()}
		if t.shows(arrived, text) {
			left.seen = arrived
		}
		t.keyboard.remember(t.agent, func(m *memory) { m.leftover = left })
		t.EraseLeftover()
		return fmt.Errorf("nothing was sent, because %w", err)
	}
	if before.Stashed && keys.Stash != "" {
		// Sending a message brings a stashed draft back.
		if s, back := t.until(holdsDraft); back && !t.dialogOpen(s) {
			_ = t.keys(keys.Stash) // at worst, the draft stays in view
		}
	}
	return nil
}

// emptyComposer says why nothing can be typed now.
func (t *Typist) emptyComposer() (core.Screen, error) {
	// A body that has just started may not have drawn its composer yet.
	drawing := time.Since(t.agent.Run.Body.Ready).Abs() < drawTime && !t.traits.Shell
	if drawing && t.guessesDrafts() && !t.agent.Run.Body.Fresh {
		// Gemini draws it before it has loaded the conversation, and would answer without that.
		time.Sleep(min(drawTime-time.Since(t.agent.Run.Body.Ready), drawTime))
	}
	s, _ := t.until(func(s core.Screen) bool { return s.Composer != core.NoComposer || !drawing || t.dialogOpen(s) })
	if t.guessesDrafts() && s.Composer == core.EmptyComposer {
		s = t.Settled()
	}
	switch {
	case !s.Read:
		return s, errors.New("its screen cannot be read")
	case t.dialogOpen(s):
		return s, errDialog
	case s.Composer == core.Draft:
		return s, errDraft
	case s.Composer == core.NoComposer && t.traits.Drafts:
		return s, errHidden
	case s.Composer == core.NoComposer && !t.traits.Shell:
		return s, errNoPrompt
	}
	return s, nil
}

// guessesDrafts is true of a kind whose composer is either empty or not. Gemini takes its own away for a moment
// after a resume or a /clear, which looks like a draft, and drops what is pasted meanwhile.
func (t *Typist) guessesDrafts() bool { return !t.traits.Drafts && !t.traits.Shell }

// arrival waits for a paste to show, and returns the screen.
func (t *Typist) arrival(text string, before core.Screen) core.Screen {
	if !t.guessesDrafts() {
		s, _ := t.until(func(s core.Screen) bool { return t.shows(s, text) })
		return s
	}
	t.until(func(s core.Screen) bool { return holdsDraft(s) && s.Echoes(text, before) })
	// Gemini takes an Enter that closely follows a paste for a new line.
	return t.Settled()
}

// shows reports whether the composer holds a text and nothing else, as far as it can be read.
func (t *Typist) shows(s core.Screen, text string) bool {
	if t.traits.Drafts {
		return holdsDraft(s) && s.Draft.Shows(text)
	}
	return holdsDraft(s)
}

// submit may press its key again: Claude Code asks for that after it removes invisible
// characters, and Codex ignores the key while it starts a conversation.
func (t *Typist) submit(text, key string, s core.Screen) error {
	typed := func(s core.Screen) bool { return t.shows(s, text) }
	for range 3 {
		switch {
		case !s.Read:
			return errors.New("its screen could no longer be read")
		case t.dialogOpen(s) || s.Composer == core.NoComposer:
			return errors.New("a dialog came in between")
		case s.Composer == core.EmptyComposer:
			return errors.New("it takes no input: the text did not show in its composer")
		case !typed(s):
			return errors.New("somebody typed into its composer at the same moment, where both texts now are")
		}
		if err := t.keys(key); err != nil {
			return err
		}
		before := s.Text
		s, _ = t.until(func(s core.Screen) bool {
			asksAgain := s.Again && s.Text != before
			return !typed(s) || asksAgain
		})
		if !typed(s) {
			return nil
		}
	}
	return errors.New("the key that submits a message had no effect")
}

// leftover is text of ours that was pasted and not sent. A dialog may hide it, and a frozen body
// shows it only later.
type leftover struct {
	text       string
	since, due time.Time
	// seen is the screen that showed it just after the paste, if one did.
	seen core.Screen
}

// on reports whether a composer certainly holds the leftover and nothing else. A folded paste is
// known by its number, and a composer that cannot be read by its whole screen.
func (l leftover) on(s core.Screen) bool {
	switch {
	case l.text == "" || !holdsDraft(s):
		return false
	case s.Draft.Text == "":
		return s.Text == l.seen.Text && s.Contains(l.text)
	}
	return s.Draft.Is(l.text) || s.Draft == l.seen.Draft
}

// EraseLeftover takes our text out of the composer, if that now holds it and nothing else.
func (t *Typist) EraseLeftover() {
	left := t.keyboard.recall().leftover
	s := t.screen()
	if left.on(s) && !t.dialogOpen(s) {
		t.erase(utf8.RuneCountInString(left.text))
	}
	left.due = time.Now().Add(min(max(time.Since(left.since)/4, time.Second), time.Minute))
	// Where a draft cannot be read, ours cannot be told from a person's later on.
	if holdsDraft(s) || !t.traits.Drafts {
		left = leftover{}
	}
	t.keyboard.remember(t.agent, func(m *memory) { m.leftover = left })
}

// erase empties a composer that holds about this many characters.
func (t *Typist) erase(length int) {
	const backspace, ctrlC = "\x7f", "\x03"
	gone := func(s core.Screen) bool { return !holdsDraft(s) }
	if t.keys(strings.Repeat(backspace, length)) != nil {
		return
	}
	s, _ := t.until(gone)
	// Backspace deletes nothing in vim's normal mode. Ctrl+C does, but would interrupt a turn.
	if holdsDraft(s) && t.traits.Drafts && t.report(s).State == core.Idle && t.keys(ctrlC) == nil {
		t.until(gone)
	}
}

// Interrupt ends the turn in progress. In vim mode, the first Esc only leaves insert mode.
func (t *Typist) Interrupt() error {
	const escape, ctrlC = "\x1b", "\x03"
	if t.traits.Shell {
		return t.keys(ctrlC)
	}
	for range 2 {
		if err := t.keys(escape); err != nil {
			return err
		}
		if _, over := t.until(func(s core.Screen) bool { return t.report(s).State != core.Working }); over {
			return nil
		}
	}
	return fmt.Errorf("%s is still working, though Esc was pressed", t.agent.Name)
}
