package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
	"waterbear/e2e/rig"
)

func (m *machine) guard() api.Health {
	h, _ := api.Status.Call(context.Background(), m.Socket(), api.None{})
	return h
}

func (m *machine) killGuard() {
	m.t.Helper()
	old := m.guard().PID
	m.kill(old)
	m.until("a new guard", func() bool { pid := m.guard().PID; return pid != 0 && pid != old })
}

func TestGuardAndParentRestartEachOther(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	for range 2 {
		m.killGuard()
		parent, _ := proc.Holder(m.State().Path("parent.lock"))
		m.kill(core.Number(parent.PID))
		m.until("a new parent", func() bool { p, ok := proc.Holder(m.State().Path("parent.lock")); return ok && p != parent })
	}
	equal(m, "the adopted body", m.ready("max").PID, v.PID)
	m.crash("max")
}

func TestGuardStopLastsUntilACommandNeedsIt(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.wb("guard", "stop")
	for _, reading := range [][]string{{"list"}, {"show", "max"}, {"logs", "max"}, {"--twins"}, {"read", "max"}, {"wait", "max"}, {"conversations"}} {
		m.wb(reading...)
	}
	s := decode[core.Snapshot](m.wb("list", "--json"))
	equal(m, "guard", s.Guard.Running, false)
	equal(m, "the body", s.Agents[0].PID, v.PID)
	m.fails(1, "not running", "doctor")
	m.wb("converge")
	equal(m, "the body", m.ready("max").PID, v.PID)
}

func TestStopLastsUntilStart(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.has(m.wb("stop", "max"), "is stopped")
	m.killGuard()
	m.has(m.wb("converge")+m.wb("restart", "--all"), "is stopped")
	equal(m, "state", m.view("max").State, core.Stopped)
	equal(m, "a tmux session", m.Run("tmux", "has-session", "-t", "=max").Status, 1)
	m.wb("start", "--all")
	equal(m, "conversation", m.ready("max").SessionID, v.SessionID)
}

func TestCrashLoopBacksOffAndKeepsTheCause(t *testing.T) {
	m := withStandin(t)
	alerts := m.alerts("")
	m.write("flaky", "#!/bin/sh\n[ -e ~/fixed ] && exec sleep 600\necho no database here\nexit 7\n")
	m.check(os.Chmod(m.Path("flaky"), 0o700))
	m.fails(1, "exit status 7: no database here", "install", "web", "--kind", "command", "--", m.Path("flaky"))
	v := m.await("web", "to back off", func(v core.AgentView) bool { return v.State == core.CrashLoop && !v.RetryAt.IsZero() })
	m.has(string(v.Detail)+m.wb("logs", "web"), "exit status 7", "| no database here")
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.write("fixed", "")
	m.wb("start", "web")
	equal(m, "crashes", m.view("web").Crashes, 0)
	equal(m, "alerts", len(alerts()), 1)
}

func TestRenameAndUninstallKeepThePin(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.wb("rename", "max", "maxine")
	equal(m, "session", m.tmux("list-sessions", "-F", "#S"), "maxine")
	equal(m, "body", m.view("maxine").PID, v.PID)
	v = m.crash("maxine")

	m.has(m.wb("uninstall", "maxine"), "left running", "the guard has stopped")
	equal(m, "guard", m.guard().Running, false)
	m.wb("install", "maxine")
	equal(m, "the adopted body", m.ready("maxine").PID, v.PID)
	m.wb("uninstall", "maxine", "--stop")
	m.lacks(m.wb("install", "maxine"), "FRESH")
	equal(m, "conversation", m.crash("maxine").SessionID, v.SessionID)

	m.wb("uninstall", "maxine", "--stop", "--forget")
	equal(m, "files left", len(must(os.ReadDir(m.State().Path("files")))), 0)
	m.has(m.wb("install", "maxine"), "FRESH")
}

func TestChangedSettingsRestartOnlyAnIdleBodyWithNoDraft(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.wb("send", "max", "HOLD on")
	m.heard("HOLD on")
	m.tmux("send-keys", "-t", "max", "-l", "half a thought")
	m.shows("max", "half a thought")
	m.has(m.wb("install", "max", "--title", "New"), "Updated max: title", "once it is idle")
	m.API.Release()
	m.await("max", "to wait for the draft", func(v core.AgentView) bool { return strings.Contains(string(v.Pending), "draft") })
	equal(m, "body", m.view("max").PID, v.PID)
	m.tmux("send-keys", "-t", "max", "C-u")
	m.has(strings.Join(m.args(m.reborn(v)), " "), "--remote-control=New")
}

func TestNoResumeStartsFreshAndKeepsEarlierPins(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM", "--no-resume")
	if next := m.crash("max"); next.SessionID == v.SessionID {
		t.Fatal("it resumed")
	}
	m.has(m.wb("show", "max"), string(v.SessionID))
}

func TestDamagedRecordHarmsNoOtherAgent(t *testing.T) {
	m := withStandin(t)
	m.install("max", "PLUM")
	bad := m.install("bad", "FIG")
	m.wb("guard", "stop")
	path := m.State().Path("agents", "bad.json")
	good := m.read(path)
	m.write(path, good[:40])
	m.wb("guard", "start")
	m.has(string(m.state("bad", core.Broken).Detail), "damaged", path)
	m.fails(1, "damaged", "install", "bad")
	equal(m, "the damaged file", m.read(path), good[:40])
	m.crash("max")
	m.write(path, good)
	equal(m, "the repaired agent's body", m.ready("bad").PID, bad.PID)
}

func TestLostFolderIsBrokenAndNeverElsewhere(t *testing.T) {
	m := withStandin(t)
	m.write("work/file", "")
	v := m.install("max", "PLUM", "--dir", "~/work")
	m.check(os.Rename(m.Path("work"), m.Path("renamed")))
	m.has(m.wb("restart", "max"), "restarts later")
	m.kill(v.PID)
	m.has(string(m.state("max", core.Broken).Detail), "does not exist")
	m.fails(1, "waterbear move max --dir", "install", "max", "--dir", "~/renamed")
	m.check(os.Rename(m.Path("renamed"), m.Path("work")))
	equal(m, "conversation", m.reborn(v).SessionID, v.SessionID)
}

func TestOfTenInstallsOnOneConversationOneWins(t *testing.T) {
	m := withStandin(t)
	id := string(m.install("first", "PLUM").SessionID)
	m.wb("uninstall", "first", "--stop", "--forget")
	results := make([]rig.Result, 10)
	var installs sync.WaitGroup
	for i := range results {
		installs.Go(func() { results[i] = m.Run("waterbear", "install", fmt.Sprint("a", i), "--session", id) })
	}
	installs.Wait()
	refused := slices.DeleteFunc(results, func(r rig.Result) bool { return !strings.Contains(r.Err, "is already this conversation's agent") })
	equal(m, "refused", len(refused), 9)
	equal(m, "records", len(must(filepath.Glob(m.State().Path("agents", "*.json")))), 1)
	m.lacks(m.read("standin.log"), "DOUBLE")
}

func TestRespawnedPaneMakesNoSecondBody(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.tmux("respawn-pane", "-k", "-t", string(v.Pane))
	m.reborn(v)
	equal(m, "launches", strings.Count(m.read("standin.log"), "launch "), 2)
}

func TestForeignSessionIsLeftAloneAndTheAgentStillReturns(t *testing.T) {
	m := withStandin(t)
	m.install("max", "PLUM")
	m.PowerCut()
	m.tmux("new-session", "-d", "-s", "max", "sleep", "600")
	m.wb("guard", "start")
	m.ready("max")
	equal(m, "panes", m.tmux("list-panes", "-a", "-F", "#S #{pane_dead}"), "max 0\nmax-2 0")
}

func TestLongHomeAndDeletedSocket(t *testing.T) {
	m := withStandin(t)
	long := m.Home + "/" + strings.Repeat("long folder's name ", 8)
	m.write(long+"/config.toml", m.read(m.State().Config))
	m.Env = m.Env.With(core.Var{Name: "WATERBEAR_HOME", Value: long})
	t.Cleanup(func() { _ = os.Remove(m.State().Socket()) })
	m.install("max", "PLUM")
	m.check(os.Remove(m.State().Socket()))
	m.ready("max")
	m.crash("max")
}

func TestOnlyAHigherReleaseReplacesTheGuardAndNothingIsLost(t *testing.T) {
	release := func(version string) func() (string, error) {
		return program("waterbear", "./cmd/waterbear", "-ldflags=-X main.version="+version)
	}
	old := release("1.9.0")
	next := release("1.10.0")
	m := newMachine(t, old, standin)
	m.install("max", "PLUM")
	m.check(m.Link("waterbear", must(next())))
	v := m.crash("max") // the old guard launches through the new program
	m.wb("converge")
	equal(m, "version", m.guard().Version, "1.10.0")
	upgraded := m.guard().PID
	m.run(must(old()), "converge")
	equal(m, "guard", m.guard().PID, upgraded)
	equal(m, "body", m.view("max").PID, v.PID)
	m.has(m.wb("send", "max", "hello", "--wait"), "Reply to: hello")
}

func TestFullDiskLosesNoRecordAndStopsNoRevival(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	free := m.fillDisk()
	record := m.read(m.State().Path("agents", "max.json"))
	m.ready("max")
	back := m.crash("max")
	equal(m, "conversation", back.SessionID, v.SessionID)
	equal(m, "record", m.read(m.State().Path("agents", "max.json")), record)
	m.has(strings.Join(m.guard().Problems, ""), "cannot be saved")
	m.fails(1, "nothing was changed", "stop", "max")

	free(func() {})
	equal(m, "the body that was never stored", m.ready("max").PID, back.PID)
}
