package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/e2e/rig"
)

// tool puts one of the pinned npm programs on the PATH, with the node that it may need.
func (m *machine) tool(set, name string) {
	m.t.Helper()
	path, err := rig.Tool(set, name)
	m.check(err)
	m.check(m.Link(name, path))
	m.check(m.Link("node", must(exec.LookPath("node"))))
}

func (m *machine) codex() {
	m.tool("agents", "codex")
	m.write(".codex/config.toml", fmt.Sprintf(`model_provider = "mock"
model = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "%s/v1", wire_api = "responses" }
[projects.%q]
trust_level = "trusted"
`, m.API.URL, m.Proj))
}

func TestCodexIsKeptLikeClaudeCode(t *testing.T) {
	m := withClaude(t)
	m.codex()
	m.wb("install", "cx", "--kind", "codex", "--wake", "remember the word PLUM")
	id := core.Text(m.heard("PLUM").Session)
	m.await("cx", "to be pinned", func(v core.AgentView) bool { return v.SessionID == id && v.State.AtPrompt() })
	m.shows("cx", "Reply to:")
	equal(m, "conversation", m.crash("cx").SessionID, id)
	m.has(m.memory("cx"), "PLUM")

	m.wb("send", "cx", "HOLD on", "--timeout", "80s")
	m.state("cx", core.Working)
	m.heard("HOLD on")
	m.API.Release()
	m.state("cx", core.Done)

	m.wb("send", "cx", "BASH touch approved")
	m.state("cx", core.Blocked)
	m.wb("ring", "cx", "y")
	m.fails(1, "nothing was sent", "send", "cx", "y")
	m.tmux("send-keys", "-t", "cx", "Escape")
	m.heard("[doorbell] y")
	equal(m, "the command ran", m.exists("proj/approved"), false)

	m.ready("cx")
	m.tmux("send-keys", "-t", "cx", "-l", "half a thought")
	m.shows("cx", "half a thought")
	m.fails(1, "nothing was sent", "send", "cx", "hello", "--timeout", "1s")
	m.tmux("send-keys", "-t", "cx", "C-u")
	m.wb("send", "cx", "/new", "--command", "--timeout", "80s")
	m.wb("send", "cx", "now remember FIG", "--timeout", "80s")
	next := core.Text(m.heard("FIG").Session)
	m.await("cx", "to follow /new", func(v core.AgentView) bool { return v.SessionID == next && next != id && v.State.AtPrompt() })
	m.crash("cx")
	m.has(m.memory("cx"), "FIG")
}

func TestCommandIsKeptAliveAndCanReport(t *testing.T) {
	m := withStandin(t)
	m.has(m.wb("install", "job", "--kind", "command", "--", "sh", "-c", `echo "was $WATERBEAR_SESSION_ID"; while read line; do waterbear report $line; done`), "cannot resume")
	equal(m, "state before any report", m.view("job").State, core.Unknown)
	m.wb("send", "job", "--", "--id 42 --state working --detail indexing")
	v := m.state("job", core.Working)
	equal(m, "report", fmt.Sprint(v.SessionID, " ", v.Detail), "42 indexing")
	m.kill(v.PID)
	m.await("job", "to be back", func(now core.AgentView) bool { return now.PID != 0 && now.PID != v.PID && now.State == core.Unknown })
	m.shows("job", "was 42")
	m.fails(1, "only from inside", "report", "--state", "idle")
}

func TestKindFromConfigResumesAndNoMatchIsUnknown(t *testing.T) {
	m := withStandin(t)
	m.write("toy", "#!/bin/sh\necho \"$@\" >>~/launches\necho READY\nwhile read line; do clear; echo \"$line\"; done\n")
	m.check(os.Chmod(m.Path("toy"), 0o700))
	m.check(m.Configure(fmt.Sprintf(`[kinds.toy]
program = "%s/toy"
launch = ["--new", "{id}"]
resume = ["--resume", "{id}"]
id_from = "mint"
working = "^BUSY"
idle = "^READY"
`, m.Home)))
	m.wb("install", "toy", "--kind", "toy")
	for _, step := range []struct {
		shows string
		state core.State
	}{{"BUSY", core.Working}, {"READY", core.Done}, {"something else", core.Unknown}} {
		m.tmux("send-keys", "-t", "toy", step.shows, "Enter")
		m.state("toy", step.state)
	}
	m.tmux("send-keys", "-t", "toy", "READY", "Enter")
	m.ready("toy")
	m.fails(1, "timed out: nothing was sent to toy, because its screen does not match", "send", "toy", "hello", "--timeout", "1s")
	id := m.crash("toy").SessionID
	equal(m, "launches", strings.TrimSpace(m.read("launches")), fmt.Sprintf("--new %s\n--resume %[1]s", id))
}
