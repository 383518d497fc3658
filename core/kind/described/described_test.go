package described

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/kind"
)

func TestGeminisHookJoinsTheSystemsDefaults(t *testing.T) {
	dir := t.TempDir()
	defaults := filepath.Join(dir, "defaults.json")
	a := core.Agent{Spec: core.Spec{Inherited: core.Env{{Name: "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", Value: defaults}}}}
	for _, c := range []struct{ settings, want string }{
		{"", `[["waterbear"]]`},
		{`{"tools": {"exclude": ["shell"]}, "hooks": {"BeforeAgent": [{"hooks": [{"name": "audit"}]}]}}`, `[["shell"],["audit","waterbear"]]`},
	} {
		if c.settings != "" && os.WriteFile(defaults, []byte(c.settings), 0o600) != nil {
			t.Fatal("the defaults cannot be written")
		}
		_, env, err := New(Shipped()["gemini"]).Launch(a, core.Start{}, kind.Callbacks{Dir: dir})
		joined, _ := os.ReadFile(env.Get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"))
		if got := gjson.GetBytes(joined, "[tools.exclude,hooks.BeforeAgent.#.hooks.0.name]").Raw; err != nil || got != c.want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}
