package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/usage"
	"waterbear/core/machine/store"
)

func (m *machine) copied(name, text string) {
	m.t.Helper()
	s := store.Store{Home: m.State()}
	a := must(s.Load(name))
	m.until("the copy to be current", func() bool { return strings.Contains(m.read(backup.CopyPath(s, a.ID, a.Pin.ID)), text) })
}

func TestAgentAndAuthoredFilesSurviveRmRf(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	authored := map[string]string{
		"CLAUDE.md": "\ufeff# Rules\r\nBe brief.\r\n", "commands/ship.md": "Ship it.", "agents/日本語.md": "---\nname: n\ndescription: d\n---\n",
		"hooks/check.sh": "#!/bin/sh\n", "projects/p/memory/MEMORY.md": "- nothing yet\n",
	}
	for path, text := range authored {
		m.write(".claude/"+path, text)
	}
	v := m.install("max", "PLUM")
	m.copied("max", "Reply to:")
	m.until("a snapshot", func() bool { return strings.Contains(m.wb("backup", "log"), "CLAUDE.md") })

	m.check(os.Rename(m.Path(".claude"), m.Path("deleted"))) // a removal would race with what it is writing
	m.wb("send", "max", "and also FIG", "--wait")
	m.written(string(v.SessionID), "Reply to: and also FIG")
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.has(strings.Join(m.guard().Problems, ""), "waterbear restore")
	m.crash("max")
	m.fails(1, "--yes", "restore")
	m.has(m.wb("restore", "--yes"), "restore CLAUDE.md")
	m.has(m.memory("max"), "PLUM", "FIG")
	m.has(m.wb("logs", "max"), "merged")
	for path, text := range authored {
		equal(m, path, m.read(".claude/"+path), text)
	}
	m.until("the banner to go", func() bool { return len(m.guard().Problems) == 0 })
}

func TestStoppedAgentSurvivesTheSweep(t *testing.T) {
	m := withClaude(t)
	id := string(m.install("max", "PLUM").SessionID)
	m.wb("stop", "max")
	m.copied("max", "Reply to:")
	m.check(os.Remove(m.transcript(id)))
	m.fails(1, "waterbear restore", "doctor")
	m.has(m.wb("restore", "--yes"), "Restored the transcript of max")
	m.wb("doctor")
	m.check(os.Remove(m.transcript(id)))
	m.wb("start", "max")
	m.has(m.memory("max"), "PLUM")
}

func TestJournalCoversBodiesAndOtherSessions(t *testing.T) {
	m := withClaude(t)
	m.write("notes/index.md", "# Mine\n")
	m.check(m.Configure(`journal.folder = "~/notes"`))
	m.wb("integration", "install")
	m.install("max", "PLUM", "--title", "果物の話")
	other := m.session("mine", "claude", "--name", "Plain talk")
	for i := range 5 {
		m.wb("send", "max", fmt.Sprint("request ", i), "--wait")
		m.tell("mine", other.Conversation, fmt.Sprint("question ", i))
	}
	m.say("mine", "/exit")
	for name, text := range map[string]string{"果物の話": "Reply to: request 4", "plain-talk": "Reply to: question 4"} {
		m.until("the note "+name, func() bool {
			notes, _ := filepath.Glob(m.Path("notes/*-" + name + ".md"))
			return len(notes) == 1 && strings.Contains(m.read(notes[0]), text) && strings.Contains(m.read("notes/index.md"), name)
		})
	}
	m.wb("journal")
	equal(m, "lines in the index", strings.Count(m.read("notes/index.md"), "\n"), 3)
}

func TestUsageAgreesWithCcusageAndABudgetAlertsOnce(t *testing.T) {
	m := withClaude(t)
	m.tool("agents", "ccusage")
	alerts := m.alerts("budget.agents.max = 5000")
	id := string(m.install("max", "PLUM").SessionID)
	m.wb("send", "max", `TOOL Agent {"description":"Help","prompt":"a task","subagent_type":"general-purpose","model":"haiku"}`, "--wait")
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.heard("a task")
	m.wb("send", "max", "one more", "--wait", "--timeout", "80s")
	m.wb("stop", "max")
	m.run("claude", "-p", "--resume", id, "--fork-session", "a fork")

	rows := decode[[]usage.Row](m.wb("usage", "--json"))
	theirs := gjson.Get(m.run("ccusage", "claude", "daily", "--offline", "--json"), "totals.totalTokens").Int()
	equal(m, "total", usage.Group(rows, func(usage.Row) usage.Row { return usage.Row{} })[0].Sum, theirs)
	equal(m, "the biggest spender", usage.Group(rows, usage.ByAgent)[0].Agent, core.Text("max"))
	m.has(m.wb("usage"), "haiku", "█")
	equal(m, "alerts", len(alerts()), 1)
}
