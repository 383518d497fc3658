package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/e2e/mock"
)

func (m *machine) git(args ...string) {
	m.t.Helper()
	m.run(append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-C", m.Proj}, args...)...)
}

func (m *machine) repository() {
	m.write("proj/a.txt", "one\ntwo\n")
	m.git("init", "--quiet", "--initial-branch", "main")
	m.git("add", ".")
	m.git("commit", "--quiet", "--message", "first")
}

func TestTypingAnswersWhatHasNoPlainChoice(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	d := m.dashboard()
	d.sees("manual mode on")
	d.press("t")
	d.sees("back to the dashboard")
	d.paste(`TOOL AskUserQuestion {"questions":[{"question":"Which fruit?","header":"Fruit","multiSelect":true,` +
		`"options":[{"label":"Fig","description":"Soft"},{"label":"Quince","description":"Hard"}]}]}`)
	d.sees("Quince")
	d.press("Enter")
	d.sees("◆ blocked")
	d.press("C-q", "a")
	d.sees("not a plain choice")
	d.press("t")
	d.sees("back to the dashboard")
	m.shows("max", "❯ 1.")
	m.until("a later choice", func() bool { // a dialog ignores keys while it is new
		d.press("Down")
		screen := m.screen("max")
		return strings.Contains(screen, "  1. [ ] Fig") && !strings.Contains(screen, "❯ 1.")
	})
	d.press("Escape")
	m.ready("max")

	m.kill(v.PID)
	d.sees("keys go nowhere")
	m.reborn(v)
	d.enter("sy lost")
	d.press("C-q", "t")
	d.enter("kept")
	m.shows("max", "kept")
	m.lacks(m.screen("max"), "lost")
}

func TestAModeChosenInTheDashboardIsKept(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	d := m.dashboard()
	d.sees("manual mode on")
	d.press("t", "BTab")
	d.sees("accept edits on")
	m.await("max", "to be in that mode", func(v core.AgentView) bool { return v.Mode == "acceptEdits" })
	equal(m, "mode", m.crash("max").Mode, "acceptEdits")
}

func TestHeldMessagesOutliveTheDashboardAndTheGuard(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.wb("send", "max", "HOLD")
	d := m.terminal("-u", "TMUX", "sh", "-c", "waterbear; echo it has quit; exec cat")
	d.sees("? help")
	d.press("m")
	d.enter("regretted")
	d.press("Enter")
	d.sees("1 queued")
	d.press("u")
	d.sees("▌ regretted")
	d.press("x")
	d.sees("Withdrawn")
	d.press("m")
	d.paste("QUINCE one\n  two")
	d.press("Enter", "m")
	d.enter("/rename Figs")
	d.press("Enter", "q")
	d.sees("it has quit")
	m.wb("guard", "start")
	m.API.Release()
	heard := m.heard("QUINCE one\n  two")
	m.lacks(heard.Prompt, core.RingPrefix)
	m.shows("max", "renamed to: Figs")
	m.await("max", "to have nothing waiting", func(v core.AgentView) bool { return v.Waiting == 0 })
	history := m.memory("max")
	m.lacks(history, "regretted")
	equal(m, "answers to it", strings.Count(history, "Reply to: QUINCE"), 1)
}

func TestComposerHasAnEditorAHistoryAndAnInterrupt(t *testing.T) {
	m := withClaude(t)
	m.write(".claude/settings.json", `{"editorMode": "vim"}`)
	m.install("max", "PLUM")
	m.write("editor", `sed -i.bak 's/.*PLUM/HOLD/' "$1"`)
	d := m.terminal("-u", "TMUX", "EDITOR=sh "+m.Path("editor"), "waterbear")
	d.sees("? help")
	d.press("m")
	d.sees("To max")
	m.until("the wake to be recalled", func() bool {
		d.press("Up")
		return strings.Contains(d.outer("capture-pane", "-p"), "│ remember the word PLUM")
	})
	d.press("C-g")
	d.sees("│ HOLD")
	d.press("Enter")
	d.sees("● working")
	d.press("w")
	d.sees("t types here")
	d.press("i")
	d.sees("Interrupted max.")
	m.ready("max")
}

func TestReaderReachesAllOfAConversation(t *testing.T) {
	m := withClaude(t)
	var long strings.Builder
	for i := range 210 {
		fmt.Fprintf(&long, "- point **number %d** of a long answer\n", i)
	}
	m.API.Script = func(prompt string) (mock.Reply, bool) {
		return mock.Reply{Text: long.String() + "\nShall I go on?"}, prompt == "LONG"
	}
	m.install("max", "PLUM")
	m.wb("send", "max", "LONG", "--wait")
	d := m.dashboard()
	d.outer("set", "-s", "set-clipboard", "on")
	d.resize(60, 20)
	d.press("2", "z")
	d.sees("[Turns]") // as a narrow terminal has it
	d.sees("Shall I go on?")
	d.sees("• point number 209 of")
	d.press("y")
	m.until("the answer to be copied", func() bool {
		return strings.Contains(d.Run("tmux", "-L", "terminal", "show-buffer").Out, long.String())
	})
	d.press("PageUp")
	d.sees("number 190 of")
	d.press("g")
	d.sees("❯ remember the word PLUM")
	d.press("G", "f")
	d.enter("number 77")
	d.sees("number 78 of")
}

func TestChangesFollowTheCheckout(t *testing.T) {
	m := withStandin(t)
	m.repository()
	m.install("max", "PLUM")
	d := m.terminal("-u", "TMUX", "SHELL=/bin/sh", "waterbear")
	d.sees("~/proj main")
	m.git("switch", "--quiet", "--create", "next")
	d.sees("~/proj next")
	d.openShell()
	d.enter("echo three >>a.txt; exit 3")
	d.press("Enter")
	d.sees("next*")
	d.sees("+1 −0")
	d.press("7")
	d.sees("+three")
	m.git("commit", "--quiet", "--all", "--message", "second")
	d.sees("Nothing has changed")
}

func TestWorktreeIsTrustedAndKept(t *testing.T) {
	m := withClaude(t)
	m.fails(1, "git repository", "install", "max", "--worktree")
	m.repository()
	m.install("first", "FIG")
	m.has(m.wb("install", "second", "--dry-run"), "first works in the same checkout")
	d := m.dashboard()
	d.press("n")
	d.enter("max")
	d.press("Tab", "C-r", "Tab", "Space", "Enter")
	v := m.ready("max")
	equal(m, "folder", v.Dir, m.Proj+".worktrees/max")
	equal(m, "branch", v.Branch, "waterbear/max")
	m.lacks(m.Run("waterbear", "doctor").Out, "trusting")
	m.wb("send", "max", "remember the word PLUM", "--wait")
	equal(m, "folder after a crash", m.crash("max").Dir, v.Dir)

	m.wb("stop", "max")
	m.check(os.RemoveAll(v.Dir))
	m.wb("install", "max", "--worktree")
	m.has(m.memory("max"), "PLUM")
	m.write(v.Dir+"/work.txt", "unsaved")
	m.wb("uninstall", "max", "--stop", "--forget")
	equal(m, "its work", m.read(v.Dir+"/work.txt"), "unsaved")
}

func TestMarkedAgentsTakeOneAction(t *testing.T) {
	m := withStandin(t)
	for _, name := range []string{"a", "b", "c"} {
		m.wb("install", name)
	}
	d := m.dashboard()
	d.sees("3 idle")
	d.press("o", "v", "j", "v", "s")
	d.sees("Stop a, c?")
	d.press("y")
	d.sees("2 stopped")
	equal(m, "the other", m.view("b").State, core.Idle)
}

func TestTheOldTerminalIsToldOfAHandover(t *testing.T) {
	m := withClaude(t)
	old := m.terminal("-u", "TMUX", "sh", "-c", "claude --permission-mode manual --allowedTools Bash -- 'BASH waterbear install max'; exec cat")
	old.sees("Go to it with: waterbear attach max")
	m.ready("max")
}
