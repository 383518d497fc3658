package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/store"
)

func (m *machine) composer(target string) core.Screen {
	return claude.ReadScreen(m.Run("tmux", "-u", "capture-pane", "-pe", "-t", target).Out)
}

// footer waits for the footer to show, and returns its mode.
func (m *machine) footer(target string) (mode core.Mode) {
	m.t.Helper()
	m.until("the footer", func() bool { mode = m.composer(target).Mode; return mode != "" })
	return mode
}

func (m *machine) shiftTab(target string) (mode core.Mode) {
	m.t.Helper()
	before := m.footer(target)
	m.tmux("send-keys", "-t", target, "BTab")
	m.until("the mode to change", func() bool { mode = m.footer(target); return mode != before })
	return mode
}

func (m *machine) record(name string) core.Agent {
	return must(store.Store{Home: m.State()}.Load(name))
}

// stored waits until the record is sure of a mode.
func (m *machine) stored(name string, mode core.Mode) {
	m.t.Helper()
	m.until("the mode to be stored", func() bool {
		a := m.record(name)
		footer := a.Run.Body.Footer
		return a.Permission.Mode == mode && footer.Witnessed && footer.Sure()
	})
}

func (m *machine) installIn(mode core.Mode, more ...string) core.AgentView {
	m.t.Helper()
	m.wb(append([]string{"install", "max", "--wake", "hello there", "--", "--permission-mode", string(mode)}, more...)...)
	v := m.state("max", core.Done)
	m.written(string(v.SessionID), "Reply to: hello there")
	m.stored("max", mode)
	return v
}

func (m *machine) reboot() {
	m.PowerCut()
	m.wb("guard", "start")
}

// fillDisk runs a guard that can store nothing, for bodies whose hooks cannot be stored either.
// The function that it returns kills that guard, calls between, and starts one that has room.
func (m *machine) fillDisk() (free func(between func())) {
	m.wb("guard", "stop")
	hooks := m.State().Path("hooks")
	m.until("the hooks to be blocked", func() bool { return os.RemoveAll(hooks) == nil && os.WriteFile(hooks, nil, 0o600) == nil })
	// With a file size limit of nothing, every write fails as it does on a full disk. tmux is already running.
	guard := m.Command("/bin/sh", "-c", "trap '' XFSZ; ulimit -f 0; exec waterbear guard run")
	m.check(guard.Start())
	m.until("the guard", func() bool { return m.guard().Running })
	return func(between func()) {
		_ = guard.Process.Kill()
		_ = guard.Wait()
		m.check(os.Remove(hooks))
		between()
		m.wb("guard", "start")
	}
}

func TestModeIsKeptThroughEveryEnding(t *testing.T) {
	m := withClaude(t)
	v := m.installIn(core.ModeManual)
	for _, end := range []func(){
		func() { m.say("max", "/exit") },
		func() { m.check(syscall.Kill(int(v.PID), syscall.SIGTERM)) },
		func() { m.tmux("kill-server") },
		m.reboot,
	} {
		m.shiftTab("max")
		m.memory("max")
		left := m.shiftTab("max")
		m.stored("max", left)
		end()
		v = m.reborn(v)
		equal(m, "mode", m.footer("max"), left)
		m.wb("start", "max")
	}
}

func TestUntouchedAgentStaysInAutoThroughPowerCuts(t *testing.T) {
	m := withClaude(t)
	v := m.installIn(core.ModeAuto)
	for range 2 {
		m.reboot()
		v = m.reborn(v)
		equal(m, "mode", m.footer("max"), core.ModeAuto)
		m.memory("max")
		m.stored("max", core.ModeAuto)
	}
}

func TestModeThatMayHaveChangedOutOfSightComesBackNarrowerAndSaysSo(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	v := m.installIn(core.ModeAuto)
	m.tmux("send-keys", "-t", "max", "C-o")
	m.shows("max", "Showing detailed transcript")
	m.kill(v.PID)
	equal(m, "narrowed from", m.reborn(v).Narrowed, "auto")
	equal(m, "mode", m.footer("max"), core.ModeManual)
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.has(string(alerts()[0].Text)+m.wb("show", "max"), "manual mode, not auto", "narrowed from auto")
}

func TestModeIsLearnedWhileTheGuardIsStopped(t *testing.T) {
	m := withClaude(t)
	v := m.installIn(core.ModeAuto)
	m.wb("guard", "stop")
	m.shiftTab("max")
	m.until("the status line to run", func() bool { return decode[core.Snapshot](m.wb("list", "--json")).Agents[0].Mode == "manual" })
	m.reboot()
	m.reborn(v)
	equal(m, "mode", m.footer("max"), core.ModeManual)
}

func TestUsersStatusLineLooksTheSameAndFollowsEdits(t *testing.T) {
	m := withClaude(t)
	m.write("proj/.claude/settings.json", `{"statusLine":{"type":"command","padding":4,"command":"printf 'mine: '; grep -o '\"project_dir\"'"}}`)
	m.installIn(core.ModeManual)
	m.shows("max", "\n      mine: \"project_dir\"\n")
	m.write("proj/.claude/settings.json", `{"statusLine":{"type":"command","command":"echo edited"}}`)
	m.shiftTab("max")
	m.shows("max", "  edited\n")
	m.wb("install", "max", "--", "--settings", `{"statusLine":{"type":"command","command":"echo from the flag"}}`)
	m.shows("max", "from the flag")
	m.lacks(strings.Join(m.args(m.ready("max")), " "), "from the flag")
}
