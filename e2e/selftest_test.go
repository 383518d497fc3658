package e2e

import (
	"path/filepath"
	"testing"

	"waterbear/core/machine/proc"
)

func TestSelfTestTriesTheMachineAndLeavesNothing(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.write(".tmux.conf", "run-shell 'touch ~/read-again'\n")
	m.check(m.Link("notify-send", "/usr/bin/true"))
	m.check(m.Link("osascript", "/usr/bin/true"))
	m.write(m.State().Config, "service = \"embedded\"\n")
	killed := m.Command("waterbear", "doctor", "--self-test")
	m.check(killed.Start())
	const trial = ".cache/waterbear-trial"
	m.until("its agent", func() bool { return m.exists(trial + "/open") })
	left, _ := proc.Holder(m.Path(trial + "/state/guard.lock"))
	m.check(killed.Process.Kill())
	_ = killed.Wait()

	report := m.wb("doctor", "--self-test")
	equal(m, "the guard of a run that was killed", proc.Alive(left), false)
	equal(m, "its folder", m.exists(trial), false)
	m.has(report, "tmux 3.", "(embedded)", "✓ processes", "✓ kill", "✓ pane", "✓ server", "✓ guard", "✓ file watch", "✓ alert", "a notification was sent", "files are gone")
	m.lacks(report, m.Home)
	m.lacks(report, "PLUM")
	equal(m, "the user's own agent", m.ready("max").PID, v.PID)
	equal(m, "tmux.conf was read", m.exists("read-again"), false)
	equal(m, "it is listed as a state folder", m.exists(".local/state/waterbear-folders"), false)
	m.fails(2, "takes no name", "doctor", "max", "--self-test")
}

func TestSelfTestNamesAServiceThatFails(t *testing.T) {
	m := withStandin(t)
	m.launchctl()
	m.chooseService()
	m.write("launchd/loginitems", "off")
	m.fails(1, "Login Items", "doctor", "--self-test")
	equal(m, "plists", len(must(filepath.Glob(m.Path("Library/LaunchAgents/*")))), 0)
}
