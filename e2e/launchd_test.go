package e2e

import (
	"fmt"
	"os"
	"testing"

	"howett.net/plist"

	"waterbear/core"
	"waterbear/launchd"
)

var launchctlStandin = program("standin", "./e2e/launchctl", "-trimpath")

// launchctl puts the stand-in on the PATH, and returns a reader of the calls made since the last read.
func (m *machine) launchctl() func() string {
	m.check(m.Link("launchctl", must(launchctlStandin())))
	m.t.Cleanup(func() { _ = os.RemoveAll(m.Path("launchd")) })
	return func() string {
		defer m.write("launchd/calls", "")
		return m.read("launchd/calls")
	}
}

const guardPlist = "Library/LaunchAgents/local.waterbear.guard.plist"

func (m *machine) chooseService() { m.write(m.State().Config, "notify.desktop = false\n") }

func TestLaunchdKeepsTheGuard(t *testing.T) {
	m := withStandin(t)
	calls := m.launchctl()
	m.chooseService()
	m.write(fmt.Sprint("launchd/gui_", os.Getuid(), "_local.waterbear.guard.disabled"), "yes")
	m.lacks(m.wb("install", "max", "--wake", "hello"), "NOT survive")
	v := m.state("max", core.Done)
	equal(m, "service", m.guard().Service, core.ServiceLaunchd)
	var p launchd.Plist
	must(plist.Unmarshal([]byte(m.read(guardPlist)), &p))
	equal(m, "the link that a package manager keeps", p.ProgramArguments[0], m.Bin("waterbear"))
	equal(m, "plist", fmt.Sprint(p.KeepAlive, p.AbandonProcessGroup, p.ProcessType, p.EnvironmentVariables["USER"]), "true trueInteractiveuser")
	m.lacks(m.read(guardPlist), "sk-ant")
	m.killGuard()

	calls()
	m.wb("guard", "start")
	m.lacks(calls(), "bootout")
	m.run("TZ=A & <B>", "waterbear", "guard", "start")
	m.has(calls(), "bootout", "= 36", "= 113", "= 5\n", "kickstart")
	equal(m, "body", m.ready("max").PID, v.PID)

	m.wb("uninstall", "max")
	equal(m, "the plist", m.exists(guardPlist), false)
	m.until("the guard to end", func() bool { return !m.guard().Running })
}

func TestLaunchdOverSSHUsesTheUserDomain(t *testing.T) {
	m := withStandin(t)
	calls := m.launchctl()
	m.chooseService()
	m.write("launchd/nogui", "yes")
	m.has(m.wb("install", "max"), "keychain")
	m.has(calls(), fmt.Sprint("bootstrap user/", os.Getuid()))
	m.lacks(m.read(guardPlist), "Aqua")
	m.check(os.Remove(m.Path("launchd/nogui")))
	m.has(m.wb("guard", "start"), "panes still lack it")
	m.has(calls(), "bootout user/", "bootstrap gui/")
	m.lacks(m.wb("guard", "start"), "panes still lack it")
	m.wb("guard", "stop")
}

func TestAJobThatIsSwitchedOffInLoginItemsIsNamed(t *testing.T) {
	m := withStandin(t)
	m.launchctl()
	m.chooseService()
	m.install("max", "PLUM")
	m.write("launchd/loginitems", "\t\t\"local.waterbear.guard\" => disabled\n")
	m.fails(1, "Login Items", "doctor")
	m.wb("guard", "stop")
	m.fails(1, "Login Items", "guard", "start")
}
