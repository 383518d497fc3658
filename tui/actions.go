package tui

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/core/api"
)

// attachMsg carries the command that takes over the terminal.
type attachMsg struct{ cmd *exec.Cmd }

func (m *model) attach(v core.AgentView) tea.Cmd {
	return func() tea.Msg {
		cmd, err := m.core.Attach(m.ctx, v.Name)
		if err != nil {
			return failure(err)
		}
		return attachMsg{cmd: cmd}
	}
}

func (m *model) order(job string, method api.Method[api.Names, []api.Outcome], n api.Names) tea.Cmd {
	return m.status.start(job, func() resultMsg { return resultOf(m.core.Order(m.ctx, method, n)) })
}

// request runs one request, and then selects the agent that it names if follow is set.
func (m *model) request(job string, follow bool, call func() (api.Outcome, error)) tea.Cmd {
	return m.status.start(job, func() resultMsg {
		out, err := call()
		r := resultOf([]api.Outcome{out}, err)
		if follow && err == nil {
			r.name = out.Name
		}
		return r
	})
}

func only(v core.AgentView) api.Names { return api.Names{Names: []string{v.Name}} }

func (m *model) converge(v core.AgentView) tea.Cmd {
	return m.order("Converging "+v.Name, api.Converge, only(v))
}

func (m *model) convergeAll(string) tea.Cmd {
	return m.order("Converging all", api.Converge, api.Names{All: true})
}

func (m *model) startGuard(string) tea.Cmd {
	return m.request("Starting the guard", false, func() (api.Outcome, error) { return m.core.StartGuard(m.ctx) })
}

func (m *model) restart(v core.AgentView) tea.Cmd {
	restart := func(whenIdle bool) func() tea.Cmd {
		return func() tea.Cmd {
			return m.order("Restarting "+v.Name, api.Restart, api.Names{Names: []string{v.Name}, WhenIdle: whenIdle})
		}
	}
	if v.PID == 0 {
		return restart(true)()
	}
	m.overlay = &confirm{m.app, "Restart " + v.Name + "?", "It comes back in the same conversation. A turn in progress, a draft and background shells are lost.",
		[]choice{{"y", "Restart now", restart(false)}, {"i", "Restart once it is idle", restart(true)}}}
	return nil
}

func (m *model) toggle(v core.AgentView) tea.Cmd {
	if v.State == core.Stopped {
		return m.order("Starting "+v.Name, api.Start, only(v))
	}
	m.overlay = &confirm{m.app, "Stop " + v.Name + "?", "Its body ends now, and stays down until you start it. The conversation is kept.",
		[]choice{{"y", "Stop it", func() tea.Cmd { return m.order("Stopping "+v.Name, api.Stop, only(v)) }}}}
	return nil
}

func (m *model) uninstall(v core.AgentView) tea.Cmd {
	remove := func(stop, forget bool) func() tea.Cmd {
		return func() tea.Cmd {
			return m.request("Uninstalling "+v.Name, false, func() (api.Outcome, error) {
				return m.core.Uninstall(m.ctx, core.Removal{Name: v.Name, Stop: stop, Forget: forget})
			})
		}
	}
	m.overlay = &confirm{m.app, "Uninstall " + v.Name + "?", "Nothing will bring it back. Claude Code's own transcript stays in every case.", []choice{
		{"y", "Uninstall, and leave its body running", remove(false, false)},
		{"s", "Uninstall, and stop its body", remove(true, false)},
		{"F", "Stop it, and forget its pin, history and copies", remove(true, true)},
	}}
	return nil
}

func (m *model) rename(v core.AgentView) tea.Cmd {
	name := m.field("Name", v.Name, "")
	m.overlay = m.newForm("Rename "+v.Name, func() (tea.Cmd, error) {
		r := api.Renaming{Old: v.Name, New: name.text()}
		return m.request("Renaming "+v.Name, true, func() (api.Outcome, error) { return m.core.Rename(m.ctx, r) }), nil
	}, name)
	return nil
}

func (m *model) message(v core.AgentView) tea.Cmd {
	text := m.field("Message", "", "sent as you, once it is at its prompt")
	m.overlay = m.newForm("To "+v.Name, func() (tea.Cmd, error) {
		message := api.Message{Name: v.Name, Text: text.text()}
		return m.request("Sending to "+v.Name, false, func() (api.Outcome, error) {
			_, err := m.core.Send(m.ctx, message)
			return api.Outcome{OK: true, Lines: []string{v.Name + " got your message."}}, err
		}), nil
	}, text)
	return nil
}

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
		return m.install(core.Installation{Name: name.text(), Persist: r.session.PID}), nil
	}, name)
	f.about = "Once its turn is over, a terminal session is closed, and the same conversation carries on in tmux."
	m.overlay = f
}

func (m *model) create() {
	name := m.field("Name", "", "letters, digits, _ and -")
	folder := m.field("Folder", "", "this one; Tab completes")
	past := m.field("Conversation", "", "a new one; Ctrl+F picks a past one")
	title := m.field("Title", "", "what your phone shows; the name by default")
	wake := m.field("Wake", "", "its first prompt")
	args := m.field("Arguments", "", "for Claude Code, such as --permission-mode manual")
	folder.complete = func(typed string) []string {
		offers, _ := m.core.Folders(m.ctx, typed) // a folder can be typed without them
		return offers
	}
	f := m.newForm("New agent", func() (tea.Cmd, error) {
		req := core.Installation{Name: name.text(), Session: past.text(), Dir: folder.changed(), Title: title.changed(), Wake: wake.changed(), NoPin: true}
		if _, exists := m.snapshot.Find(req.Name); exists {
			return nil, errors.New("there is already an agent named " + req.Name)
		}
		if err := cmp.Or(core.CheckName(req.Name), args.words(&req.Args)); err != nil {
			return nil, err
		}
		return m.install(req), nil
	}, name, folder, past, title, wake, args)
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

func (m *model) doctor(string) tea.Cmd {
	return m.await("Doctor", func() (overlay, error) {
		findings, err := m.core.Doctor(m.ctx, nil)
		return &page{app: m.app, title: "Doctor", content: func(width int) []string { return m.Findings(findings, width) }}, err
	})
}

func (m *model) answer(v core.AgentView) tea.Cmd {
	return m.await(v.Name+" asks", func() (overlay, error) {
		d, err := m.core.Dialog(m.ctx, v.Name)
		return &question{app: m.app, name: v.Name, dialog: d, send: func(choice int) tea.Cmd {
			return m.request("Answering "+v.Name, false, func() (api.Outcome, error) {
				return m.core.Answer(m.ctx, api.Choice{Name: v.Name, Dialog: d.ID, Choice: choice})
			})
		}}, err
	})
}
