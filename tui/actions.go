package tui

import (
	"errors"
	"os/exec"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
)

// attachMsg carries the command that takes over the terminal.
type attachMsg struct {
	cmd *exec.Cmd
	// shell is set where the exit status is only that of a person's last command.
	shell bool
}

func (msg attachMsg) ended(err error) tea.Msg {
	if _, ran := errors.AsType[*exec.ExitError](err); ran && msg.shell {
		return resultMsg{}
	}
	return failure(err)
}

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

// orderTargets gives an order to the marked agents, or the selected one.
func (m *model) orderTargets(verb string, method api.Method[api.Names, []api.Outcome], n api.Names) tea.Cmd {
	m.list.unmark()
	return m.order(verb+" "+strings.Join(n.Names, ", "), method, n)
}

// anyTarget reports whether one of the agents that an action is for passes a test.
func (m *model) anyTarget(is func(core.AgentView) bool) bool {
	targets := m.list.targets()
	return slices.ContainsFunc(m.snapshot.Agents, func(v core.AgentView) bool { return slices.Contains(targets, v.Name) && is(v) })
}

func (m *model) converge(string) tea.Cmd {
	if !m.anyTarget(isNotStopped) {
		m.status.refuse("It is stopped. Press s to start it.")
		return nil
	}
	return m.orderTargets("Converging", api.Converge, api.Names{Names: m.list.targets()})
}

func (m *model) convergeAll(string) tea.Cmd {
	var names []string
	for _, v := range m.snapshot.Agents {
		names = append(names, v.Name)
	}
	return m.order("Converging all", api.Converge, api.Names{Names: names, All: names == nil})
}

func (m *model) startGuard(string) tea.Cmd {
	host := string(m.list.current().agent.Host)
	if m.snapshot.GuardDown() {
		host = ""
	}
	return m.request("Starting the guard", false, func() (api.Outcome, error) { return m.core.StartGuard(m.ctx, host) })
}

func (m *model) restart(string) tea.Cmd {
	names := m.list.targets()
	restart := func(whenIdle bool) func() tea.Cmd {
		return func() tea.Cmd {
			return m.orderTargets("Restarting", api.Restart, api.Names{Names: names, WhenIdle: whenIdle})
		}
	}
	if !m.anyTarget(func(v core.AgentView) bool { return v.PID != 0 }) {
		return restart(true)()
	}
	m.overlay = &confirm{m.app, "Restart " + strings.Join(names, ", ") + "?", "It comes back in the same conversation. A turn in progress and background shells are lost.",
		[]choice{{"y", "Restart now", restart(false)}, {"i", "Restart once it is idle", restart(true)}}}
	return nil
}

func (m *model) toggle(string) tea.Cmd {
	n := api.Names{Names: m.list.targets()}
	if !m.anyTarget(isNotStopped) {
		return m.orderTargets("Starting", api.Start, n)
	}
	m.overlay = &confirm{m.app, "Stop " + strings.Join(n.Names, ", ") + "?", "Its body ends now, and stays down until you start it. The conversation is kept.",
		[]choice{{"y", "Stop it", func() tea.Cmd { return m.orderTargets("Stopping", api.Stop, n) }}}}
	return nil
}

func (m *model) interrupt(v core.AgentView) tea.Cmd {
	return m.request("Interrupting "+v.Name, false, func() (api.Outcome, error) { return m.core.Interrupt(m.ctx, v.Name) })
}

func (m *model) typeInto(v core.AgentView) tea.Cmd {
	m.detail.open(screenTab)
	m.typing.begin(v)
	return nil
}

func (m *model) shell(v core.AgentView) tea.Cmd {
	return func() tea.Msg {
		cmd, err := m.core.Shell(m.ctx, v.Dir)
		if err != nil {
			return failure(err)
		}
		return attachMsg{cmd: cmd, shell: true}
	}
}

func (m *model) copyAnswer(string) tea.Cmd {
	answer := m.detail.reader.answer()
	if answer == "" {
		m.status.refuse("There is no answer in view.")
		return nil
	}
	m.status.say("Copied: " + core.Excerpt(answer, 40))
	return tea.SetClipboard(answer)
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

func (m *model) doctor(string) tea.Cmd {
	var names []string
	if v := m.list.current().agent; v.Host != "" {
		names = []string{v.Name}
	}
	return m.await("Doctor", func() (overlay, error) {
		findings, err := m.core.Doctor(m.ctx, names)
		return &page{app: m.app, title: "Doctor", content: func(width int) []string { return m.Findings(findings, width) }}, err
	})
}

func (m *model) answer(v core.AgentView) tea.Cmd {
	return m.await(v.Name+" asks", func() (overlay, error) {
		d, err := m.core.Dialog(m.ctx, v.Name)
		if failed, ok := errors.AsType[*api.Error](err); ok && failed.Code == api.Modal {
			return &confirm{m.app, v.Name + " asks", "This is not a plain choice, so it is answered on the agent's own screen.",
				[]choice{{"t", "Type there, without leaving the dashboard", func() tea.Cmd { return m.typeInto(v) }}}}, nil
		}
		return &question{app: m.app, name: v.Name, dialog: d, send: func(choice int) tea.Cmd {
			return m.request("Answering "+v.Name, false, func() (api.Outcome, error) {
				return m.core.Answer(m.ctx, api.Choice{Name: v.Name, Dialog: d.ID, Choice: choice})
			})
		}}, err
	})
}

func (m *model) showLast() {
	text := strings.Join(m.status.last, "\n")
	m.overlay = &page{app: m.app, title: "The last message", content: func(width int) []string { return inked(m.Plain, text, width) }}
}

func isNotStopped(v core.AgentView) bool { return v.State != core.Stopped }

// guard is the one that keeps the selected agent.
func (m *model) guard() core.GuardView { return m.snapshot.GuardOf(m.list.current().agent) }
