package courier

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
)

// Dialog reads the prompt or question that the body is showing now.
func (t *Typist) Dialog() (core.Dialog, error) {
	report := t.report(core.Screen{})
	salt := fmt.Sprint(t.agent.Run.Body.Token, report.Since.UnixMilli())
	// Claude Code holds a dialog back for a second or so after any typing.
	for wait := 5 * time.Millisecond; report.State == core.Blocked && !report.Menu && wait < drawTime/3; wait = wait * 3 / 2 {
		if d, ok := t.terminal.Dialog(t.ctx, t.agent, salt); ok {
			t.keyboard.remember(t.agent, func(m *memory) { m.saw(d) })
			return d, nil
		}
		time.Sleep(wait)
	}
	return core.Dialog{}, api.Fail(api.Modal, "this dialog is not a plain choice, so it is answered on the agent's own screen")
}

func (m *memory) saw(d core.Dialog) {
	if d.ID != m.asked {
		m.asked = d.ID
		m.askedAt = time.Now()
	}
}

// Answer gives a person's choice, counted from 1, to a dialog if that one is still on the screen.
// It returns the choice's words, once the dialog has taken them.
func (t *Typist) Answer(dialog string, choice int) (chosen string, err error) {
	name := t.agent.Name
	time.Sleep(time.Until(t.keyboard.recall().askedAt.Add(time.Second))) // a dialog ignores keys while it is new
	d, err := t.Dialog()
	if err != nil || d.ID != dialog {
		return "", fmt.Errorf("that dialog is no longer on %s's screen, so nothing was sent", name)
	}
	if choice < 1 || choice > len(d.Choices) {
		return "", fmt.Errorf("choose from 1 to %d", len(d.Choices))
	}
	asking := t.report(core.Screen{})
	if err := t.keys(strconv.Itoa(choice)); err != nil {
		return "", err
	}
	// The keyboard is kept until the dialog has gone, so that a second dashboard cannot answer it too.
	if _, taken := t.until(func(s core.Screen) bool { return t.report(s) != asking || t.movedOn(d, s) }); !taken {
		return "", fmt.Errorf("%s did not take the answer. Give it on its own screen", name)
	}
	return d.Choices[choice-1], nil
}

// movedOn reports whether a dialog has given way to its next question. A change among its choices
// is not that: a digit that lands in a text field changes them too.
func (t *Typist) movedOn(asked core.Dialog, s core.Screen) bool {
	if now, ok := t.terminal.Dialog(t.ctx, t.agent, ""); ok {
		return now.Text != asked.Text
	}
	return !s.Contains(asked.Text[strings.LastIndexByte(asked.Text, '\n')+1:])
}
