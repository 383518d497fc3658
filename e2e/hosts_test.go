package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/e2e/rig"
)

func (m *machine) reach(far *machine, names ...string) *rig.Wire {
	wire := must(m.Reach(far.Rig, names...))
	m.t.Cleanup(wire.Close)
	return wire
}

// withHost is a machine and its host, which is named far.
func withHost(t testing.TB, agent func() (string, error)) (m, far *machine, wire *rig.Wire) {
	m = newMachine(t, waterbear, agent)
	far = anotherMachine(t, waterbear, agent)
	wire = m.reach(far, "far", "alias")
	m.wb("host", "add", "far")
	return m, far, wire
}

func (m *machine) listed(name string, states ...core.State) (v core.AgentView) {
	m.t.Helper()
	m.until(fmt.Sprint(name, " to be listed as ", states), func() bool {
		v, _ = decode[core.Snapshot](m.wb("list", "--json")).Find(name)
		return slices.Contains(states, v.State)
	})
	return v
}

func TestCommandsReachAFarAgent(t *testing.T) {
	m, far, wire := withHost(t, realClaude)
	wire.Delay.Store(int64(20 * time.Millisecond))
	m.install("max", "FIG")
	m.fails(1, "needs its folder", "install", "far:max")
	m.has(m.wb("install", "far:max", "--dir", m.Proj, "--", "--permission-mode", "manual"), "far: Installed max.", "waterbear attach far:max")
	equal(m, "folder", far.view("max").Dir, far.Proj)
	m.has(m.wb("send", "far:max", "remember the word PLUM", "--wait"), "Reply to: remember the word PLUM")
	m.has(m.wb("read", "far:max"), "PLUM")
	m.has(m.wb("read", "max"), "FIG")
	equal(m, "host", m.listed("far:max", core.Done).Host, "far")
	m.has(m.wb("list", "--json"), `"name":"max","host":null`)
	m.has(m.wb("show", "far:max"), string(far.view("max").SessionID))
	m.has(m.wb("logs", "far:max"), "started")
	m.has(m.wb("__complete", "stop", "f"), "far:max")
	m.has(m.wb("doctor", "far:max", "--twins"), "far:max")
	m.wb("ring", "far:max", "QUINCE")
	far.heard("QUINCE")
	m.has(m.wb("stop", "max", "far:max"), "waterbear start max", "waterbear start far:max")
	m.fails(1, "did you mean max", "start", "far:mxa")
	m.fails(1, "waterbear host add near", "start", "near:max")
	m.wb("rename", "far:max", "maxine")
	m.wb("uninstall", "far:maxine")
	m.wb("host", "remove", "far")
	m.has(m.wb("host", "list"), "no hosts")
}

func TestDashboardWorksOnAFarAgent(t *testing.T) {
	m, far, _ := withHost(t, realClaude)
	far.repository()
	d := m.dashboard()
	d.press("n")
	d.enter("max")
	d.press("Tab", "C-r", "Tab")
	d.enter("~/pr")
	d.sees("proj/")
	d.press("Tab", "Up", "Up", "Up")
	d.enter("--permission-mode manual")
	d.press("Enter")
	d.sees("manual mode on")
	d.press("t")
	d.paste("BASH echo three >>a.txt")
	d.sees("❯\u00a0BASH echo three")
	d.press("Enter")
	d.sees("◆ blocked")
	d.press("C-q", "a")
	d.sees("press a number")
	d.press("1", "Enter")
	d.sees("far:~/proj main*")
	d.press("7")
	d.sees("+three")
	d.press("2")
	d.sees("⎿ Bash: echo three")

	far.wb("guard", "start")
	d.press("1", "m")
	d.enter("QUINCE")
	d.press("Enter")
	d.sees("Reply to: QUINCE")
	d.press("Enter")
	d.sees("come back")
	d.press("C-b", "d")
	d.sees("? help")
	d.openShell()
	d.enter("pwd")
	d.press("Enter")
	d.sees(far.Proj)
}

func TestASilentHostIsUnknownAndItsAlertsComeOnce(t *testing.T) {
	m, far, wire := withHost(t, realClaude)
	alerts := m.alerts(`hosts = ["far", "alias", "self"]` + "\n")
	m.reach(m, "self")
	far.reach(m, "near")
	far.wb("host", "add", "near")
	m.install("own", "FIG")
	far.install("max", "PLUM")
	far.install("other", "PLUM")
	m.wb("host", "add", "far")
	m.until("every link", func() bool { return strings.Count(m.wb("host", "list"), "the same machine as") == 2 })
	m.listed("far:other", core.Done)
	equal(m, "agents", len(decode[core.Snapshot](m.wb("list", "--json")).Agents), 3)
	far.wb("send", "max", "ERR 400")
	m.until("an alert", func() bool { return len(alerts()) > 0 })

	thaw := wire.Freeze()
	defer thaw()
	m.has(string(m.listed("far:max", core.Unknown).Detail), "not")
	m.has(m.wb("send", "own", "hello", "--wait"), "hello")
	far.wb("send", "other", "ERR 400")
	far.state("other", core.Failed)
	wire.Cut()
	thaw()
	m.listed("far:other", core.Failed)
	m.until("the alert that was missed", func() bool { return len(alerts()) > 1 })
	equal(m, "first alert", alerts()[0].Agent, "far:max")
	m.has(string(alerts()[1].Agent), ":other")
	equal(m, "alerts", len(alerts()), 2)
}

func TestWhatKeepsAHostAwayIsNamed(t *testing.T) {
	m := withStandin(t)
	far := anotherMachine(t, waterbear, standin)
	wire := m.reach(far, "far")
	m.fails(1, "cannot be a host", "host", "add", "--", "-oProxyCommand=x")
	known := m.read("known-far")
	m.write("known-far", "")
	m.fails(1, "question about its host key", "host", "add", "far")
	m.write("known-far", known)
	m.check(os.Rename(far.Bin("waterbear"), far.Bin("away")))
	m.fails(1, "not installed there", "host", "add", "far")
	m.check(os.Rename(far.Bin("away"), far.Bin("waterbear")))

	m.run("ssh-keygen", "-q", "-p", "-N", "made-up", "-f", m.Path("ssh-key"))
	m.fails(1, "passphrase", "host", "add", "far")
	before := wire.Dials.Load()
	asked := m.terminal("-u", "TMUX", "sh", "-c", "waterbear host add far; exec cat")
	asked.sees("Enter passphrase")
	asked.enter("made-up")
	asked.press("Enter")
	asked.sees("cannot reach it unattended")
	m.has(m.Run("waterbear", "doctor").Out, "ssh-add")
	if dials := wire.Dials.Load() - before; dials > 3 {
		t.Errorf("%d dials", dials)
	}
}

func TestAnAgentIsNoPersonOnAHost(t *testing.T) {
	m, far, _ := withHost(t, realClaude)
	far.install("max", "PLUM")
	m.wb(append([]string{"install", "own", "--"}, allowed...)...)
	m.has(m.bash("own", "waterbear send far:max '!id' --command"), "only a person", "status 1")
	m.has(m.bash("own", "waterbear install far:max -- --permission-mode bypassPermissions"), "an agent cannot grant", "status 1")
	m.has(m.bash("own", "waterbear move far:max --to here --yes"), "only a person", "status 1")
	m.has(m.bash("own", "waterbear host remove far"), "only a person", "status 1")
	m.has(m.bash("own", "waterbear ring far:max QUINCE"), "status 0")
	far.heard("QUINCE")
}
