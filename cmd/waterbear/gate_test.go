package main

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
	"waterbear/core/machine/local"
	"waterbear/core/machine/store"
)

// agentsLines has, for every command, the lines that an agent is refused. A new command must be added, with none if it only reads.
var agentsLines = map[string][]string{
	"install":               {"install max -- --permission-mode auto", "install max -- --permission-mode plan", "install other --kind command -- sh", "install other -- --bare"},
	"uninstall":             {"uninstall max --self --stop --forget"},
	"attach":                {"attach max"},
	"move":                  {"move max --dir / --yes", "move max --take-back --yes"},
	"doctor":                {"doctor --self-test"},
	"send":                  {"send shell hello"},
	"ring":                  {"ring shell hello"},
	"selfcmd":               {"selfcmd /permissions"},
	"backup":                {"backup --accept"},
	"backup encrypt":        {"backup encrypt --key age1x"},
	"restore":               {"restore --yes", "restore settings.json --yes", "restore --mcp --yes", "restore --remote --dry-run"},
	"host add":              {"host add far", "_shell 2f"},
	"host remove":           {"host remove far"},
	"skill":                 {"skill"},
	"integration install":   {"integration install"},
	"integration uninstall": {"integration uninstall"},
	"guard stop":            {"guard stop"},

	// These change something that an agent may change.
	"start": nil, "stop": nil, "restart": nil, "converge": nil, "rename": nil, "report": nil, "journal": nil, "guard start": nil, "guard run": nil,
	// These only read.
	"list": nil, "show": nil, "logs": nil, "conversations": nil, "read": nil, "wait": nil, "events": nil, "audit": nil, "usage": nil,
	"backup log": nil, "backup diff": nil, "host": nil, "host list": nil, "integration": nil, "integration status": nil, "guard": nil, "guard status": nil,
}

func TestEveryCommandPassesTheGate(t *testing.T) {
	u := newUser(t)
	if err := u.Write(".config/waterbear/config.toml", "[backup]\nenabled = false\nremote = \"/nowhere\"\n"); err != nil {
		t.Fatal(err)
	}
	u.withMax()
	u.ok("install shell --kind command -- sleep 1000", "shell is running")
	before := u.details("max")
	record, err := store.Store{Home: u.State()}.Load("max")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range documented(newRoot(&cli{}))[1:] {
		lines, listed := agentsLines[strings.TrimPrefix(cmd.CommandPath(), "waterbear ")]
		if !listed {
			t.Errorf("nothing says what an agent may do with `%s`", cmd.CommandPath())
		}
		for _, line := range lines {
			asAgent := exec.CommandContext(t.Context(), u.Bin("waterbear"), strings.Fields(line)...)
			asAgent.Env = u.Env.With(core.Var{Name: core.AgentVariable, Value: record.ID}).Strings()
			if said, err := asAgent.CombinedOutput(); err == nil || !strings.Contains(string(said), "person") {
				t.Errorf("%s: got %v and %s", line, err, said)
			}
		}
	}
	if after := u.details("max"); after.PID != before.PID || home.Exists(u.Path(".claude/skills")) {
		t.Errorf("something was changed: %+v", after)
	}
}

func TestOnlyListedMethodsAreOpenToAgentsWithoutAGuard(t *testing.T) {
	machine, err := local.New(newUser(t).Env, release())
	if err != nil {
		t.Fatal(err)
	}
	methods := machine.Methods()
	maps.DeleteFunc(methods, func(_ string, access api.Access) bool { return access != api.AgentsToo })
	const open = "backup converge install journal rename report restart ring send start start_guard stop uninstall"
	if got := strings.Join(slices.Sorted(maps.Keys(methods)), " "); got != open {
		t.Errorf("agents may call: %s", got)
	}
}
