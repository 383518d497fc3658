package guard

import (
	"errors"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/claude"
	"waterbear/core/kind"
)

// drawTime is how long a program gets to show the effect of what was typed.
const drawTime = 3 * time.Second

var (
	errDraft  = api.Fail(api.Occupied, "its composer holds a draft")
	errDialog = api.Fail(api.Modal, "a dialog is open")
	// errNoPrompt may pass, as when Codex redraws after /new.
	errNoPrompt = api.Fail(api.Occupied, "its screen does not match its kind's `empty` pattern, so typing could spoil a draft")
)

// until reads the screen until it passes a test, and returns the last reading.
func (k *keeper) until(program kind.Kind, is func(core.Screen) bool) (s core.Screen, ok bool) {
	deadline := time.Now().Add(drawTime)
	for wait := 2 * time.Millisecond; ; wait = min(wait*3/2, 100*time.Millisecond) {
		if s = k.g.Capture(k.g.ctx, k.agent, program); !s.Read || is(s) || time.Now().After(deadline) {
			return s, s.Read && is(s)
		}
		time.Sleep(wait)
	}
}

// dialogOpen asks the program itself, which knows before its screen does.
func (k *keeper) dialogOpen(program kind.Kind, s core.Screen) bool {
	return s.State == core.Blocked || program.Traits().Native && program.Report(k.g.ctx, k.agent, s).State == core.Blocked
}

// typeText pastes text into an empty composer and submits it. Enter is sent only while the
// screen shows the text in the composer, since in a dialog it would answer.
func (k *keeper) typeText(text string, command bool) error {
	a := k.agent
	program, err := k.g.Kind(a)
	if err != nil {
		return err
	}
	text = strings.TrimSpace(core.Clean(strings.ReplaceAll(text, "\r\n", "\n")))
	if a.Spec.Kind != core.KindCommand {
		if !command {
			text = claude.Disarm(text)
		}
		text += " " // closes a pop-up of completions, and stops a final backslash from taking the Enter
	}
	// A body that has just started may not have drawn its composer yet.
	before, _ := k.until(program, func(s core.Screen) bool {
		return s.Composer != core.NoComposer || k.g.Now().Sub(a.Run.Body.Ready) > drawTime || a.Spec.Kind == core.KindCommand || k.dialogOpen(program, s)
	})
	switch {
	case !before.Read:
		return errors.New("its screen cannot be read")
	case k.dialogOpen(program, before) || before.Composer == core.NoComposer && program.Traits().Native:
		return errDialog
	case before.Composer == core.Draft:
		return errDraft
	case before.Composer == core.NoComposer && a.Spec.Kind != core.KindCommand:
		return errNoPrompt
	}
	if err := k.g.Tmux(a.Spec.Tmux).Paste(k.g.ctx, a.Run.Body.Pane, text); err != nil {
		return err
	}
	if before.Composer == core.NoComposer {
		return k.enter()
	}
	return k.submit(program)
}

func (k *keeper) enter() error {
	return k.g.Tmux(k.agent.Spec.Tmux).Type(k.g.ctx, k.agent.Run.Body.Pane, "\r")
}

// submit may press Enter again: Claude Code asks for that after it removes invisible
// characters, and Codex ignores the key while it starts a conversation.
func (k *keeper) submit(program kind.Kind) error {
	const left = "the text was typed but not sent, and may be in its composer: "
	typed := func(s core.Screen) bool { return s.Composer == core.Draft }
	s, _ := k.until(program, typed)
	for range 3 {
		if !typed(s) || k.dialogOpen(program, s) {
			return errors.New(left + "a dialog came in between")
		}
		if err := k.enter(); err != nil {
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
	return errors.New(left + "Enter had no effect")
}
