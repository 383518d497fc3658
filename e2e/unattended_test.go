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

func (m *machine) jump(by time.Duration) { m.write(m.State().Path("clock"), by.String()) }

func TestNoLaunchIntoADeadNetwork(t *testing.T) {
	m := withStandin(t)
	n := newNetwork(t)
	m.Env = m.Env.With(core.ParseEnv([]string{"CLAUDE_RC_CONNECT_URL=" + n.URL, "CLAUDE_RC_NET_CHECK_SECS=1"})...)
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
	m := withClaude(t)
	m.check(m.Configure(`notify.command = ["sh", "-c", "touch ~/notified; sleep 20"]`))
	v := m.install("max", "PLUM")
	m.wb("send", "max", "ERR 401")
	m.until("the notifier to start", func() bool { return m.exists("notified") })
	m.kill(v.PID)
	m.await("max", "to be back", func(now core.AgentView) bool { return now.PID != 0 && now.PID != v.PID })
	m.wb("guard", "stop")
}

func TestAfterARebootTheFirstOnALoginStartsAlone(t *testing.T) {
	m := withStandin(t)
	m.Env = m.Env.Without("ANTHROPIC_API_KEY")
	m.write("slow", "#!/bin/sh\necho launched >>~/starts\nsleep 0.1\necho running >>~/starts\nexec "+must(standin())+" \"$@\"\n")
	m.check(os.Chmod(m.Path("slow"), 0o700))
	m.check(m.Link("claude", m.Path("slow")))
	for i := range 5 {
		m.wb("install", fmt.Sprint("a", i), "--env", "DISABLE_GROWTHBOOK=1")
	}
	m.until("the layout to be stored", func() bool { return m.remembered() == 5 })
	m.PowerCut()
	m.write("starts", "")
	m.wb("guard", "start")
	m.until("all to be back", func() bool { return m.snapshot().Tally(core.State.AtPrompt) == 5 })
	equal(m, "the first two steps", strings.Join(strings.Fields(m.read("starts"))[:2], " "), "launched running")
}
