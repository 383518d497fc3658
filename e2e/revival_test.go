package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/machine/proc"
)

func (m *machine) args(v core.AgentView) []string {
	args, _, _ := proc.Command(int(v.PID))
	return args
}

func TestKilledAgentComesBackAsItself(t *testing.T) {
	m := withClaude(t)
	m.has(m.wb("install", "max", "--title", "Max", "--wake", "remember the word PLUM", "--", "--permission-mode", "manual", "--effort", "low"),
		"FRESH", "does NOT survive a reboot", "Saved ANTHROPIC_API_KEY", "metered billing")
	before := m.state("max", core.Done)
	m.written(string(before.SessionID), "Reply to:")
	after := m.crash("max")
	equal(m, "conversation", after.SessionID, before.SessionID)
	m.has(strings.Join(m.args(after), " "), "--remote-control=Max --resume "+string(before.SessionID)+" --permission-mode manual", "--effort low")
	m.has(m.memory("max"), "PLUM")
	m.has(m.wb("logs", "max"), "signal 9", "| ❯ remember the word PLUM")

	again := m.wb("install", "max", "--title", "Max", "--wake", "remember the word PLUM", "--", "--permission-mode", "manual", "--effort", "low")
	m.has(again, "nothing was restarted")
	m.lacks(again, "FRESH")
	equal(m, "pid after the same install", m.view("max").PID, after.PID)
}

func TestSecondKillBeforeReadyKeepsThePin(t *testing.T) {
	m := withClaude(t)
	first := m.install("max", "PLUM")
	m.kill(first.PID)
	second := m.await("max", "to be launched", func(v core.AgentView) bool { return v.PID != 0 && v.PID != first.PID })
	m.kill(second.PID)
	equal(m, "conversation", m.reborn(second).SessionID, first.SessionID)
	m.has(m.memory("max"), "PLUM")
}

func TestEveryEndingIsRevived(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.say("max", "/exit")
	v = m.reborn(v)
	equal(m, "crashes after a quit", v.Crashes, 0)
	m.tmux("kill-pane", "-t", string(v.Pane))
	v = m.reborn(v)
	m.tmux("kill-server")
	v = m.reborn(v)
	m.wb("restart", "max")
	equal(m, "crashes after restart", m.reborn(v).Crashes, 0)
	m.PowerCut()
	m.has(m.wb("list"), "the guard is not running")
	m.wb("guard", "start")
	m.has(m.memory("max"), "PLUM")
	equal(m, "mode", m.view("max").Mode, "manual")
	equal(m, "sessions", m.tmux("list-sessions", "-F", "#S"), "max")
}

func TestAgentWithNoPromptYetRevives(t *testing.T) {
	m := withClaude(t)
	m.wb("install", "max")
	m.crash("max")
	m.has(m.wb("send", "max", "hello", "--wait"), "Reply to: hello")
	m.wb("doctor")
}

func TestPinFollowsClear(t *testing.T) {
	m := withClaude(t)
	old := m.install("max", "PLUM")
	m.say("max", "/clear")
	cleared := m.await("max", "to move", func(v core.AgentView) bool { return v.SessionID != old.SessionID })
	m.wb("send", "max", "now remember FIG", "--wait")
	m.written(string(cleared.SessionID), "Reply to: now")
	equal(m, "mode, which Claude Code itself loses", m.crash("max").Mode, "manual")
	memory := m.memory("max")
	m.has(memory, "FIG")
	m.lacks(memory, "PLUM")
	m.has(m.wb("show", "max"), "earlier pin", string(old.SessionID))

	m.wb("install", "max", "--session", string(old.SessionID[:8]))
	m.has(m.memory("max"), "PLUM")
}

func TestKillAtOnceAfterClear(t *testing.T) {
	m := withClaude(t)
	old := m.install("max", "PLUM")
	m.say("max", "/clear")
	m.await("max", "to move", func(v core.AgentView) bool { return v.SessionID != old.SessionID })
	m.crash("max")
	m.lacks(m.memory("max"), "PLUM")
	m.has(m.wb("show", "max"), string(old.SessionID))
}

func TestClearWhileTheGuardIsDownIsNotLost(t *testing.T) {
	m := withClaude(t)
	old := m.install("max", "PLUM")
	m.wb("guard", "stop")
	m.say("max", "/clear")
	m.until("the screen to clear", func() bool { return !strings.Contains(m.screen("max"), "PLUM") })
	m.say("max", "now remember FIG")
	m.written(m.heard("FIG").Session, "Reply to: now")
	m.PowerCut()
	m.check(os.RemoveAll(m.claude().Registry()))
	m.wb("start", "max")
	m.has(m.memory("max"), "FIG")
	if m.view("max").SessionID == old.SessionID {
		t.Fatal("the pin did not follow")
	}
}

func TestPinFollowsBranchResumeAndCd(t *testing.T) {
	m := withClaude(t)
	m.check(os.Mkdir(m.Proj+"/sub", 0o700))
	first := m.install("max", "PLUM")
	m.say("max", "/branch")
	m.await("max", "to branch", func(v core.AgentView) bool { return v.SessionID != first.SessionID })
	m.wb("send", "max", "only on the branch", "--wait", "--timeout", "80s")
	m.say("max", "/resume "+string(first.SessionID))
	m.await("max", "to go back", func(v core.AgentView) bool { return v.SessionID == first.SessionID })
	m.say("max", "/cd "+m.Proj+"/sub")
	m.await("max", "to move", func(v core.AgentView) bool { return v.Dir == m.Proj+"/sub" })
	m.shows("max", "Moved to")
	v := m.crash("max")
	equal(m, "folder", must(proc.Cwd(int(v.PID))), m.Proj+"/sub")
	memory := m.memory("max")
	m.has(memory, "PLUM")
	m.lacks(memory, "only on the branch")
}

func TestResumeIntoAnotherAgentIsFlaggedAndUndone(t *testing.T) {
	m := withClaude(t)
	own := m.install("max", "PLUM")
	other := m.install("max2", "FIG")
	m.wb("stop", "max2")
	m.say("=max:", "/resume "+string(other.SessionID))
	wrong := m.await("max", "to be flagged", func(v core.AgentView) bool { return v.WrongConversation == other.SessionID })
	equal(m, "pin", wrong.SessionID, own.SessionID)
	m.fails(1, "not its own conversation", "doctor", "max")
	m.has(m.wb("start", "max2"), "holds this conversation")
	m.has(m.wb("converge", "max"), "wrong conversation")
	m.reborn(wrong)
	m.has(m.memory("max"), "PLUM")
	m.has(m.memory("max2"), "FIG")
}

func TestShiftTabSurvivesAKill(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	for _, want := range []struct{ footer, mode string }{{"accept edits on", "acceptEdits"}, {"plan mode on", "plan"}} {
		m.tmux("send-keys", "-t", "max", "BTab")
		m.shows("max", want.footer)
		m.has(strings.Join(m.args(m.crash("max")), " "), "--permission-mode "+want.mode)
		m.shows("max", want.footer)
	}
	m.has(m.memory("max"), "PLUM")
}

func TestNarrowerModeSurvivesAQuit(t *testing.T) {
	m := withClaude(t)
	m.wb("install", "max", "--wake", "hello there", "--", "--permission-mode", "auto")
	v := m.state("max", core.Done)
	m.tmux("send-keys", "-t", "max", "BTab")
	m.shows("max", "manual mode on")
	m.say("max", "/exit")
	equal(m, "mode", m.reborn(v).Mode, "manual")
}

func TestNestedPrintModeLeavesThePinAlone(t *testing.T) {
	m := withClaude(t)
	m.wb(append([]string{"install", "max", "--wake", "remember the word PLUM", "--"}, allowed...)...)
	before := m.state("max", core.Done)
	m.has(m.bash("max", "claude -p nested"), "Reply to: nested")
	m.ready("max")
	equal(m, "pin", m.crash("max").SessionID, before.SessionID)
	m.has(m.memory("max"), "PLUM")
}

func TestPromptRaisedByTheWakeStaysUnanswered(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	m.wb("install", "max", "--wake", "BASH touch approved", "--", "--permission-mode", "manual")
	m.await("max", "to ask", func(v core.AgentView) bool { return v.State == core.Blocked && v.Detail == "Bash: touch approved" })
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.wb("guard", "start")
	m.wb("install", "max")
	m.wb("restart", "max", "--when-idle")
	m.shows("max", "Do you want to proceed?")
	equal(m, "the command ran", m.exists("proj/approved"), false)
	equal(m, "alerts", len(alerts()), 1)
}

func TestCutTurnIsContinuedOnce(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM", "--resume-wake", "welcome back")
	m.wb("send", "max", "HOLD on")
	m.heard("HOLD on")
	m.written(string(v.SessionID), "HOLD on")
	m.crash("max")
	m.has(m.heard("go on from there").Prompt, "welcome back")
	m.crash("max")
	requests := m.API.Requests()
	equal(m, "the next wake", requests[len(requests)-1].Prompt, "welcome back")
}

func TestUntrustedFolderIsBlockedAndNotSuccess(t *testing.T) {
	m := withClaude(t)
	m.write("new/file", "")
	m.fails(1, "the folder is not trusted", "install", "max", "--dir", "~/new", "--wake", "hello there")
	equal(m, "state", m.view("max").State, core.Blocked)
	m.fails(1, "cannot start", "doctor")
	// A dialog drops keys while it is new, and for as long as they keep coming.
	retry := time.NewTicker(1500 * time.Millisecond)
	defer retry.Stop()
	m.until("the folder to be trusted", func() bool {
		<-retry.C
		if screen := m.screen("max"); strings.Contains(screen, "❯ No") {
			m.tmux("send-keys", "-t", "max", "Down")
		} else if strings.Contains(screen, "❯ Yes") {
			m.tmux("send-keys", "-t", "max", "Enter")
		}
		return len(m.API.Requests()) > 0
	})
	m.heard("hello there")
}

func TestTextStaysText(t *testing.T) {
	m := withClaude(t)
	folder := m.Home + "/a b_日本語 #(touch pwned) $x;"
	m.check(m.Trust(folder))
	m.check(os.Symlink(folder, m.Home+"/link"))
	m.write(".tmux.conf", "set -g base-index 1\nset -g pane-base-index 1\nset -g destroy-unattached on\nset -s exit-unattached on\n")
	for i, text := range []string{"-x \"it's\" $5k `touch pwned` & <b>;", "agents"} {
		name := fmt.Sprint("max", strings.Repeat("2", i))
		m.wb("install", name, "--dir", m.Home+"/link/", "--title", text, "--wake", text)
		v := m.state(name, core.Done)
		equal(m, "wake", m.heard(text).Prompt, text)
		m.written(string(v.SessionID), "Reply to:")
		v = m.crash(name)
		equal(m, "folder", must(proc.Cwd(int(v.PID))), folder)
		equal(m, "the title is one argument", slices.Contains(m.args(v), "--remote-control="+text), true)
	}
	other := m.view("max2")
	m.wb("uninstall", "max", "--stop")
	equal(m, "max2's body", m.view("max2").PID, other.PID)
	equal(m, "a command ran", m.exists(folder+"/pwned") || m.exists("pwned") || m.exists("proj/pwned"), false)
}

func TestFailedResumeNeverTurnsIntoABlankAgent(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("backup.enabled = false")
	v := m.install("max", "PLUM")
	m.wb("stop", "max")
	path := m.transcript(string(v.SessionID))
	m.check(os.Rename(path, m.Home+"/moved"))
	m.fails(1, "transcript of conversation", "start", "max")
	equal(m, "pin", m.state("max", core.Broken).SessionID, v.SessionID)
	m.until("an alert", func() bool { return len(alerts()) == 1 })
	m.check(os.Rename(m.Home+"/moved", path))
	m.wb("converge")
	m.has(m.memory("max"), "PLUM")
}

func TestSecretsStayOutOfSight(t *testing.T) {
	m := withClaude(t)
	const secret = "hunter2-hunter2"
	m.run("MY_TOKEN="+secret, "LEAKED=1", "CLAUDE_CODE_CHILD_SESSION=1", "waterbear", "install", "max", "--env", "MY_TOKEN",
		"--", "--settings", `{"env":{"OTHER_TOKEN":"`+secret+`"},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo $OTHER_TOKEN >~/own-hook"}]}]}}`)
	m.wb("send", "max", "hello", "--wait")
	equal(m, "the user's own hook", m.read("own-hook"), secret+"\n")
	args, env, _ := proc.Command(int(m.view("max").PID))
	m.has(strings.Join(env, "\n"), "MY_TOKEN="+secret)
	m.lacks(strings.Join(env, "\n"), "LEAKED")
	m.lacks(strings.Join(env, "\n"), "CHILD_SESSION")
	public := strings.Join(args, " ") + m.wb("show", "max", "--json") + m.wb("list", "--json") + m.read(m.State().GuardLog()) + m.tmux("show-environment", "-g")
	m.lacks(public, secret)
	m.lacks(public, "sk-ant-")
	equal(m, "the record's permissions", must(os.Stat(m.State().Path("agents", "max.json"))).Mode().Perm(), 0o600)
}

// TestContract checks the facts that the stand-in imitates, on it and on the real Claude Code.
func TestContract(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *machine{"real": withClaude, "standin": withStandin} {
		t.Run(name, func(t *testing.T) {
			m := start(t)
			v := m.install("max", "PLUM")
			equal(m, "registry", m.claude().SessionsExcept(nil).Value[0].Conversation, string(v.SessionID))
			equal(m, "mode from a hook", v.Mode, "manual")
			equal(m, "answer from a hook", m.wb("read", "max"), "Reply to: remember the word PLUM\n")
			m.wb("ring", "max", "through the inbox")
			m.written(string(v.SessionID), "[doorbell] through the inbox")
			m.wb("send", "max", "HOLD on", "--timeout", "80s")
			m.state("max", core.Working)
			m.wb("stop", "max")
			equal(m, "sessions after an orderly exit", len(must(os.ReadDir(m.claude().Registry()))), 0)
			for flag, says := range map[string]string{"--session-id=" + string(v.SessionID): "already in use", "--resume=00000000-0000-4000-8000-000000000000": "No conversation found"} {
				if r := m.Run("claude", flag, "-p", "hello"); r.Status != 1 || !strings.Contains(r.String(), says) {
					t.Fatalf("%s: status %d: %s", flag, r.Status, r)
				}
			}
		})
	}
}
