package e2e

import (
	"github.com/tidwall/sjson"

	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/e2e/mock"
)

// withLogin has the real Claude Code logged in to the mock, and a guard whose clock can be moved.
func withLogin(t testing.TB) *machine {
	t.Helper()
	m := newMachine(t, jumpy, realClaude)
	m.check(m.Subscribe())
	return m
}

func (m *machine) remote(name string, status core.Remote) core.AgentView {
	m.t.Helper()
	return m.await(name, "to be "+string(status), func(v core.AgentView) bool { return v.Remote == status && v.State != core.Starting })
}

// phone sends a message from the phone, and returns what the model is sent for it.
func (m *machine) phone(title, text string) mock.Request {
	m.t.Helper()
	m.until("a remote session titled "+title, func() bool { return m.Cloud.Say(title, text) })
	return m.heard(text)
}

func (m *machine) times(prompt string) (n int) {
	for _, r := range m.API.Requests() {
		if strings.Contains(r.Prompt, prompt) {
			n++
		}
	}
	return n
}

func TestThePhoneReachesAnAgentThatWasNeverPromptedAfterAKill(t *testing.T) {
	m := withLogin(t)
	m.Env = m.Env.With(core.Var{Name: "DISABLE_TELEMETRY", Value: "1"})
	m.has(m.wb("install", "max"), "in the Claude app")
	before := m.view("max")
	equal(m, "remote when install returns", before.Remote, core.Connected)
	m.written(string(before.SessionID), "bridge_status")
	m.crash("max")
	after := m.remote("max", core.Connected)
	equal(m, "conversation and link", after.SessionID+after.RemoteDetail, before.SessionID+before.RemoteDetail)
	m.phone("max", "hello from the train")
	m.has(m.wb("show", "max", "--qr"), "█", string(after.RemoteDetail))

	m.has(m.wb("install", "max", "--title", "Moritz"), "Moritz")
	m.has(m.phone("Moritz", "and now").History, "the train")
	equal(m, "remote sessions", len(m.Cloud.Sessions()), 1)
}

func TestALinkThatAPersonEndedStaysEnded(t *testing.T) {
	for name, end := range map[string]func(*mock.Session){
		"archived":   func(s *mock.Session) { s.Status = mock.Archived },
		"taken over": func(s *mock.Session) { s.Epoch++ },
	} {
		t.Run(name, func(t *testing.T) {
			m := withLogin(t)
			m.install("max", "PLUM")
			m.remote("max", core.Connected)
			m.Cloud.Edit("max", end)
			m.wb("send", "max", "which finds it out")
			v := m.remote("max", core.Disconnected)
			ended := m.Cloud.Sessions()[0].Epoch
			m.lacks(m.wb("converge", "max"), "nothing was needed")
			m.fails(1, "a person ended it", "doctor")
			equal(m, "body", m.ready("max").PID, v.PID)
			m.crash("max")
			m.has(m.memory("max"), "PLUM")
			m.wb("restart", "--all")
			m.has(m.memory("max"), "PLUM")
			equal(m, "connections", m.Cloud.Sessions()[0].Epoch, ended)
			m.wb("restart", "max")
			m.phone("max", "welcome back")
		})
	}
}

func TestRemoteFollowsTheSessionsOwnSwitch(t *testing.T) {
	m := withLogin(t)
	m.install("max", "PLUM")
	m.remote("max", core.Connected)
	m.say("max", "/remote-control")
	m.choose("❯ Continue", "Up", "❯ Show QR")
	m.choose("❯ Show QR", "Up", "❯ Disconnect")
	m.choose("❯ Disconnect", "Enter", "Remote Control disconnected")
	m.written(string(m.remote("max", core.Disconnected).SessionID), "Remote Control disconnected")
	v := m.crash("max")
	m.has(m.memory("max"), "PLUM")
	equal(m, "remote after a crash", m.view("max").Remote, core.Disconnected)
	m.say("max", "/remote-control")
	m.until("it to connect", func() bool {
		if strings.Contains(m.screen("max"), "❯ 1.") { // the first use asks
			m.tmux("send-keys", "-t", "max", "Enter")
		}
		return m.view("max").Remote == core.Connected
	})
	equal(m, "body", m.view("max").PID, v.PID)
}

func TestALinkThatFailsIsRepairedEvenUnderAWeeklyLimit(t *testing.T) {
	m := withLogin(t)
	alerts := m.alerts("")
	m.Cloud.Set(func(f *mock.Faults) {
		f.LinkStatus = 403
		f.Weekly = true
		f.Reset = time.Now().AddDate(0, 0, 3)
	})
	m.Run("waterbear", "install", "max", "--wake", "work")
	m.until("the alert", func() bool { return strings.Contains(fmt.Sprint(alerts()), "restart has not helped") })
	m.state("max", core.Limited)
	m.fails(1, "cannot be reached", "doctor")
	m.Cloud.Set(func(f *mock.Faults) { f.LinkStatus = 0 })
	m.Run("waterbear", "converge", "max")
	m.remote("max", core.Connected)
	equal(m, "alerts", strings.Count(fmt.Sprint(alerts()), "restart has not helped"), 1)
}

func TestAnAccountWithoutTheFeatureIsUnavailable(t *testing.T) {
	m := withLogin(t)
	m.Cloud.Set(func(f *mock.Faults) { f.NoFeature = true })
	m.Run("waterbear", "install", "max")
	v := m.remote("max", core.Unavailable)
	m.fails(1, "does not have Remote Control", "doctor")
	m.wb("converge", "max")
	equal(m, "body", m.view("max").PID, v.PID)
}

func TestAnOutageOrASleepRestartsNothing(t *testing.T) {
	m := withLogin(t)
	m.Env = m.Env.With(core.Var{Name: "CLAUDE_RC_NET_CHECK_SECS", Value: "1"})
	v := m.install("max", "PLUM")
	m.remote("max", core.Connected)
	m.Cloud.Set(func(f *mock.Faults) { f.Offline = true })
	m.remote("max", core.Disconnected)
	m.jump(40 * time.Minute)
	m.Cloud.Set(func(f *mock.Faults) { f.Offline = false })
	m.remote("max", core.RemoteUnsure)
	m.phone("max", "still there?")
	equal(m, "body", m.ready("max").PID, v.PID)
}

func TestALoginThatDiesWhileIdleNeedsAPersonAndANewOneRepairsIt(t *testing.T) {
	m := withLogin(t)
	m.Cloud.Set(func(f *mock.Faults) { f.Renewal = 2 * time.Second })
	m.install("max", "PLUM")
	m.remote("max", core.Connected)
	m.Cloud.Set(func(f *mock.Faults) {
		f.DeadLogin = true
		f.Renewal = 0
	})
	v := m.state("max", core.NeedsLogin)
	// A file that is written anew, and still holds no login, is tried and proves nothing.
	m.until("a try", func() bool {
		if m.view("max").PID == v.PID {
			m.write(".claude/.credentials.json", "{}")
		}
		return m.view("max").PID != v.PID && strings.Contains(m.screen("max"), "Not logged in")
	})
	v = m.state("max", core.NeedsLogin)
	m.until("the login to be taken up", func() bool {
		if m.view("max").PID == v.PID {
			m.check(m.LogIn(time.Now().AddDate(1, 0, 0)))
		}
		return m.view("max").PID != v.PID
	})
	m.ready("max")
	m.has(m.phone("max", "back again").History, "PLUM")
}

func TestAnAgentThatStartedLoggedOutConnectsAfterALoginThatWillExpire(t *testing.T) {
	m := withLogin(t)
	alerts := m.alerts("")
	m.check(os.Remove(m.Path(".claude/.credentials.json")))
	m.fails(1, "not logged in", "install", "max")
	m.until("a moment to pass", func() bool { return time.Since(m.record("max").Run.Turn.Trouble.At) > 1100*time.Millisecond })
	m.check(m.LogIn(time.Now().Add(47 * time.Hour)))
	m.remote("max", core.Connected)
	m.until("the warning", func() bool { return strings.Contains(fmt.Sprint(alerts()), "the login expires in 2 days") })
	m.has(m.wb("doctor"), "expires in 2 days")
}

func (m *machine) limit(lasting time.Duration) {
	m.Cloud.Set(func(f *mock.Faults) { f.Reset = time.Now().Add(lasting) })
}

func TestWorkThatALimitStoppedGoesOnOnceAndInTurn(t *testing.T) {
	m := withLogin(t)
	m.install("phoned", "FIG")
	typed := m.install("typed", "PLUM")
	m.limit(time.Hour)
	m.Run("waterbear", "install", "woken", "--wake", "work")
	m.until("the phone", func() bool { return m.Cloud.Say("phoned", "work") })
	m.wb("send", "typed", "work")
	m.await("typed", "to be armed", func(v core.AgentView) bool { return strings.Contains(string(v.Detail), "by itself") })
	m.has(m.Run("waterbear", "restart", "typed", "--when-idle").String()+string(m.view("typed").Pending), "after its usage limit")
	m.state("phoned", core.Limited)
	m.state("woken", core.Limited)
	m.limit(0)
	m.jump(time.Hour + 5*time.Second)
	m.ready("phoned")
	m.ready("woken")
	m.until("both to go on", func() bool { return m.times(core.Nudge) == 2 })
	nudges := slices.DeleteFunc(m.API.Requests(), func(r mock.Request) bool { return !strings.Contains(r.Prompt, core.Nudge) })
	equal(m, "they were different agents", nudges[0].Session != nudges[1].Session, true)
	gap := m.record("phoned").Run.Nudged.Sub(m.record("woken").Run.Nudged).Abs()
	equal(m, "they took turns", gap >= 2*time.Second, true)
	equal(m, "the armed one is left to Claude Code", m.view("typed").State, core.Limited)
	m.kill(typed.PID)
	m.until("the guard to take over", func() bool { return m.times(core.Nudge) == 3 })
}

func TestQuotaIsListedAndAlertsOnceForAnAccount(t *testing.T) {
	m := withLogin(t)
	alerts := m.alerts("")
	m.install("one", "FIG")
	m.install("two", "PLUM")
	used := func(name string, percent int) {
		m.await(name, "to have its quota", func(v core.AgentView) bool { return v.Quota.FiveHour.Used == percent && v.Quota.SevenDay.Used == 17 })
	}
	used("one", 42)
	m.has(m.wb("list", "--json"), `"quota":{"five_hour":{"used_percent":42,"resets_at":"`)
	m.Cloud.Set(func(f *mock.Faults) { f.Used = 0.93 })
	m.memory("one")
	used("two", 93)
	m.memory("two")
	m.until("its own reading", func() bool { return len(m.record("two").Run.Told) == 1 })
	m.until("the alert", func() bool { return len(alerts()) > 0 })
	equal(m, "alerts", len(alerts()), 1)
	d := m.dashboard()
	d.sees("5-hour 93%")
	d.press("P")
	d.sees("Scan to open")
}

func TestABootRefreshesTheLoginOnce(t *testing.T) {
	m := withClaude(t)
	m.check(m.Subscribe())
	agents := []string{"a", "b", "c", "d"}
	for _, name := range agents {
		m.install(name, "PLUM")
	}
	m.PowerCut()
	const login = ".claude/.credentials.json"
	m.write(login, must(sjson.Set(m.read(login), "claudeAiOauth.expiresAt", time.Now().Add(-time.Hour).UnixMilli())))
	before := m.Cloud.Refreshes.Load()
	m.wb("guard", "start")
	for _, name := range agents {
		m.remote(name, core.Connected)
	}
	equal(m, "refreshes", m.Cloud.Refreshes.Load()-before, 1)
}
