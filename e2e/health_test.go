package e2e

import (
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/proc"
	"waterbear/e2e/mock"
)

func TestAFailedTurnIsNotDone(t *testing.T) {
	m := withClaude(t)
	var overloaded atomic.Bool
	m.API.Script = func(string) (mock.Reply, bool) { return mock.Reply{Status: 503}, overloaded.Load() }
	alerts := m.alerts("")
	m.install("max", "PLUM", "--env", "CLAUDE_CODE_MAX_RETRIES=0")
	for range 2 {
		m.fails(1, "API Error: 400", "send", "max", "ERR 400", "--wait")
	}
	m.fails(1, "/rewind", "wait", "max")
	m.has(m.wb("wait", "max", "--until", "failed"), "failed")
	m.fails(1, "last turn failed", "converge", "max")
	m.fails(1, "400", "doctor")
	equal(m, "alerts", len(alerts()), 1)
	m.wb("send", "max", "/compact", "--command")
	m.ready("max")

	overloaded.Store(true)
	m.fails(1, "asks it to go on", "send", "max", "work", "--wait")
	overloaded.Store(false)
	m.heard("passing error")
	m.ready("max")
}

func TestCtrlZIsUndone(t *testing.T) {
	m := withClaude(t)
	before := m.install("max", "PLUM")
	m.tmux("send-keys", "-t", "max", "C-z")
	m.until("it to be continued", func() bool {
		m.Run("waterbear", "converge", "max") // which alone notices it on macOS, with nobody attached
		return strings.Contains(m.wb("logs", "max"), "suspended")
	})
	m.footer("max")
	m.has(m.memory("max"), "PLUM")
	equal(m, "body", m.view("max").PID, before.PID)
}

func TestALargeBodyIsRestartedOnce(t *testing.T) {
	m := withClaude(t)
	before := m.install("max", "PLUM")
	m.check(m.Configure("memory_limit_mb = 20"))
	after := m.reborn(before)
	m.has(m.wb("logs", "max"), "too much memory")
	m.has(m.memory("max"), "PLUM")
	equal(m, "body", m.view("max").PID, after.PID)
	equal(m, "pending", m.view("max").Pending, "")
}

func TestAStartUpDialogGoesWithItsCause(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.wb("stop", "max") // or it might write the file again
	good := m.read(".claude.json")
	m.write(".claude.json", good[:len(good)/2])
	m.fails(1, "blocked", "start", "max")
	blocked := m.state("max", core.Blocked)
	m.fails(1, "blocked", "converge", "max")
	equal(m, "body", m.view("max").PID, blocked.PID)
	m.write(".claude.json", good)
	m.reborn(blocked)
}

func TestAnAgentLeavesATmuxServerThatLostItsSocket(t *testing.T) {
	m := withClaude(t)
	before := m.install("max", "PLUM")
	other := m.Root + "/other"
	m.tmux("-S", other, "new-session", "-d", "-s", "mine")
	// Close finds the old server by this name.
	m.check(os.Link(before.Socket, before.Socket+"-old"))
	m.check(os.Rename(other, before.Socket))
	m.until("a body in the new server", func() bool {
		if v := m.view("max"); v.State == core.Stuck && v.Pending != "" && strings.Contains(string(v.Pending), "composer") {
			m.wb("restart", "max") // nothing showed that it had no draft
		}
		return m.view("max").PID != before.PID
	})
	m.reborn(before)
	m.has(m.memory("max"), "PLUM")
	m.has(m.tmux("list-sessions"), "mine", "max")
}

func TestADeletedStateFolderIsWrittenAgain(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	before := m.install("max", "PLUM")
	m.check(os.Rename(m.State().State, m.Path("trash")))
	m.until("the alert", func() bool { return len(alerts()) > 0 })
	equal(m, "body", m.ready("max").PID, before.PID)
	m.killGuard()
	m.crash("max")
	m.has(m.memory("max"), "PLUM")
}

func TestProgramsAreFollowedWhenTheyMove(t *testing.T) {
	m := withClaude(t)
	m.put(must(waterbear()))
	m.write("versions/bin/helper", "#!/bin/sh\nexec "+m.Bin("claude")+` "$@"`)
	m.write("versions/bin/claude", "#!/bin/sh\nexec helper \"$@\"")
	m.check(os.Chmod(m.Path("versions/bin/helper"), 0o700))
	m.check(os.Chmod(m.Path("versions/bin/claude"), 0o700))
	m.check(os.Symlink(m.Path("versions"), m.Path("shell-41")))
	m.run("PATH="+m.Path("shell-41/bin")+":"+m.Env.Get("PATH"), "waterbear", "install", "max", "--wake", "PLUM")
	m.state("max", core.Done)
	m.check(os.Remove(m.Path("shell-41")))
	m.check(os.Rename(m.Bin("waterbear"), m.Path("waterbear")))
	answers := m.view("max").Answers
	m.until("the link to follow", func() bool { return m.read(m.State().ProgramLink()) != "" })
	m.say("max", "QUINCE")
	m.await("max", "to answer", func(v core.AgentView) bool { return v.Answers > answers && v.State.AtPrompt() })
	m.lacks(m.screen("max"), "hook")
	old := m.guard().PID
	m.crash("max")
	m.has(m.run(m.Path("waterbear"), "list"), "max")
	equal(m, "the next command replaced the guard", m.guard().PID != old, true)
}

func TestAHungGuardIsReplacedWithoutAPerson(t *testing.T) {
	m := withStandin(t)
	before := m.install("max", "PLUM")
	hung := must(proc.Stat(int(m.guard().PID)))
	m.check(proc.Signal(hung.Process, syscall.SIGSTOP))
	m.has(m.Run("waterbear", "list").String(), "max", "does not answer")
	m.until("the hung guard to go", func() bool { return !proc.Alive(hung.Process) })
	equal(m, "body", m.ready("max").PID, before.PID)
}

func TestKillsOfTmuxBackOff(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	for range 2 {
		m.tmux("kill-server")
		v = m.reborn(v)
	}
	m.tmux("kill-server")
	v = m.await("max", "to back off", func(v core.AgentView) bool { return v.Crashes == 3 })
	equal(m, "it waits", v.RetryAt.IsZero(), false)
}

func TestAttachingToADeadPaneDoesNotCrashTmux(t *testing.T) {
	m := withClaude(t)
	m.check(m.Trust(m.Proj, m.Path("other")))
	v := m.install("max", "PLUM", "--dir", "~/other")
	server := m.tmux("display-message", "-p", "#{pid}")
	m.check(os.Rename(m.Path("other"), m.Path("moved")))
	m.kill(v.PID)
	m.state("max", core.Broken)
	m.Run("tmux", "-C", "attach-session", "-t", "max")
	equal(m, "tmux server", m.tmux("display-message", "-p", "#{pid}"), server)
}
