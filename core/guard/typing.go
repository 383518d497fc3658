package guard

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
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

// passes reports whether a refusal to type may end by itself.
func passes(err error) bool {
	return errors.Is(err, errDraft) || errors.Is(err, errDialog) || errors.Is(err, errHidden) || errors.Is(err, errNoPrompt)
}

// until reads the screen until it passes a test, and returns the last reading.
func (k *keeper) until(program kind.Kind, is func(core.Screen) bool) (s core.Screen, ok bool) {
	deadline := time.Now().Add(drawTime)
	for wait := 2 * time.Millisecond; ; wait = min(wait*3/2, 100*time.Millisecond) {
		s = k.g.Capture(k.g.ctx, k.agent, program)
		if !s.Read || is(s) || time.Now().After(deadline) {
			return s, s.Read && is(s)
		}
		time.Sleep(wait)
	}
}

// dialogOpen asks the program itself, which knows before its screen does.
func (k *keeper) dialogOpen(program kind.Kind, s core.Screen) bool {
	return s.State == core.Blocked || program.Traits().Native && program.Report(k.g.ctx, k.agent, s).State == core.Blocked
}

// pressKeys types bytes into the body.
func (k *keeper) pressKeys(keys string) error {
	k.keys.ours()
	return k.g.Tmux(k.agent.Spec.Tmux).Type(k.g.ctx, k.agent.Run.Body.Pane, keys)
}

func (k *keeper) composerKeys(program kind.Kind) claude.ComposerKeys {
	if !program.Traits().Native {
		return claude.ComposerKeys{Submit: "\r"}
	}
	return claude.DirFor(k.agent).ComposerKeys()
}

// typeText pastes text into an empty composer and submits it. The key that submits is sent only
// while the screen shows the text in the composer, since in a dialog it would answer.
func (k *keeper) typeText(text string, command bool) error {
	a := k.agent
	program, err := k.g.Kind(a)
	if err != nil {
		return err
	}
	text = strings.TrimSpace(core.Clean(strings.ReplaceAll(text, "\r\n", "\n")))
	if a.Spec.Kind != core.KindCommand {
		if !command || !claude.IsCommand(text) {
			text = claude.Disarm(text)
		}
		text += " " // closes a pop-up of completions, and stops a final backslash from taking the Enter
	}
	keys := k.composerKeys(program)
	if keys.Submit == "" {
		return fmt.Errorf("%s binds no key that waterbear can press to chat:submit", claude.DirFor(a).Keybindings())
	}
	before, err := k.emptyComposer(program)
	if err != nil {
		return err
	}
	k.keys.ours()
	if err := k.g.Tmux(a.Spec.Tmux).Paste(k.g.ctx, a.Run.Body.Pane, text); err != nil {
		return err
	}
	if before.Composer == core.NoComposer {
		return k.pressKeys(keys.Submit)
	}
	if err := k.submit(program, text, keys.Submit); err != nil {
		k.leftover = leftover{token: a.Run.Body.Token, text: text, since: time.Now()}
		k.removeLeftover(program)
		return fmt.Errorf("nothing was sent, because %w", err)
	}
	if before.Stashed && keys.Stash != "" {
		// Sending a message brings a stashed draft back.
		if s, back := k.until(program, func(s core.Screen) bool { return s.Composer == core.Draft }); back && !k.dialogOpen(program, s) {
			_ = k.pressKeys(keys.Stash) // at worst, the draft stays in view
		}
	}
	return nil
}

// emptyComposer says why nothing can be typed now.
func (k *keeper) emptyComposer(program kind.Kind) (core.Screen, error) {
	a := k.agent
	plain := a.Spec.Kind == core.KindCommand
	// A body that has just started may not have drawn its composer yet.
	s, _ := k.until(program, func(s core.Screen) bool {
		return s.Composer != core.NoComposer || k.g.Now().Sub(a.Run.Body.Ready) > drawTime || plain || k.dialogOpen(program, s)
	})
	switch {
	case !s.Read:
		return s, errors.New("its screen cannot be read")
	case k.dialogOpen(program, s):
		return s, errDialog
	case s.Composer == core.Draft:
		return s, errDraft
	case s.Composer == core.NoComposer && program.Traits().Native:
		return s, errHidden
	case s.Composer == core.NoComposer && !plain:
		return s, errNoPrompt
	}
	return s, nil
}

// shows reports whether the composer holds a text and nothing else. Only Claude Code's can be read that closely.
func shows(program kind.Kind, s core.Screen, text string) bool {
	return s.Composer == core.Draft && (!program.Traits().Native || s.Draft.Is(text))
}

// submit may press its key again: Claude Code asks for that after it removes invisible
// characters, and Codex ignores the key while it starts a conversation.
func (k *keeper) submit(program kind.Kind, text, key string) error {
	typed := func(s core.Screen) bool { return shows(program, s, text) }
	s, _ := k.until(program, typed)
	for range 3 {
		switch {
		case !s.Read:
			return errors.New("its screen could no longer be read")
		case k.dialogOpen(program, s) || s.Composer == core.NoComposer:
			return errors.New("a dialog came in between")
		case s.Composer == core.EmptyComposer:
			return errors.New("it takes no input: the text did not show in its composer")
		case !typed(s):
			return errors.New("somebody typed into its composer at the same moment, where both texts now are")
		}
		if err := k.pressKeys(key); err != nil {
			return err
		}
		before := s.Text
		s, _ = k.until(program, func(s core.Screen) bool {
			return !typed(s) || s.Text != before && strings.Contains(s.Text, "review your prompt")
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
	token, text string
	since       time.Time
}

// removeLeftover takes our text out of the composer, once that holds nothing else. It says when to look again.
func (k *keeper) removeLeftover(program kind.Kind) (again time.Duration) {
	left := k.leftover
	if left.token == "" || left.token != k.agent.Run.Body.Token {
		return 0
	}
	s := k.g.Capture(k.g.ctx, k.agent, program)
	ours := shows(program, s, left.text)
	if ours && !k.dialogOpen(program, s) {
		k.erase(program, utf8.RuneCountInString(left.text))
	}
	// Another kind's draft cannot be told from a person's, so it gets one chance.
	if s.Composer == core.Draft || !program.Traits().Native {
		k.leftover = leftover{}
		return 0
	}
	return min(max(time.Since(left.since)/4, time.Second), time.Minute)
}

// erase empties a composer that holds about this many characters.
func (k *keeper) erase(program kind.Kind, length int) {
	const backspace, ctrlC = "\x7f", "\x03"
	gone := func(s core.Screen) bool { return s.Composer != core.Draft }
	if k.pressKeys(strings.Repeat(backspace, length)) != nil {
		return
	}
	s, _ := k.until(program, gone)
	// Backspace deletes nothing in vim's normal mode. Ctrl+C does, but would interrupt a turn.
	if !gone(s) && program.Traits().Native && program.Report(k.g.ctx, k.agent, s).State == core.Idle && k.pressKeys(ctrlC) == nil {
		k.until(program, gone)
	}
}
