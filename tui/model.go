package tui

import (
	"context"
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

	list    list
	detail  detail
	status  status
	overlay overlay
	zoomed  bool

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
	return &model{app: a, snapshots: make(latest[core.Snapshot], 1), list: list{app: a}, detail: detail{app: a}, status: status{app: a}}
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
	selected := m.list.current()
	return m, tea.Batch(cmd, m.detail.follow(selected, m.layout().detail.h > 0, m.snapshot.Guard.PID), m.tick())
}

func (m *model) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.BackgroundColorMsg:
		m.Theme = look.For(msg.IsDark())
	case core.Snapshot:
		m.snapshot = msg
		m.loaded = true
		m.list.fill(m.snapshot, m.welcome.Bash)
		return m.snapshots.next(m.ctx)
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
		m.status.finish(msg)
		m.list.want(msg.name)
		m.detail.paused = false
		// A form whose request was refused comes back, so that nothing has to be typed again.
		if msg.retry != nil && m.overlay == nil {
			m.overlay = msg.retry
			m.status.clear()
		}
		return tea.Batch(m.greet(), m.detail.reload())
	case attachMsg:
		m.detail.paused = true
		return tea.ExecProcess(msg.cmd, func(err error) tea.Msg { return failure(err) })
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return tea.Batch(m.input(msg), m.noteLook())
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
	key, isKey := msg.(tea.KeyPressMsg)
	if isKey && key.String() == "ctrl+c" {
		return tea.Quit
	}
	if m.overlay != nil {
		return m.toOverlay(msg)
	}
	if m.list.filtering {
		return m.list.typeFilter(msg)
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
	every := 20 * time.Second
	if m.list.counting(now) || m.status.showing() {
		every = time.Second
	}
	if due := now.Add(every); m.tickDue.After(now) && !m.tickDue.After(due) {
		return nil
	}
	m.tickDue = now.Add(every)
	return tea.Tick(every+time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} })
}
