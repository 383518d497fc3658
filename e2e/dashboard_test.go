package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"waterbear/core"
)

// terminal is a person's terminal, played by a second tmux server.
type terminal struct{ *machine }

func (m *machine) terminal(words ...string) terminal {
	t := terminal{m}
	t.outer(append([]string{"new-session", "-d", "-x", "130", "-y", "40", "-c", m.Proj, "env"}, words...)...)
	t.resize(130, 40) // tmux 3.2 ignores a new session's size
	return t
}

func (m *machine) dashboard() terminal {
	t := m.terminal("-u", "TMUX", "waterbear")
	t.sees("? help")
	return t
}

func (t terminal) outer(args ...string) string {
	t.t.Helper()
	return t.tmux(append([]string{"-L", "terminal"}, args...)...)
}

func (t terminal) press(keys ...string) {
	for _, key := range keys {
		t.outer("send-keys", key)
	}
}

func (t terminal) enter(text string) { t.outer("send-keys", "-l", "--", text) }

func (t terminal) sees(text string) {
	t.t.Helper()
	var screen string
	defer func() {
		if t.t.Failed() {
			t.t.Log("\n" + strings.ReplaceAll(screen, "──", ""))
		}
	}()
	t.until(fmt.Sprintf("%q on the terminal", text), func() bool { screen = t.outer("capture-pane", "-p"); return strings.Contains(screen, text) })
}

// openShell waits for the shell's prompt: the dashboard reads keys for a moment after it has left the screen.
func (t terminal) openShell() {
	t.t.Helper()
	t.press("!")
	t.until("a shell's prompt", func() bool {
		left := t.outer("display-message", "-p", "#{alternate_on}") == "0"
		return left && strings.ContainsAny(t.outer("capture-pane", "-p"), "$#%")
	})
}

func (t terminal) paste(text string) { t.outer("set-buffer", "--", text, ";", "paste-buffer", "-p") }

func (t terminal) resize(width, height int) {
	t.outer("resize-window", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height))
}

func (t terminal) click(x, y int) {
	t.enter(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

func TestDashboardShowsAttachesAndAnswers(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	d := m.dashboard()
	d.sees("✓ done")
	d.sees("manual mode on") // the live screen
	d.press("Enter")
	d.sees("come back: C-b, then d")
	d.press("C-b", "d")
	d.sees("○ idle")

	m.kill(v.PID)
	d.sees("died ×1")
	m.reborn(v)
	d.press("m")
	d.enter("BASH touch approved")
	d.press("Enter")
	d.sees("◆ blocked")
	m.until("the title", func() bool { return d.outer("display-message", "-p", "#{pane_title}") == "(1) waterbear" })
	d.press("a")
	d.sees("press a number")
	d.press("Enter", "1")
	d.sees("enter sends this answer")
	equal(m, "the command ran before the choice was sent", m.exists("proj/approved"), false)
	d.press("Enter")
	m.until("the command to run", func() bool { return m.exists("proj/approved") })
}

func TestDashboardPersistsASession(t *testing.T) {
	m := withClaude(t)
	s := m.chat("mine", "PLUM", nil, "--name", "Fruit Talk")
	d := m.dashboard()
	d.sees("Not kept alive")
	d.press("p")
	d.sees("fruit-talk")
	d.press("Enter")
	equal(m, "conversation", string(m.ready("fruit-talk").SessionID), s.Conversation)
	m.has(m.memory("fruit-talk"), "PLUM")
}

func TestDashboardRunsAnAgentsWholeLife(t *testing.T) {
	m := withStandin(t)
	past := m.install("old", "PLUM").SessionID
	m.wb("uninstall", "old", "--stop", "--forget")
	m.check(os.Mkdir(m.Path("somewhere"), 0o700))
	d := m.dashboard()
	d.sees("No agents yet")

	d.press("n")
	d.enter("new")
	d.press("Tab")
	d.enter("~/somew")
	d.sees("somewhere/")
	d.press("Tab", "Enter")
	equal(m, "folder", m.ready("new").Dir, m.Path("somewhere"))
	d.sees("FRESH")

	d.press("n")
	d.enter("back")
	d.press("C-f")
	d.sees("remember the word PLUM")
	d.enter("plum")
	d.press("Enter", "Enter")
	v := m.ready("back")
	equal(m, "conversation", v.SessionID, past)
	d.sees("▌ back")

	d.press("r")
	d.sees("Restart back?")
	d.press("y")
	v = m.reborn(v)
	d.press("e")
	d.sees("Resume wake")
	d.enter(" 🐻")
	d.press("Enter")
	equal(m, "title", m.reborn(v).Title, "back 🐻")
	d.press("s", "y")
	d.sees("■ stopped")
	d.press("s")
	m.ready("back")
	d.press("R", "C-u")
	d.enter("new")
	d.press("Enter")
	d.sees("already an agent named new")
	d.enter("er")
	d.press("Enter")
	d.sees("▌ newer")
	d.press("c")
	d.sees("nothing was needed")
	d.press("x", "s")
	d.sees("Uninstalled newer")
}

func TestDashboardsTakeTheMouseAndOutliveTheGuard(t *testing.T) {
	m := withStandin(t)
	m.install("one", "PLUM")
	m.wb("install", "two")
	d := m.dashboard()
	d.outer("new-window", "-d", "env", "-u", "TMUX", "waterbear")
	m.wb("guard", "stop")
	d.sees("guard not running")
	d.press("S")
	d.sees("won't survive a reboot")
	d.click(6, 4)
	d.sees("▌ two")
	d.click(40, 6)
	d.sees("[4 History]")
	d.sees("started pid")
	d.click(6, 3)
	d.sees("▌ one")
	m.state("one", core.Idle) // it was done, and has been looked at
	d.enter(strings.Repeat("\x1b[<0;7;4M\x1b[<0;7;4m", 2))
	d.sees("[one]")
	m.until("the other dashboard", func() bool { return strings.Contains(d.outer("capture-pane", "-p", "-t", ":1"), "2 idle") })
}

func TestAttachFromInsideTmux(t *testing.T) {
	t.Run("another server", func(t *testing.T) {
		m := withStandin(t)
		m.install("max", "PLUM")
		m.terminal("waterbear", "attach", "max").sees("[max]")
	})
	t.Run("the same server", func(t *testing.T) {
		m := withStandin(t)
		m.install("max", "PLUM")
		d := m.terminal("-u", "TMUX", "tmux", "new-session", "-s", "mine", "waterbear")
		d.sees("? help")
		d.press("Enter")
		d.sees("[max]")
		d.press("C-b", "L")
		d.sees("? help")
	})
}
