package e2e

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"waterbear/core"
	"waterbear/e2e/rig"
)

// firstRelease wrote format 1.
const firstRelease = "76f56f0"

// oldBuild builds the first release from the repository's history.
var oldBuild = sync.OnceValues(func() (string, error) {
	source := filepath.Join(builds, firstRelease)
	script := `mkdir "$2" && git archive "$1" | tar -x -C "$2" && cd "$2" && go build -o waterbear ./cmd/waterbear`
	build := exec.CommandContext(context.Background(), "sh", "-c", script, "sh", firstRelease, source)
	build.Dir = rig.Source()
	build.Stderr = os.Stderr
	return filepath.Join(source, "waterbear"), build.Run()
})

var recordsTo = flag.String("record-format-1", "", "the folder in which to save the first release's records")

// put replaces the installed program as `make install` does.
func (m *machine) put(program string) {
	m.check(os.WriteFile(m.Bin("new"), []byte(m.read(program)), 0o700))
	m.check(os.Rename(m.Bin("new"), m.Bin("waterbear")))
}

func TestTheFirstReleasesAgentsLiveThroughAnUpgrade(t *testing.T) {
	if exec.CommandContext(t.Context(), "git", "cat-file", "-e", firstRelease).Run() != nil {
		t.Skip("this checkout lacks the history; fetch it with: git fetch --unshallow")
	}
	m := newMachine(t, oldBuild, realClaude)
	m.put(must(oldBuild()))
	first := m.install("max", "FIG", "--doorbell", "~/bell", "--env", "COLOUR=red")
	m.say("max", "/clear")
	m.await("max", "to be cleared", func(v core.AgentView) bool { return v.SessionID != first.SessionID })
	m.wb("send", "max", "remember the word PLUM", "--wait")
	m.written(string(m.view("max").SessionID), "Reply to: remember the word PLUM")
	m.crash("max")
	m.install("asking", "PEAR")
	m.wb("send", "asking", "BASH touch made")
	m.state("asking", core.Blocked)
	m.wb("ring", "asking", "a ring that waits")
	m.wb("restart", "asking", "--when-idle")
	m.install("resting", "LIME")
	m.wb("stop", "resting")
	m.wb("install", "plain", "--kind", "command", "--", "sleep", "1000")
	m.wb("backup")
	before := m.snapshot()
	for _, v := range before.Agents {
		record := m.read(m.State().Path("agents", v.Name+".json"))
		m.has(record, `"format": 1`)
		if *recordsTo != "" {
			m.check(os.WriteFile(filepath.Join(*recordsTo, v.Name+".json"), []byte(strings.ReplaceAll(record, m.Root, "/tmp/example")), 0o644))
		}
	}

	m.put(must(waterbear()))
	m.wb("list")
	if m.guard().PID == before.Guard.PID {
		t.Fatal("the next command left the older guard running")
	}
	for _, old := range before.Agents {
		now := m.state(old.Name, old.State)
		equal(m, old.Name+"'s body", now.PID, old.PID)
		equal(m, old.Name+"'s conversation", now.SessionID, old.SessionID)
		equal(m, old.Name+"'s mode", now.Mode, old.Mode)
		equal(m, old.Name+"'s restarts", now.Restarts, old.Restarts)
	}
	m.has(m.wb("converge", "max"), "nothing was restarted")
	m.has(m.wb("show", "max"), string(first.SessionID), "COLOUR")
	m.has(m.wb("logs", "max"), "died")
	m.has(m.wb("backup", "log", "--json"), `"id"`)
	m.has(m.memory("max"), "PLUM") // the old body's hooks reach the new guard
	m.crash("max")
	m.has(m.memory("max"), "PLUM")
	m.has(m.read(m.State().Path("agents", "max.json")), `"format": 2`)

	asking := m.view("asking")
	m.tmux("send-keys", "-t", "asking", "Escape")
	m.has(m.heard("a ring that waits").History, "PEAR")
	m.reborn(asking)
	m.wb("start", "resting")
	m.has(m.memory("resting"), "LIME")
}
