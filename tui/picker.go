package tui

import (
	"cmp"
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/tui/look"
)

// picker searches the past conversations for a form.
type picker struct {
	*app
	form       *form
	query      *textinput.Model
	all, found []core.Conversation
	loaded     bool
	at         int
}

type conversationsMsg []core.Conversation

func newPicker(f *form) (overlay, tea.Cmd) {
	p := &picker{app: f.app, form: f, query: f.newInput("", "type to search")}
	p.query.Focus()
	host := f.host()
	return p, func() tea.Msg {
		all, _ := p.core.Conversations(p.ctx, host, "") // without records, the list only lacks its agents
		return conversationsMsg(slices.DeleteFunc(all, func(c core.Conversation) bool { return c.FirstMessage == "" && c.Title == "" }))
	}
}

func (p *picker) update(msg tea.Msg) (_ overlay, cmd tea.Cmd) {
	if all, ok := msg.(conversationsMsg); ok {
		p.all = all
		p.loaded = true
	}
	switch keyOf(msg) {
	case "esc":
		return p.form, nil
	case "enter":
		if p.at < len(p.found) {
			p.form.pick(p.found[p.at])
		}
		return p.form, nil
	case "up", "wheelup", "ctrl+p":
		p.at--
	case "down", "wheeldown", "ctrl+n":
		p.at++
	default:
		before := p.query.Value()
		*p.query, cmd = p.query.Update(msg)
		if p.query.Value() != before || p.found == nil {
			p.at = 0
			p.found = slices.DeleteFunc(slices.Clone(p.all), func(c core.Conversation) bool {
				return !core.Matches(p.query.Value(), c.SessionID, string(c.Dir), string(c.Title), string(c.FirstMessage), string(c.Agent))
			})
		}
	}
	p.at = max(min(p.at, len(p.found)-1), 0)
	return p, cmd
}

func (p *picker) view(width, height int) (string, []string, string) {
	p.query.SetWidth(width - 3)
	lines := []string{p.Accent("/ ") + p.query.View(), ""}
	shown := max(min(height-2, 14), 1)
	for i := max(p.at-shown+1, 0); i < len(p.found) && len(lines) < shown+2; i++ {
		c := p.found[i]
		mark := "  "
		ink := p.Plain
		if i == p.at {
			mark = p.Accent("▌ ")
			ink = p.Bold
		}
		text := ink(string(cmp.Or(c.Title, c.FirstMessage)))
		if c.Title != "" {
			text += " " + p.Muted(string(c.FirstMessage))
		}
		if c.Agent != "" {
			text = p.Other("["+string(c.Agent)+"] ") + text
		}
		folder := look.Fit(look.Tail(look.Path(string(c.Dir), p.home), width/4), width/4)
		lines = append(lines, mark+p.Muted(look.Right(core.Span(p.now().Sub(c.Updated.Time)), 4)+"  "+folder)+"  "+text)
	}
	switch {
	case !p.loaded:
		lines = append(lines, p.Muted("Reading your conversations…"))
	case len(p.found) == 0:
		lines = append(lines, p.Muted("No conversation matches."))
	}
	return "Past conversations", lines, "enter pick · esc back"
}
