package requests_test

import (
	"slices"
	"strings"
	"testing"

	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

func TestOnlyListedMethodsAreOpenToAgents(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		var open []string
		for name, access := range w.Methods() {
			if access == api.AgentsToo {
				open = append(open, name)
			}
			if access != api.PersonsOnly {
				continue
			}
			for _, caller := range []api.Dialer{w.As("max"), w.Untraced()} {
				want(t, name+ask(t, caller, api.Method[api.None, api.None]{Name: name}, api.None{}), name+"error: only a person")
			}
		}
		slices.Sort(open)
		if got := strings.Join(open, " "); got != "claim converge hook install rename restart ring selfcmd send start stop uninstall" {
			t.Errorf("agents may call: %s", got)
		}
	})
}
