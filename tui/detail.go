package tui

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/usage"
)

type tab int

const (
	screenTab tab = iota
	turnsTab
	twinTab
	historyTab
	settingsTab
	usageTab
)

var tabNames = []string{"Screen", "Turns", "Twin", "History", "Settings", "Usage"}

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
	loaded  subject
	details api.Details
	err     error
	usage   []usage.Row

	feed     feed
	stopFeed context.CancelFunc
	screen   string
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

// feed identifies a live screen. A new guard or a new body needs a new one.
type feed struct {
	name       string
	pid, guard core.Number
}

type (
	screenMsg struct {
		feed feed
		text string
		more tea.Cmd
	}
	detailsMsg struct {
		about   subject
		details api.Details
		err     error
	}
	usageMsg []usage.Row
)

// dwell keeps a held arrow key from starting work for every row that it passes.
const dwell = 40 * time.Millisecond

// follow starts and stops the work that the pane needs for what it now shows.
func (d *detail) follow(r row, visible bool, guard core.Number) tea.Cmd {
	v := r.agent
	if r.key != d.row.key {
		d.offset = 0
		d.screen = ""
		d.details = api.Details{}
		d.err = nil
	}
	d.row = r
	var want feed
	live := v.PID != 0 && guard != 0 && d.tab == screenTab
	if live && visible && !d.paused {
		want = feed{v.Name, v.PID, guard}
	}
	cmd := d.tune(want)
	about := subject{v.Name, string(v.SessionID), string(v.Detail), d.tab, v.State, v.PID, v.Twin, v.Answers, v.Crashes, v.Behind}
	if d.tab == usageTab {
		about = subject{tab: usageTab}
	}
	if about != d.loaded && visible && !live {
		d.loaded = about
		return tea.Batch(cmd, d.reload())
	}
	if live {
		d.loaded = subject{}
	}
	return cmd
}

func (d *detail) reload() tea.Cmd {
	about := d.loaded
	switch {
	case about.tab == usageTab:
		return func() tea.Msg {
			rows, _ := d.core.Usage(d.ctx, usage.Midnight(d.now(), 6)) // without records, the rows only lack their agents
			return usageMsg(rows)
		}
	case about.name == "":
		return nil
	}
	return tea.Tick(dwell, func(time.Time) tea.Msg { return about })
}

func (d *detail) tune(want feed) tea.Cmd {
	if want == d.feed {
		return nil
	}
	if d.stopFeed != nil {
		d.stopFeed()
	}
	d.feed = want
	if want.name == "" {
		return nil
	}
	ctx, stop := context.WithCancel(d.ctx)
	d.stopFeed = stop
	frames := make(latest[screenMsg], 1)
	go func() {
		for pause := dwell; ; pause = 2 * time.Second {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			_ = d.core.Screen(ctx, want.name, func(text string) { frames.put(screenMsg{want, text, frames.next(ctx)}) }) // it is tried again
		}
	}()
	return frames.next(ctx)
}

func (d *detail) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case screenMsg:
		if msg.feed == d.feed {
			d.screen = msg.text
			return msg.more
		}
	case subject:
		if msg == d.loaded {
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

// fromBottom reports whether the newest, and so the first shown, is at the bottom.
func (d *detail) fromBottom() bool {
	live := d.tab == screenTab && d.row.agent.PID != 0
	return d.tab == turnsTab || live
}

func (d *detail) scroll(down int) {
	if d.fromBottom() {
		down = -down
	}
	d.offset = max(d.offset+down, 0)
}

func (d *detail) view(r rect) []string {
	height := r.h - 2
	lines := d.content(r.w-4, height)
	hidden := max(len(lines)-height, 0)
	d.offset = min(d.offset, hidden)
	first := d.offset
	if d.fromBottom() {
		first = hidden - d.offset
	}
	hint := d.Bold(d.row.key)
	if v := d.row.agent; v.Title != v.Name {
		hint += d.Muted(" · " + core.Line(v.Title))
	}
	scrolls := d.tab != screenTab || d.offset > 0
	if hidden > 0 && scrolls {
		hint += d.Muted(fmt.Sprintf(" · %d–%d of %d · J K scroll", first+1, first+height, len(lines)))
	}
	return d.box(d.tabs(r.w), lines[first:], hint, r, d.Faint)
}

func (d *detail) tabs(width int) (edge string) {
	const roomy = 76
	x := len("+- ")
	d.tabEnds = d.tabEnds[:0]
	for i, name := range tabNames {
		if width >= roomy {
			name = fmt.Sprint(i+1, " ", name)
		}
		if i > 0 {
			edge += " "
			x++
		}
		// The brackets show the open tab where there is no colour.
		x += len(name) + 2
		if tab(i) == d.tab {
			edge += d.Accent("[") + d.Bold(d.Accent(name)) + d.Accent("]")
		} else {
			edge += " " + d.Muted(name) + " "
		}
		d.tabEnds = append(d.tabEnds, x)
	}
	return edge
}
