package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/transcript"
	"waterbear/tui/look"
)

// composer is a message to one or more agents.
type composer struct {
	*app
	to      []string
	area    textarea.Model
	problem string
	// history is the person's earlier messages, the newest first. back counts how far they have
	// gone into it, and draft is what they had written before that.
	history []string
	back    int
	draft   string
	// keep takes the text when the box closes unsent.
	keep func(text string)
	send func(text string) tea.Cmd
}

type (
	historyMsg []string
	editedMsg  struct {
		text string
		err  error
	}
)

func (a *app) newComposer(to []string, text string) *composer {
	area := textarea.New()
	var styles textarea.Styles // no colours of its own, and a cursor that does not blink
	styles.Focused.Placeholder = styles.Focused.Placeholder.Faint(true)
	area.SetStyles(styles)
	area.Prompt = ""
	area.Placeholder = "sent as you, once it is at its prompt; a /command is run"
	area.ShowLineNumbers = false
	area.MaxHeight = 0
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	area.KeyMap.Paste.SetEnabled(false)
	area.SetValue(text)
	area.Focus()
	return &composer{app: a, to: to, area: area}
}

// recall loads the history from the conversation, so that it needs no file of its own.
func (c *composer) recall() tea.Msg {
	page, _ := c.core.Turns(c.ctx, api.Paging{Name: c.to[0]}) // a message can be written without it
	var history historyMsg
	for _, m := range slices.Backward(page.Messages) {
		if m.From == transcript.User && !strings.Contains(m.Text, core.RingPrefix) {
			history = append(history, core.Clean(m.Text))
		}
	}
	return history
}

func (c *composer) update(msg tea.Msg) (_ overlay, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case historyMsg:
		for _, text := range msg {
			if !slices.Contains(c.history, text) {
				c.history = append(c.history, text)
			}
		}
	case editedMsg:
		c.problem = core.Describe("The editor failed: ", msg.err)
		if msg.err == nil {
			c.insert(strings.TrimSpace(msg.text), true)
		}
	case tea.PasteMsg:
		c.insert(msg.Content, false)
	case tea.KeyPressMsg:
		return c.press(msg)
	}
	return c, nil
}

// insert refuses a text whole, rather than keep a part of it.
func (c *composer) insert(text string, replace bool) {
	const mostLines = 9000
	text = unixLines(text)
	if err := api.CheckText("." + text); err != nil || c.area.LineCount()+strings.Count(text, "\n") > mostLines {
		c.problem = fmt.Sprintf("A message holds up to %d KB and %d lines. Put that in a file, and send the path.", core.MaxText>>10, mostLines)
		return
	}
	if replace {
		c.area.Reset()
	}
	c.area.InsertString(text)
}

func (c *composer) press(key tea.KeyPressMsg) (_ overlay, cmd tea.Cmd) {
	c.problem = ""
	row := c.area.LineInfo()
	atTop := c.area.Line() == 0 && row.RowOffset == 0
	atBottom := c.area.Line() == c.area.LineCount()-1 && row.RowOffset >= row.Height-1
	switch name := key.String(); {
	case name == "esc":
		c.keep(c.area.Value())
		return nil, nil
	case name == "enter":
		return c.finish()
	case name == "ctrl+g":
		return c, c.edit()
	case name == "up" && atTop && c.back < len(c.history):
		c.browse(c.back + 1)
	case name == "down" && atBottom && c.back > 0:
		c.browse(c.back - 1)
	default:
		c.area, cmd = c.area.Update(key)
	}
	return c, cmd
}

func (c *composer) browse(back int) {
	if c.back == 0 {
		c.draft = c.area.Value()
	}
	c.back = back
	c.area.SetValue(append([]string{c.draft}, c.history...)[back])
}

func (c *composer) edit() tea.Cmd {
	cmd, result, err := c.editor(c.area.Value())
	if err != nil {
		c.problem = err.Error()
		return nil
	}
	return tea.ExecProcess(cmd, func(failed error) tea.Msg {
		text, err := result()
		return editedMsg{text, cmp.Or(failed, err)}
	})
}

func (c *composer) finish() (overlay, tea.Cmd) {
	if err := api.CheckText(c.area.Value()); err != nil {
		c.problem = err.Error()
		return c, nil
	}
	return nil, c.send(c.area.Value())
}

func (c *composer) view(width, height int) (string, []string, string) {
	c.area.SetWidth(width)
	c.area.SetHeight(min(max(len(look.Wrap(c.area.Value(), width-1))+1, 4), max(height-2, 1)))
	c.area, _ = c.area.Update(nil) // it scrolls to its cursor
	lines := strings.Split(c.area.View(), "\n")
	if c.problem != "" {
		lines = append(lines, inked(c.Bad, c.problem, width)...)
	}
	hint := "enter send · ctrl+j new line · ↑ earlier · ctrl+g editor · esc keep for later"
	if ansi.StringWidth(hint) > width-2 {
		hint = "enter send · ^J line · ↑ earlier · ^G editor · esc"
	}
	return "To " + strings.Join(c.to, ", "), lines, hint
}
