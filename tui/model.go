package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/tui/look"
)

// model routes messages to the panes and lays them out.
type model struct {
	*app
	snapshots     latest[core.Snapshot]
	snapshot      core.Snapshot
	loaded        bool
	welcome       api.Greeting
	width, height int

	list      list
	detail    detail
	wall      wall
	status    status
	typing    typing
	outbox    outbox
	checkouts *checkouts
	overlay   overlay
	zoomed    bool
	quitting  bool

	// tickDue is when the clock next needs the screen redrawn.
	tickDue   time.Time
	lastClick time.Time
}

// overlay is a box that takes the keys until it closes.
type overlay interface {
	// update returns nil to close it.
	update(msg tea.Msg) (overlay, tea.Cmd)
	view(width, height int) (title string, lines []string, hint string)
}

type (
	tickMsg struct{}
	// lookedMsg says that a person has had an agent selected for long enough to read it.
	lookedMsg struct{ name string }
)

// glance is how long a done agent must stay selected to count as looked at. Passing over it does not.
const glance = 800 * time.Millisecond

func newModel(ctx context.Context, c Core, now func() time.Time) *model {
	a := &app{ctx: ctx, core: c, now: now, Theme: look.Basic()}
	known := &checkouts{app: a, folders: map[string]*checkout{}}
	return &model{
		app: a, snapshots: make(latest[core.Snapshot], 1), list: list{app: a, checkouts: known}, detail: a.newDetail(), wall: wall{app: a},
		status: status{app: a}, typing: typing{app: a}, outbox: outbox{drafts: map[string]string{}}, checkouts: known,
	}
}

func (m *model) Init() tea.Cmd {
	return tea.Batch(m.snapshots.next(m.ctx), m.greet(), tea.RequestBackgroundColor)
}

func (m *model) greet() tea.Cmd {
	return func() tea.Msg {
		greeting, _ := m.core.Welcome(m.ctx) // the snapshot tells of a guard that does not answer
		return greeting
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.route(msg)
	if m.quitting && m.outbox.unsafe == 0 {
		return m, tea.Quit
	}
	return m, tea.Batch(cmd, m.follow(), m.tick())
}

// follow has each pane start and stop the work for what it now shows.
func (m *model) follow() tea.Cmd {
	l := m.layout()
	selected := m.list.current()
	var tiled []row
	if l.wall.h > 0 && !m.detail.paused {
		tiled = m.list.rows
	}
	detail := m.detail.follow(selected, l.detail.h > 0, m.guard().PID, m.checkouts.of(selected.agent.Dir))
	m.typing.follow(m.detail.screen.feed)
	return tea.Batch(detail, m.wall.follow(tiled, min(m.list.index(), len(tiled)-1), l.wall, m.snapshot))
}

func (m *model) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.BackgroundColorMsg:
		m.Theme = look.For(msg.IsDark())
		m.detail.reader.forget()
	case core.Snapshot:
		m.snapshot = msg
		m.loaded = true
		m.list.fill(m.snapshot, m.welcome.Bash)
		return tea.Batch(m.snapshots.next(m.ctx), m.checkouts.follow(msg.Agents))
	case api.Greeting:
		m.welcome = msg
		m.home = msg.Home
		m.list.fill(m.snapshot, m.welcome.Bash)
	case tickMsg:
		m.status.expire()
	case lookedMsg:
		if v := m.list.current().agent; v.Name == msg.name && v.State == core.Done && m.layout().detail.h > 0 {
			return func() tea.Msg { m.core.Seen(m.ctx, v.Name); return nil }
		}
	case resultMsg:
		return m.finish(msg)
	case attachMsg:
		m.detail.paused = true
		return tea.ExecProcess(msg.cmd, msg.ended)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return tea.Batch(m.input(msg), m.noteLook(), m.refresh())
	default:
		return m.toPanes(msg)
	}
	return nil
}

func (m *model) finish(r resultMsg) tea.Cmd {
	m.status.finish(r)
	m.list.want(r.name)
	m.detail.paused = false
	// A form whose request was refused comes back, so that nothing has to be typed again.
	if r.retry != nil && m.overlay == nil {
		m.overlay = r.retry
		m.status.clear()
	}
	return tea.Batch(m.greet(), m.detail.reload(), m.checkouts.ask(m.list.current().agent.Dir))
}

// toPanes delivers what a pane has asked for.
func (m *model) toPanes(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case frameMsg:
		return msg.show()
	case typedMsg:
		return m.typing.sent(msg)
	case checkoutMsg:
		repository := msg.to.Repository
		more := msg.note()
		if m.list.grouped && repository != msg.to.Repository {
			m.list.sift()
		}
		return more
	case pageMsg:
		msg.add()
		return m.toOverlay(msg)
	case diffMsg:
		msg.show()
	case heldMsg:
		m.held(msg)
	case withdrawnMsg:
		m.withdrawn(msg)
	default:
		return tea.Batch(m.detail.update(msg), m.toOverlay(msg))
	}
	return nil
}

func (m *model) toOverlay(msg tea.Msg) (cmd tea.Cmd) {
	if m.overlay != nil {
		m.overlay, cmd = m.overlay.update(msg)
	}
	return cmd
}

func (m *model) input(msg tea.Msg) tea.Cmd {
	_, wheel := msg.(tea.MouseWheelMsg)
	switch {
	case m.typing.active() && wheel:
		m.detail.scroll(scrollSteps[keyOf(msg)])
		return nil
	case m.typing.active():
		m.detail.offset = 0
		return m.typing.input(msg)
	case keyOf(msg) == "ctrl+c" && m.quitting:
		return tea.Quit
	case keyOf(msg) == "ctrl+c":
		m.quitting = true
		return nil
	case m.overlay != nil:
		return m.toOverlay(msg)
	case m.list.filtering:
		return m.list.typeFilter(msg)
	case m.detail.reader.input != nil:
		return m.detail.reader.typeFind(msg)
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		m.status.clear()
		return m.press(msg.String())
	case tea.MouseClickMsg:
		return m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	}
	return nil
}

// refresh has the selected checkout counted again when a person is looking, but not for each key that they type.
func (m *model) refresh() tea.Cmd {
	if m.typing.active() || m.overlay != nil {
		return nil
	}
	return m.checkouts.refresh(m.list.current().agent.Dir)
}

// noteLook runs only after a person's input: a dashboard that was left open looks at nothing.
func (m *model) noteLook() tea.Cmd {
	v := m.list.current().agent
	if v.State != core.Done {
		return nil
	}
	return tea.Tick(glance, func(time.Time) tea.Msg { return lookedMsg{v.Name} })
}

func (m *model) click(at tea.Mouse) tea.Cmd {
	const double = 400 * time.Millisecond
	switch l := m.layout(); {
	case at.Button != tea.MouseLeft:
	case l.detail.holds(at) && at.Y == l.detail.y:
		m.detail.clickTab(at.X - l.detail.x)
	case l.wall.holds(at):
		if i := slices.IndexFunc(m.wall.tiles, func(t tile) bool { return t.holds(at) }); i >= 0 {
			m.list.selected = m.wall.tiles[i].key
		}
	case l.list.holds(at):
		before := m.list.selected
		if !m.list.click(at.Y - l.list.y) {
			return nil
		}
		if last := m.lastClick; before == m.list.selected && m.now().Sub(last) < double {
			m.lastClick = time.Time{}
			return m.press("enter")
		}
		m.lastClick = m.now()
	}
	return nil
}

func (m *model) wheel(at tea.Mouse) {
	step := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[at.Button]
	if m.layout().detail.holds(at) {
		m.detail.scroll(3 * step)
	} else {
		m.list.move(step)
	}
}

// tick wakes the dashboard each second only while seconds are on the screen.
func (m *model) tick() tea.Cmd {
	now := m.now()
	every := 30 * time.Second
	if m.list.counting(now) || m.status.showing() {
		every = time.Second
	}
	if due := now.Add(every); m.tickDue.After(now) && !m.tickDue.After(due) {
		return nil
	}
	m.tickDue = now.Add(every)
	return tea.Tick(every+time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} })
}
