package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"waterbear/e2e/rig"
)

// TestScripts runs testdata/*.txtar, each as a user of its own whose home is $HOME.
func TestScripts(t *testing.T) {
	programs := rig.Programs{Waterbear: must(waterbear()), Claude: must(standin())}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			r, err := rig.New(programs)
			if err != nil {
				return err
			}
			env.Defer(r.Close)
			env.Vars = append(r.Env.Strings(), "WORK="+env.WorkDir)
			env.Cd = r.Proj
			env.Values[rigKey{}] = r
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS runs waterbear, which must exit with that status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				result := ts.Value(rigKey{}).(*rig.Rig).Run(append([]string{"waterbear"}, args[1:]...)...)
				_, _ = io.WriteString(ts.Stderr(), result.Err)
				if fmt.Sprint(result.Status) != args[0] {
					ts.Fatalf("status %d: %s", result.Status, result)
				}
			},
		},
	})
}

type rigKey struct{}

func TestGeneratedDocsAreCurrent(t *testing.T) {
	m := withStandin(t)
	for _, page := range []string{"commands", "keys"} {
		if text, _ := os.ReadFile(filepath.Join(rig.Source(), "docs", page+".md")); strings.TrimSpace(string(text)) != strings.TrimSpace(m.wb("_manual", page)) {
			t.Errorf("docs/%s.md is out of date; run: make docs", page)
		}
	}
}
