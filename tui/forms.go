package tui

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/tui/look"
)

func (m *model) install(req core.Installation) tea.Cmd {
	return m.request("Installing "+req.Name, true, func() (api.Outcome, error) { return m.core.Install(m.ctx, req) })
}

func (m *model) persist() {
	r := m.list.current()
	if r.bash != "" {
		m.overlay = &confirm{m.app, "Take over " + r.bash + "?", "The bash waterbear's job is unloaded, and the body is restarted once it is idle.",
			[]choice{{"y", "Take it over", func() tea.Cmd { return m.install(core.Installation{Name: r.bash, NoPin: true}) }}}}
		return
	}
	name := m.field("Name", core.SuggestName(cmp.Or(string(r.session.Title), filepath.Base(r.session.Dir))), "")
	f := m.newForm("Persist this session?", func() (tea.Cmd, error) {
		return m.install(core.Installation{Name: core.OnHost(string(r.session.Host), name.text()), Persist: r.session.PID}), nil
	}, name)
	f.about = "Once its turn is over, a terminal session is closed, and the same conversation carries on in tmux."
	m.overlay = f
}

func (m *model) create() {
	name := m.field("Name", "", "letters, digits, _ and -")
	folder := m.field("Folder", "", "this one; Tab completes")
	worktree := m.checkbox("Worktree", "its own git worktree and branch")
	past := m.field("Conversation", "", "a new one; Ctrl+F picks a past one")
	title := m.field("Title", "", "what your phone shows; the name by default")
	wake := m.field("Wake", "", "its first prompt")
	args := m.field("Arguments", "", "for Claude Code, such as --permission-mode manual")
	for _, path := range m.welcome.Folders {
		folder.recent = append(folder.recent, look.Path(path, m.home)+"/")
	}
	args.recent = m.welcome.Arguments
	folder.complete = func(host, typed string) []string {
		offers, _ := m.core.Folders(m.ctx, host, typed) // a folder can be typed without them
		return offers
	}
	fields := []*field{name, folder, worktree, past, title, wake, args}
	machine := m.field("Machine", "", "this one")
	for _, h := range m.snapshot.Hosts {
		machine.recent = append(machine.recent, h.Name)
	}
	if len(machine.recent) > 0 {
		fields = slices.Insert(fields, 1, machine)
	}
	host := func() string {
		typed, _ := core.SplitHost(name.text())
		return cmp.Or(typed, machine.text())
	}
	f := m.newForm("New agent", func() (tea.Cmd, error) {
		_, bare := core.SplitHost(name.text())
		req := core.Installation{Name: core.OnHost(host(), bare), Session: past.text(), Dir: folder.changed(), Title: title.changed(), Wake: wake.changed(), NoPin: true, Worktree: worktree.ticked}
		if _, exists := m.snapshot.Find(req.Name); exists {
			return nil, errors.New("there is already an agent named " + req.Name)
		}
		if err := cmp.Or(core.CheckName(bare), args.words(&req.Args)); err != nil {
			return nil, err
		}
		return m.install(req), nil
	}, fields...)
	f.host = host
	f.pick = func(c core.Conversation) {
		past.SetValue(c.SessionID)
		folder.SetValue(string(c.Dir))
		if name.text() == "" {
			name.SetValue(core.SuggestName(cmp.Or(string(c.Title), filepath.Base(string(c.Dir)))))
		}
	}
	m.overlay = f
}

func (m *model) edit(v core.AgentView) tea.Cmd {
	return m.await("Edit "+v.Name, func() (overlay, error) {
		d, err := m.core.Details(m.ctx, v.Name)
		return m.editForm(d), err
	})
}

func (m *model) editForm(d api.Details) overlay {
	s := d.Settings
	if s.Mode != "" {
		s.Args = append([]string{"--permission-mode", string(s.Mode)}, s.Args...)
	}
	if d.Kind == core.KindCommand {
		s.Args = append([]string{s.Program}, s.Args...)
	}
	title := m.field("Title", d.Title, "")
	wake := m.field("Wake", string(s.Wake), "the first prompt of a new conversation")
	resume := m.field("Resume wake", string(s.ResumeWake), "a prompt each time it comes back")
	bell := m.field("Doorbell", string(s.Doorbell), "a file whose new lines become prompts")
	args := m.field("Arguments", shellquote.Join(s.Args...), "")
	f := m.newForm("Edit "+d.Name, func() (tea.Cmd, error) {
		req := core.Installation{Name: d.Name, Edit: true, Title: title.changed(), Wake: wake.changed(), ResumeWake: resume.changed(), Doorbell: bell.changed()}
		if args.changed() != nil && strings.Contains(args.text(), "{…}") {
			return nil, errors.New("the JSON in its arguments is hidden here; change them with: waterbear install " + d.Name + " -- ARGS")
		}
		if err := args.words(&req.Args); err != nil {
			return nil, err
		}
		return m.install(req), nil
	}, title, wake, resume, bell, args)
	f.about = "A new title or new arguments restart it once it is idle."
	return f
}

func (m *model) rename(v core.AgentView) tea.Cmd {
	name := m.field("Name", v.Name, "")
	m.overlay = m.newForm("Rename "+v.Name, func() (tea.Cmd, error) {
		r := api.Renaming{Old: v.Name, New: name.text()}
		return m.request("Renaming "+v.Name, true, func() (api.Outcome, error) { return m.core.Rename(m.ctx, r) }), nil
	}, name)
	return nil
}
