package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waterbear/core"
)

// TestRealLaunchd loads a job into the real launchd, so it is only for disposable machines.
func TestRealLaunchd(t *testing.T) {
	if os.Getenv("WATERBEAR_TEST_LAUNCHD") == "" {
		t.Skip("it needs WATERBEAR_TEST_LAUNCHD=1")
	}
	m := withStandin(t)
	m.Env = m.Env.With(core.Var{Name: "WATERBEAR_HOME", Value: m.Home + "/wb"}) // which gives the job a label of its own
	m.chooseService()
	t.Cleanup(func() { m.Run("waterbear", "guard", "stop") })
	v := m.install("max", "PLUM")
	equal(m, "service", m.guard().Service, core.ServiceLaunchd)
	m.killGuard()
	equal(m, "body", m.ready("max").PID, v.PID)
	m.crash("max")
	m.wb("uninstall", "max", "--stop")
	equal(m, "plists", strings.Join(must(filepath.Glob(m.Path("Library/LaunchAgents/*"))), ""), "")
}
