package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/tui/look"
)

func (a *app) newInput(value, placeholder string) *textinput.Model {
	input := textinput.New()
	var styles textinput.Styles // no colours of its own, and a cursor that does not blink
	styles.Focused.Placeholder = styles.Focused.Placeholder.Faint(true)
	styles.Blurred.Placeholder = styles.Focused.Placeholder
	input.SetStyles(styles)
	input.Prompt = ""
	input.Placeholder = placeholder
	input.SetValue(value)
	return &input
}

// field is one line of a form.
type field struct {
	*textinput.Model
	label, initial string
	complete       func(host, typed string) []string
	offers         []string
	// recent are earlier values, the newest first.
	recent []string
	// box makes it a choice of yes or no.
	box, ticked bool
}

func (a *app) checkbox(label, meaning string) *field {
	f := a.field(label, "", meaning)
	f.box = true
	return f
}

// recall puts in the next of the recent values.
func (f *field) recall() {
	f.SetValue(f.recent[(slices.Index(f.recent, f.Value())+1)%len(f.recent)])
	f.CursorEnd()
}

func (a *app) field(label, value, placeholder string) *field {
	input := a.newInput(value, placeholder)
	return &field{Model: input, label: label, initial: input.Value()}
}

func (f *field) text() string { return strings.TrimSpace(f.Value()) }

// changed is nil for a field that was left alone, so that a value that one line cannot hold is kept as it is.
func (f *field) changed() *string {
	if f.Value() == f.initial {
		return nil
	}
	return new(f.text())
}

// words splits a changed field as a shell would, without expanding anything.
func (f *field) words(into **[]string) error {
	if f.changed() == nil {
		return nil
	}
	words, err := shellquote.Split(f.text())
	if err != nil {
		return fmt.Errorf("%s: %w", f.label, err)
	}
	*into = new(append([]string{}, words...))
	return nil
}

// offersMsg is the completions of what was typed in a field.
type offersMsg struct {
	field  *field
	typed  string
	offers []string
}

// form is a few fields and what to do with them.
type form struct {
	*app
	title, about string
	fields       []*field
	at           int
	problem      string
	submit       func() (tea.Cmd, error)
	// pick takes a past conversation, where the form has a use for one.
	pick func(core.Conversation)
	// host is the machine that its folders and conversations are on.
	host func() string
}

func (a *app) newForm(title string, submit func() (tea.Cmd, error), fields ...*field) *form {
	f := &form{app: a, title: title, fields: fields, submit: submit}
	f.focus(0)
	return f
}

func (f *form) focus(at int) {
	f.fields[f.at].Blur()
	f.at = (at + len(f.fields)) % len(f.fields)
	f.fields[f.at].Focus()
}

func (f *form) update(msg tea.Msg) (overlay, tea.Cmd) {
	current := f.fields[f.at]
	if offered, ok := msg.(offersMsg); ok && offered.typed == offered.field.Value() {
		offered.field.offers = offered.offers
		return f, nil
	}
	var cmd tea.Cmd
	switch key := keyOf(msg); {
	case key == "esc":
		return nil, nil
	case key == "enter":
		return f.finish()
	case key == "ctrl+f" && f.pick != nil:
		return newPicker(f)
	case key == "tab" && current.complete != nil && current.Value() != "" && f.extend(current):
	case key == "tab" || key == "down":
		f.focus(f.at + 1)
		return f, nil
	case key == "shift+tab" || key == "up":
		f.focus(f.at - 1)
		return f, nil
	case current.box:
		current.ticked = current.ticked != (key == "space")
	case key == "ctrl+r" && len(current.recent) > 0:
		current.recall()
	default:
		before := current.Value()
		*current.Model, cmd = current.Update(msg)
		if current.Value() == before {
			return f, cmd
		}
	}
	f.problem = ""
	if current.complete == nil {
		return f, cmd
	}
	// The offers that still fit serve until new ones arrive, so a quick Tab finds them.
	typed := current.Value()
	current.offers = slices.DeleteFunc(current.offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) || offer == typed })
	host := f.host()
	return f, tea.Batch(cmd, func() tea.Msg { return offersMsg{current, typed, current.complete(host, typed)} })
}

// extend adds what all the completions have in common, and reports whether that was anything.
func (f *form) extend(current *field) bool {
	if len(current.offers) == 0 || strings.HasSuffix(current.Value(), "/") {
		return false
	}
	common := []rune(current.offers[0])
	for _, offer := range current.offers {
		for !strings.HasPrefix(offer, string(common)) {
			common = common[:len(common)-1]
		}
	}
	longer := len(string(common)) > len(current.Value())
	if longer {
		current.SetValue(string(common))
		current.CursorEnd()
	}
	return longer
}

func (f *form) finish() (overlay, tea.Cmd) {
	cmd, err := f.submit()
	if err != nil {
		f.problem = err.Error()
		return f, nil
	}
	return nil, func() tea.Msg {
		r, ok := cmd().(resultMsg)
		if ok && r.refused {
			again := *f
			again.problem = strings.Join(r.lines, " ")
			r.retry = &again
		}
		return r
	}
}

func (f *form) value(field *field, width int) string {
	switch {
	case field.ticked:
		return "[x] " + field.Placeholder
	case field.box:
		return "[ ] " + f.Muted(field.Placeholder+"; Space ticks")
	}
	field.SetWidth(width - 1)
	field.SetCursor(field.Position()) // it scrolls to fit the width
	return field.View()
}

func (f *form) view(width, _ int) (string, []string, string) {
	const labels = 15
	var lines []string
	if f.about != "" {
		lines = append(inked(f.Muted, f.about, width), "")
	}
	for i, field := range f.fields {
		label := "  " + f.Muted(field.label)
		if i == f.at {
			label = f.Accent("❯ ") + f.Bold(field.label)
		}
		lines = append(lines, look.Fit(label, labels)+f.value(field, width-labels))
		if i == f.at && len(field.offers) == 0 && len(field.recent) > 0 {
			lines = append(lines, look.Right(f.Accent("ctrl+r "), labels)+f.Muted(core.Line(strings.Join(field.recent, " · "))))
		}
		if i == f.at && len(field.offers) > 0 {
			names := slices.Clone(field.offers[:min(len(field.offers), 12)])
			for n, offer := range names {
				names[n] = filepath.Base(offer) + "/"
			}
			lines = append(lines, strings.Repeat(" ", labels)+f.Accent(strings.Join(names, "  ")))
		}
	}
	if f.problem != "" {
		lines = append(append(lines, ""), inked(f.Bad, f.problem, width)...)
	}
	if len(f.fields) == 1 {
		return f.title, lines, "enter confirm · esc cancel"
	}
	return f.title, lines, "enter save · tab next · esc cancel"
}
