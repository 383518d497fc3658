package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/archive/audit"
)

func delegate(subagent, prompt string) string {
	return fmt.Sprintf(`TOOL Agent {"description":"help","prompt":%q,"subagent_type":%q}`, prompt, subagent)
}

// modelFor is the model that was asked exactly this.
func (m *machine) modelFor(prompt string) (model string) {
	m.t.Helper()
	m.until("a subagent to ask "+prompt, func() bool {
		for _, r := range m.API.Requests() {
			if r.Prompt == prompt {
				model = r.Model
			}
		}
		return model != ""
	})
	return model
}

func TestSubagentsAreRoutedAndGrantedNothing(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.check(m.Configure("[routing]\nfooter = true\n[routing.subagents]\nexplore = \"haiku\"\n"))
	m.wb("send", "max", delegate("Explore", "look"), "--wait")
	m.has(m.modelFor("look"), "haiku")
	m.shows("max", "Explore: haiku")
	m.ready("max")
	m.wb("send", "max", delegate("general-purpose", "think"), "--wait")
	m.has(m.modelFor("think"), "opus")
	m.shows("max", "general-purpose ran on the main model")
	m.lacks(m.memory("max"), "main model")
	m.has(m.wb("usage", "--subagents"), "Explore, haiku", "(main), opus")

	m.wb("integration", "install")
	m.run("claude", "-p", delegate("Explore", "elsewhere"))
	m.has(m.modelFor("elsewhere"), "haiku")

	m.write("proj/.claude/settings.json", `{"permissions":{"ask":["Agent"]}}`)
	m.wb("restart", "max")
	m.wb("send", "max", delegate("Explore", "unasked"))
	m.state("max", core.Blocked)
}

// The audit's idea of what exists is held to what Claude Code says that it has loaded.
func TestTheAuditKnowsWhatClaudeCodeLoads(t *testing.T) {
	m := withClaude(t)
	for name, text := range map[string]string{
		"agents/file.md": "---\nname: named\ndescription: d\n---\nx", "agents/sub/deep.md": "---\nname: deep\ndescription: d\n---\nx",
		"agents/no-description.md": "---\nname: no-description\n---\nx", "agents/no-name.md": "---\ndescription: d\n---\nx",
		"skills/bare/SKILL.md": "x", "skills/flat.md": "---\ndescription: d\n---\nx", "commands/git/push.md": "x",
		"workflows/file.js": `export const meta = { name: "shipit", description: "d" };`,
	} {
		m.write(".claude/"+name, text)
	}
	var loaded gjson.Result
	for line := range strings.Lines(m.run("claude", "-p", "hello", "--output-format", "stream-json", "--verbose")) {
		if gjson.Get(line, "subtype").Str == "init" {
			loaded = gjson.Parse(line)
		}
	}
	var text string
	for list, noun := range map[string]string{"slash_commands": "skill", "skills": "skill", "agents": "agent"} {
		for _, name := range loaded.Get(list).Array() {
			text += fmt.Sprintf("Use the `%s` %s.\n", name.Str, noun)
		}
	}
	m.has(text, "`named`", "`deep`", "`git:push`", "`shipit`", "`bare`")
	m.write(".claude/CLAUDE.md", text)
	report := decode[audit.Report](m.Run("waterbear", "audit", "--json").Out)
	equal(m, "likely faults", fmt.Sprint(report.Likely), "[]")
	equal(m, fmt.Sprint("faults among ", report.Findings), len(report.Findings), 3)
	for _, f := range report.Findings {
		m.has(f.Text, "not loaded")
		m.lacks(text, "`"+strings.TrimSuffix(filepath.Base(f.File), ".md")+"`")
	}
}
