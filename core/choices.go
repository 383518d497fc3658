package core

import (
	"slices"
	"time"
)

// Choices are what a person has chosen inside a session. They outlive its body, and the agent's arguments yield to them.
type Choices struct {
	Model   string   `json:"model,omitzero"`
	Effort  string   `json:"effort,omitzero"`
	Folders []string `json:"folders,omitempty"`
}

// Shown is the settings in a status line's input.
type Shown struct {
	Model   string   `json:"model"`
	Effort  string   `json:"effort,omitzero"`
	Folders []string `json:"folders,omitempty"`
	Quota   Quota    `json:"quota,omitzero"`
	// Tokens is the size of the context at the last reply that the conversation now has.
	Tokens int64 `json:"tokens,omitzero"`
}

// Setting follows one setting of a body. Only a change is a choice: the first value may be a
// default, which must stay free to change. Going back to it, as after a fallback, undoes the choice.
type Setting struct {
	First string `json:"first,omitzero"`
	Now   string `json:"now,omitzero"`
	// Before is the choice that First stands for.
	Before string `json:"before,omitzero"`
}

// see takes the next value, and returns the choice. automatic means that no person changed it.
func (s *Setting) see(value, choice string, automatic bool) string {
	switch {
	case value == s.Now || value == "":
		return choice
	case s.Now == "" || automatic:
		*s = Setting{First: value, Now: value, Before: choice}
		return choice
	}
	s.Now = value
	if value == s.First {
		return s.Before
	}
	return value
}

// Settings is how a body's settings have moved since it started.
type Settings struct {
	Model  Setting `json:"model,omitzero"`
	Effort Setting `json:"effort,omitzero"`
	// Folders are those that it began with, and Planning whether it was last in plan mode.
	Folders  []string `json:"folders,omitempty"`
	Planning bool     `json:"planning,omitzero"`
	// Named is when /model was last given a name.
	Named time.Time `json:"named,omitzero"`
	// Shown is when the newest status line ran. One that arrives after a newer one is ignored.
	Shown time.Time `json:"shown,omitzero"`
}

// Folders says where a body's added folders come from, other than /add-dir.
type Folders struct{ Arguments, Settings []string }

// namedModel prefers the name that /model was given to the id that it stands for today: opusplan is two models.
func (l *learner) namedModel() {
	s := &l.Run.Body.Settings
	tail := l.o.Tail
	if tail.NamedModel == "" || !tail.NamedAt.After(latest(s.Named, l.Run.Body.Started)) {
		return
	}
	s.Named = tail.NamedAt
	s.Model.First = s.Model.Now
	s.Model.Before = tail.NamedModel
	l.Choices.Model = tail.NamedModel
}

func (l *learner) shown(h Hook) {
	const drawTime = 3 * time.Second
	if h.Shown.Model == "" {
		return
	}
	s := &l.Run.Body.Settings
	c := &l.Choices
	if KnownAt(true, s.Shown).After(h.At, l.o.Now) {
		return
	}
	s.Shown = h.At
	if s.Model.Now == "" {
		s.Folders = h.Shown.Folders
	}
	planning := l.Permission.Mode == ModePlan
	withMode := planning != s.Planning && h.Shown.Model != s.Model.Now
	s.Planning = planning
	c.Model = s.Model.see(h.Shown.Model, c.Model, withMode || within(s.Named, drawTime, h.At))
	c.Effort = s.Effort.see(h.Shown.Effort, c.Effort, withMode)

	var chosen []string
	for _, dir := range h.Shown.Folders {
		// One that an argument names was agreed to in a dialog, which would otherwise stop every later start.
		byPerson := !slices.Contains(s.Folders, dir) || slices.Contains(c.Folders, dir) || slices.Contains(l.o.Folders.Arguments, dir)
		if byPerson && !slices.Contains(l.o.Folders.Settings, dir) {
			chosen = append(chosen, dir)
		}
	}
	c.Folders = chosen
}

// Flags are the arguments that compete with choices, as they were written.
type Flags struct{ Model, Effort, Folders string }

// without drops each choice that a flag has been given for, and reports whether that changes anything.
func (c Choices) without(f Flags) (rest Choices, changed bool) {
	rest = c
	if f.Model != "" && f.Model != c.Model {
		rest.Model = ""
	}
	if f.Effort != "" && f.Effort != c.Effort {
		rest.Effort = ""
	}
	if f.Folders != "" {
		rest.Folders = nil
	}
	return rest, rest.Model != c.Model || rest.Effort != c.Effort || len(rest.Folders) != len(c.Folders)
}

// newIn leaves out the flags that are as before.
func (f Flags) newIn(before Flags) Flags {
	changed := func(now, was string) string {
		if now == was {
			return ""
		}
		return now
	}
	return Flags{changed(f.Model, before.Model), changed(f.Effort, before.Effort), changed(f.Folders, before.Folders)}
}
