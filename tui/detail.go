package tui

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/usage"
	"waterbear/tui/look"
)

type tab int

const (
	screenTab tab = iota
	turnsTab
	twinTab
	historyTab
	settingsTab
	usageTab
	changesTab
)

var tabNames = []string{"Screen", "Turns", "Twin", "History", "Settings", "Usage", "Changes"}

// detail is the pane about the selected row.
type detail struct {
	*app
	tab tab
	row row
	// offset counts lines from the tab's natural end: the bottom of a screen, the top of a card.
	offset int
	// paused is set while the terminal is handed over to tmux.
	paused bool

	// loaded is what the content was last asked for.
	loaded subject
	// due is loaded, once that has stayed the same for a moment.
	due     subject
	details api.Details
	err     error
	usage   []usage.Row

	screen  *live
	reader  *reader
	changes *changes
	// The height of the content, and the live screen's cursor in it, as they were last drawn.
	height int
	cursor *core.Cell
	// tabEnds is where each tab's name ends on the top edge.
	tabEnds []int
}

// subject is everything that, when it changes, makes the details stale.
type subject struct {
	name, conversation, detail string
	tab                        tab
	state                      core.State
	pid                        core.Number
	twin                       core.Twin
	answers, crashes           int
	behind                     bool
}

type (
	detailsMsg struct {
		about   subject
		details api.Details
		err     error
	}
	usageMsg []usage.Row
)

func (a *app) newDetail() detail {
	return detail{app: a, screen: &live{app: a}, reader: a.newReader(core.AgentView{}), changes: &changes{app: a}}
}

// follow starts and stops the work that the pane needs for what it now shows.
func (d *detail) follow(r row, visible bool, guard core.Number, checkout checkout) tea.Cmd {
	v := r.agent
	d.turnTo(r)
	var want feed
	live := v.PID != 0 && guard != 0 && d.tab == screenTab
	if live && visible && !d.paused {
		want = feed{v.Name, v.PID, guard}
	}
	cmd := d.screen.tune(want)
	about := subject{v.Name, string(v.SessionID), string(v.Detail), d.tab, v.State, v.PID, v.Twin, v.Answers, v.Crashes, v.Behind}
	if d.tab == usageTab {
		about = subject{tab: usageTab, detail: string(v.Host)}
	}
	switch {
	case live:
		d.loaded = subject{}
	case !visible:
	case d.tab == changesTab && v.Name != "":
		return tea.Batch(cmd, d.changes.load(checkout.counts))
	case about != d.loaded:
		d.loaded = about
		return tea.Batch(cmd, d.reload())
	case d.tab == turnsTab && d.due == about:
		return tea.Batch(cmd, d.reader.load())
	}
	return cmd
}

// turnTo drops what was known of another row.
func (d *detail) turnTo(r row) {
	v := r.agent
	if r.key != d.row.key {
		d.offset = 0
		d.details = api.Details{}
		d.err = nil
	}
	if v.Name != d.reader.name || string(v.SessionID) != d.reader.conversation {
		d.reader = d.newReader(v)
	}
	if v.Dir != d.changes.folder {
		d.changes = &changes{app: d.app, folder: v.Dir, counts: core.Uncounted}
	}
	d.row = r
}

func (d *detail) reload() tea.Cmd {
	about := d.loaded
	switch {
	case about.tab == usageTab:
		return func() tea.Msg {
			rows, _ := d.core.Usage(d.ctx, about.detail, usage.Midnight(d.now(), 6)) // without records, the rows only lack their agents
			return usageMsg(rows)
		}
	case about.name == "":
		return nil
	}
	return tea.Tick(dwell, func(time.Time) tea.Msg { return about })
}

func (d *detail) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case subject:
		d.due = msg
		d.reader.stale = true
		if msg == d.loaded && msg.tab != turnsTab {
			return func() tea.Msg {
				details, err := d.core.Details(d.ctx, msg.name)
				return detailsMsg{msg, details, err}
			}
		}
	case detailsMsg:
		if msg.about.name == d.row.agent.Name {
			d.details = msg.details
			d.err = msg.err
		}
	case usageMsg:
		d.usage = append([]usage.Row{}, msg...)
	}
	return nil
}

func (d *detail) open(t tab) {
	n := tab(len(tabNames))
	d.tab = (t + n) % n
	d.offset = 0
}

func (d *detail) clickTab(x int) {
	for i, end := range d.tabEnds {
		if x < end {
			d.open(tab(i))
			return
		}
	}
}

// fromBottom reports whether the first lines to be shown are the last.
func (d *detail) fromBottom() bool { return d.screen.feed.name != "" }

func (d *detail) scroll(down int) {
	switch {
	case d.tab == turnsTab:
		d.reader.scroll(down)
	case d.fromBottom():
		d.offset = max(d.offset-down, 0)
	default:
		d.offset = max(d.offset+down, 0)
	}
}

// jump goes to the start, or the end.
func (d *detail) jump(direction int) {
	const far = 1 << 30
	switch {
	case d.tab != turnsTab:
		d.scroll(direction * far)
	case direction < 0:
		d.reader.toStart()
	default:
		d.reader.toEnd()
	}
}

func (d *detail) view(r rect, edge look.Ink) []string {
	d.height = max(r.h-2, 0)
	d.cursor = nil
	lines := d.content(r.w-4, d.height)
	hidden := max(len(lines)-d.height, 0)
	d.offset = min(d.offset, hidden)
	first := d.offset
	if d.fromBottom() {
		first = hidden - d.offset
	}
	if d.cursor != nil {
		d.cursor.Y -= first
	}
	return d.box(d.tabs(r.w), lines[first:], d.hint(first, len(lines)), r, edge)
}

func (d *detail) hint(first, lines int) string {
	v := d.row.agent
	hint := d.Bold(d.row.key)
	switch {
	case d.tab == turnsTab && v.Name != "":
		return hint + d.Muted(" · ") + d.reader.hint()
	case lines <= d.height:
	case d.fromBottom() && d.offset == 0:
		hint += d.Muted(fmt.Sprintf(" · ↑ %d more", first))
	default:
		hint += d.Muted(fmt.Sprintf(" · %d–%d of %d · J K scroll", first+1, first+d.height, lines))
	}
	switch {
	case d.tab == changesTab && len(d.changes.files) > 1:
		hint += d.Muted(" · [ ] files")
	case d.fromBottom() && d.screen.folds:
		hint += d.Muted(" · long rows are folded")
	case v.Title != v.Name:
		hint += d.Muted(" · " + core.Line(v.Title))
	}
	return hint
}

func (d *detail) tabs(width int) (edge string) {
	const roomy, tight = 84, 70
	x := len("+- ")
	d.tabEnds = d.tabEnds[:0]
	for i, name := range tabNames {
		if width >= roomy {
			name = fmt.Sprint(i+1, " ", name)
		}
		label := d.Muted(name)
		switch {
		case tab(i) == d.tab: // the brackets show it where there is no colour
			label = d.Accent("[") + d.Bold(d.Accent(name)) + d.Accent("]")
		case width >= tight:
			label = " " + label + " "
		}
		if i > 0 {
			label = " " + label
		}
		edge += label
		x += ansi.StringWidth(label)
		d.tabEnds = append(d.tabEnds, x)
	}
	return edge
}
