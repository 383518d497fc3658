package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/layout"
)

func (m *machine) storedLayout() (l layout.Layout) {
	if files, _ := filepath.Glob(m.State().Path("layouts", "*.json")); len(files) > 0 {
		l = decode[layout.Layout](m.read(files[0]))
	}
	return l
}

// remembered counts the panes in the stored layout.
func (m *machine) remembered() (panes int) {
	for _, s := range m.storedLayout().Sessions {
		for _, w := range s.Windows {
			panes += len(w.Panes)
		}
	}
	return panes
}

// plainly leaves out the order of panes and the escapes in names, in which versions of tmux differ.
func plainly(panes []string) string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(panes)), "\n"), `\`, "")
}

// settled waits until the stored layout is the one that tmux has.
func (m *machine) settled() {
	m.t.Helper()
	m.until("the layout to be stored", func() bool {
		var stored []string
		for _, s := range m.storedLayout().Sessions {
			for _, w := range s.Windows {
				for _, p := range w.Panes {
					stored = append(stored, fmt.Sprintf("%s %d %s %s %t %t", s.Name, w.Index, w.Name, w.Splits, w.Active, p.Active))
				}
			}
		}
		listed := strings.Split(m.tmux("list-panes", "-a", "-F",
			"#S #I #{?automatic-rename,,#W} #{window_layout} #{?window_active,true,false} #{?pane_active,true,false}"), "\n")
		return plainly(stored) == plainly(listed)
	})
}

func (m *machine) geometry() string {
	panes := m.tmux("list-panes", "-a", "-F", "#S:#I #{?automatic-rename,,#W} #{pane_left},#{pane_top} #{window_active}#{pane_active} #{pane_width}x#{pane_height} #{pane_current_path}")
	return strings.Join(slices.Sorted(strings.SplitSeq(panes, "\n")), "\n")
}

func TestLayoutAndConversationsSurviveAReboot(t *testing.T) {
	m := withClaude(t)
	m.codex()
	odd := m.Home + "/a #(touch pwned) 日本語;"
	m.check(os.Mkdir(odd, 0o700))
	one := m.install("one", "PLUM")
	two := m.install("two", "FIG")
	m.wb("install", "cx", "--kind", "codex", "--wake", "remember the word KIWI")
	cx := m.await("cx", "to answer", func(v core.AgentView) bool { return v.SessionID != "" && v.State.AtPrompt() })
	m.tmux("rename-session", "-t", "=one", "work")
	m.tmux("join-pane", "-h", "-l", "70", "-s", string(two.Pane), "-t", string(one.Pane))
	m.tmux("rename-window", "-t", string(one.Pane), "agents ##1")
	shell := m.tmux("new-window", "-P", "-F", "#{pane_id}", "-t", "work:5", "-n", "tools", "-c", strings.ReplaceAll(odd[:len(odd)-1], "#", "##")+`\;`, "echo ran >>~/ran; exec sh")
	m.tmux("join-pane", "-d", "-v", "-l", "30", "-s", string(cx.Pane), "-t", shell)
	closed := m.tmux("split-window", "-P", "-F", "#{pane_id}", "-t", shell)
	m.settled()
	m.tmux("kill-pane", "-t", closed)
	m.settled()
	before := m.geometry()

	m.PowerCut()
	m.wb("guard", "start")
	m.has(m.memory("one"), "PLUM")
	m.has(m.memory("two"), "FIG")
	m.has(m.memory("cx"), "KIWI")
	equal(m, "layout", m.geometry(), before)
	equal(m, "runs of the shell's command", m.read("ran"), "ran\n")
	equal(m, "a folder's name was run", m.exists("pwned"), false)
}

func TestMovedBodyComesBackWhereItWasPut(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.tmux("new-session", "-d", "-s", "mine", "-x", "150", "-y", "40", "-c", m.Home, ";", "set-hook", "-g", "window-linked", "set -g @mine 1")
	m.tmux("join-pane", "-d", "-b", "-h", "-l", "90", "-s", string(v.Pane), "-t", "mine")
	m.settled()
	before := m.geometry()
	v = m.crash("max")
	equal(m, "layout after a crash", m.geometry(), before)
	m.tmux("kill-pane", "-t", string(v.Pane))
	v = m.reborn(v)
	equal(m, "layout after kill-pane", m.geometry(), before)
	m.settled()
	m.tmux("kill-server")
	m.reborn(v)
	equal(m, "layout after kill-server", m.geometry(), before)
}

func TestOurHooksSitBesideTheUsers(t *testing.T) {
	m := withStandin(t)
	m.write(".tmux.conf", "set-hook -g window-linked 'set -g @mine 1'\n")
	m.install("max", "PLUM")
	m.until("our hooks", func() bool { return strings.Contains(m.tmux("show-hooks", "-g", "window-linked"), "wait-for") })
	m.has(m.tmux("show-hooks", "-g", "window-linked"), "@mine")
}

func TestHereKeepsTheAgentInItsPane(t *testing.T) {
	m := withClaude(t)
	m.chat("mine", "PLUM", nil)
	pane := m.tmux("display-message", "-p", "-t", "mine", "#{pane_id}")
	m.tmux("split-window", "-d", "-h", "-l", "20", "-t", "mine")
	m.has(m.bash(pane, "waterbear install max --here"), "status 0")
	equal(m, "pane", string(m.ready("max").Pane), pane)
	equal(m, "sessions", m.tmux("list-sessions", "-F", "#S"), "mine")
	m.has(m.memory("max"), "PLUM")
	m.fails(1, "must be run by that session", "install", "other", "--here")
}

func TestResurrectedSessionIsNotDoubled(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.settled()
	m.PowerCut()
	// tmux-resurrect got there first, and made the session again as a shell.
	m.write(".tmux.conf", "set -g @resurrect-restore-script-path /plugin/restore.sh\n")
	m.tmux("new-session", "-d", "-s", "max", "-c", m.Proj, "sh", "-i")
	m.wb("guard", "start")
	equal(m, "conversation", m.ready("max").SessionID, v.SessionID)
	equal(m, "panes", m.tmux("list-panes", "-a", "-F", "#S"), "max")
	equal(m, "bodies", len(slices.Collect(strings.Lines(m.tmux("list-panes", "-a", "-F", "#{@waterbear}")))), 1)
}

func TestDeletedTmuxSocketStrandsNobody(t *testing.T) {
	m := newMachine(t, waterbear, standin) // whose tick is too slow to mend it first
	m.install("one", "PLUM")
	two := m.install("two", "FIG")
	m.settled()
	m.check(os.Rename(filepath.Dir(two.Socket), m.Path("trash")))
	m.crash("one")
	m.has(m.wb("send", "two", "hello", "--wait"), "Reply to: hello")
	equal(m, "body", m.view("two").PID, two.PID)
}

func TestOddNamesComeBackAsTheyWere(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	odd := m.Home + `/cost $usd a\b`
	m.check(os.Mkdir(odd, 0o700))
	m.tmux("rename-session", "-t", string(v.Pane), `cost $usd a\b ##1 日本`)
	m.tmux("rename-window", "-t", string(v.Pane), `c:\$dir`)
	m.tmux("new-window", "-t", ":4", "-c", odd)
	m.settled()
	before := m.geometry()
	for range 2 {
		m.tmux("kill-server")
		v = m.reborn(v)
		m.until("the names to be as they were", func() bool { return m.geometry() == before })
		m.settled()
	}
	m.tmux("kill-pane", "-t", string(v.Pane))
	m.reborn(v)
	equal(m, "sessions", m.tmux("list-sessions", "-F", "x"), "x")
}
