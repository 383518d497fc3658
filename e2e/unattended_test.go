package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"waterbear/core"
)

// network is an address that can be taken down.
type network struct {
	*httptest.Server
	down   atomic.Bool
	probes atomic.Int32
}

func newNetwork(t *testing.T) *network {
	n := &network{}
	n.Server = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		n.probes.Add(1)
		if n.down.Load() {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(n.Close)
	return n
}

// subscriber makes the stand-in's user one for whom Remote Control works.
func (m *machine) subscriber(n *network) {
	m.Env = m.Env.Without("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC").With(core.ParseEnv([]string{
		"CLAUDE_RC_CONNECT_URL=" + n.URL, "CLAUDE_RC_NET_CHECK_SECS=1", "CLAUDE_RC_OUTAGE_RESPAWN_SECS=600",
	})...)
}

const (
	link   = "https://claude.ai/code/session_1"
	linkUp = `ROW {"type":"system","subtype":"bridge_status","url":"` + link + `"}`
)

func linkDown(why string) string {
	return `ROW {"type":"system","subtype":"informational","content":"Remote Control disconnected — ` + why + `"}`
}

func (m *machine) connected(name string) core.AgentView {
	m.wb("install", name, "--wake", linkUp, "--resume-wake", linkUp)
	return m.await(name, "to connect", func(v core.AgentView) bool { return v.Remote == core.Connected && v.State.AtPrompt() })
}

func (m *machine) jump(by time.Duration) { m.write(m.State().Path("clock"), by.String()) }

func TestNoLaunchIntoADeadNetwork(t *testing.T) {
	m := withStandin(t)
	n := newNetwork(t)
	m.subscriber(n)
	n.down.Store(true)
	m.has(m.wb("install", "max"), "will start by itself", "offline")
	equal(m, "launches", m.read("standin.log"), "")
	n.down.Store(false)
	m.ready("max")
}

func TestProbeGoesThroughTheBodysProxy(t *testing.T) {
	m := withStandin(t)
	proxy := newNetwork(t)
	m.run("ANTHROPIC_BASE_URL=http://api.invalid", "HTTP_PROXY="+proxy.URL, "waterbear", "install", "max")
	m.ready("max")
	equal(m, "the proxy was asked", proxy.probes.Load() > 0, true)
}

func TestDroppedLinkIsRestoredButOneThatWasEndedIsNot(t *testing.T) {
	m := withStandin(t)
	m.subscriber(newNetwork(t))
	v := m.connected("max")
	equal(m, "link", v.RemoteDetail, link)
	m.wb("send", "max", linkDown("could not reach the Remote Control server for about 30 minutes"))
	v = m.reborn(v)
	m.await("max", "to reconnect", func(v core.AgentView) bool { return v.Remote == core.Connected })

	m.wb("install", "max", "--resume-wake", "")
	m.wb("send", "max", linkDown("this session was ended or archived from another device or app (code 4090)"), "--wait")
	m.await("max", "to notice", func(v core.AgentView) bool { return v.Remote == core.Disconnected })
	m.has(m.wb("converge", "max"), "nothing was needed")
	m.lacks(strings.Join(m.args(m.crash("max")), " "), "--remote-control")
	m.wb("restart", "max")
	m.has(strings.Join(m.args(m.view("max")), " "), "--remote-control")
}

func TestLongSleepRestartsOnlyWhereRemoteControlCanWork(t *testing.T) {
	m := withStandin(t)
	metered := m.install("metered", "FIG")
	m.has(string(metered.RemoteDetail), "ANTHROPIC_API_KEY")
	m.subscriber(newNetwork(t))
	v := m.connected("max")
	m.jump(time.Hour)
	m.reborn(v)
	m.has(m.wb("logs", "max"), "long outage or sleep")
	equal(m, "the body that has no Remote Control", m.view("metered").PID, metered.PID)
}

func TestLongOutageRestartsOnceTheNetworkIsBack(t *testing.T) {
	m := withStandin(t)
	n := newNetwork(t)
	m.subscriber(n)
	m.Env = m.Env.With(core.Var{Name: "CLAUDE_RC_OUTAGE_RESPAWN_SECS", Value: "1"})
	v := m.connected("max")
	n.down.Store(true)
	m.await("max", "to be offline", func(v core.AgentView) bool { return v.Remote == core.Disconnected })
	seen := n.probes.Load()
	m.until("the outage to last", func() bool { return n.probes.Load() > seen+1 })
	equal(m, "body during the outage", m.view("max").PID, v.PID)
	n.down.Store(false)
	m.reborn(v)
}

func TestExpiredLoginAlertsOnceAndClearsByItself(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	one := m.install("one", "PLUM")
	two := m.install("two", "FIG")
	for _, name := range []string{"one", "two"} {
		m.wb("send", name, "ERR 401")
		m.state(name, core.NeedsLogin)
	}
	m.has(m.wb("ring", "two", "are you there"), "needs a login")
	m.fails(1, "login has expired", "doctor")
	m.say("one", "logged in again")
	m.heard("are you there")
	equal(m, "bodies", fmt.Sprint(m.ready("one").PID, m.ready("two").PID), fmt.Sprint(one.PID, two.PID))
	m.killGuard()
	m.ready("two")
	equal(m, "alerts", len(alerts()), 1)
}

func TestLimitIsShownAndNeverRestartedFor(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.fails(1, "limited", "send", "max", "ERR 429", "--wait")
	m.has(m.wb("ring", "max", "later"), "it is limited")
	equal(m, "body", m.state("max", core.Limited).PID, v.PID)
}

func TestLimitedAgentGetsOneNudgeAfterItsReset(t *testing.T) {
	m := withStandin(t)
	m.check(m.Configure("nudge_after_limit = true"))
	m.install("max", "PLUM")
	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	m.wb("send", "max", fmt.Sprintf(`ROW {"type":"assistant","error":"rate_limit","quotaLimits":{"resetsAt":%d},"message":{"model":"<synthetic>","content":"limit"}}`, reset.Unix()))
	equal(m, "reset", m.state("max", core.Limited).ResetAt, core.At(reset))
	m.jump(61 * time.Minute)
	m.ready("max")
	m.lacks(m.read("standin.log"), core.Nudge)
	m.jump(70 * time.Minute)
	m.until("the nudge", func() bool { return strings.Contains(m.read("standin.log"), core.Nudge) })
	m.await("max", "to take it", func(v core.AgentView) bool { return v.Waiting == 0 && v.State.AtPrompt() })
	m.wb("converge")
	equal(m, "nudges", strings.Count(m.read("standin.log"), core.Nudge), 1)
}

func TestUpgradeIsShownRolledAndWaitedOut(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	newer := must(program("standin", "./e2e/standin", "-ldflags=-X main.version=2.1.400")())
	m.check(m.Link("claude", newer))
	m.await("max", "to be outdated", func(v core.AgentView) bool { return v.Outdated && v.Memory > 0 })
	m.wb("restart", "--all", "--when-idle")
	v = m.reborn(v)
	equal(m, "version", fmt.Sprint(v.Version, " ", v.Outdated), "2.1.400 false")

	m.check(os.Remove(m.Bin("claude")))
	m.kill(v.PID)
	m.has(string(m.state("max", core.Waiting).Detail), "upgrade")
	m.check(m.Link("claude", newer))
	m.reborn(v)
}

func TestMistakeInConfigNamesItsLineAndKeepsTheLastGoodSettings(t *testing.T) {
	m := withStandin(t)
	m.install("max", "PLUM")
	alerts := m.alerts("")
	m.until("the settings to be taken up", func() bool { return strings.Contains(m.read(m.State().Path("config.last-good.toml")), "alerts") })
	m.check(m.Configure("\nnudge_after_limt = true\n"))
	m.until("an alert through the last good notifier", func() bool { return len(alerts()) > 0 })
	m.has(string(alerts()[0].Text), "line 4", "nudge_after_limt")
	m.fails(1, "line 4", "doctor")
	m.check(m.Configure(""))
	m.until("the problem to clear", func() bool { return len(m.guard().Problems) == 0 })
}

func TestHangingNotifierHarmsNothing(t *testing.T) {
	m := withStandin(t)
	m.check(m.Configure(`notify.command = ["sh", "-c", "touch ~/notified; sleep 20"]`))
	v := m.install("max", "PLUM")
	m.wb("send", "max", `ROW {"type":"assistant","error":"authentication_failed","message":{"content":"no"}}`)
	m.until("the notifier to start", func() bool { return m.exists("notified") })
	m.kill(v.PID)
	m.await("max", "to be back", func(now core.AgentView) bool { return now.PID != 0 && now.PID != v.PID })
	m.wb("guard", "stop")
}

func TestStartsAreStaggeredAfterAReboot(t *testing.T) {
	m := withStandin(t)
	// Each body notes how many others are between their launch and their first hook.
	m.write("slow", "#!/bin/sh\nmkdir ~/starting 2>/dev/null || touch ~/overlap\nsleep 0.1\nrmdir ~/starting\nexec "+must(standin())+" \"$@\"\n")
	m.check(os.Chmod(m.Path("slow"), 0o700))
	m.check(m.Link("claude", m.Path("slow")))
	for i := range 5 {
		m.install(fmt.Sprint("a", i), "PLUM")
	}
	m.until("the layout to be stored", func() bool { return m.remembered() == 5 })
	m.PowerCut()
	m.wb("guard", "start")
	m.until("all to be back", func() bool { return m.snapshot().Tally(core.State.AtPrompt) == 5 })
	equal(m, "two started at once", m.exists("overlap"), false)
}
