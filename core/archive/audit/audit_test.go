package audit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

func audit(t *testing.T, save func(string) string, files map[string]string) (findings []string, r Report) {
	user := t.TempDir()
	for name, text := range files {
		if err := home.WriteQuickly(filepath.Join(user, name), []byte(save(text))); err != nil {
			t.Fatal(err)
		}
	}
	r = Run(home.Home{User: user}, claude.Dir(user+"/.claude"), user+"/proj")
	for _, f := range sorted(slices.Concat(r.Findings, r.Likely)) {
		findings = append(findings, strings.ReplaceAll(fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Text), user+"/", ""))
	}
	return findings, r
}

func asTyped(text string) string   { return text }
func onWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestHealthySetUpIsSilent(t *testing.T) {
	for _, save := range []func(string) string{asTyped, onWindows} {
		findings, r := audit(t, save, map[string]string{
			".claude/CLAUDE.md": "See @notes.md, and mail me@example.com or @someone about @types/node and `@gone.md`.\n" +
				"Use the `deploy` skill, the **reviewer** agent, the Explore agent, `/compact`, /ship and /tools:lint.\n" +
				"Use /tmp for scratch files. Try GET /health, or the `/login` page. The user agent is unknown.\n```\nrun /gone\n@gone.md\n```\n",
			".claude/notes.md":                                 "Hello.",
			".claude/skills/deploy/SKILL.md":                   "---\nname: deploy\ndescription: Use it: always\nargument-hint: [a] [b]\n---\n",
			".claude/agents/r.md":                              "---\nname: reviewer\ndescription: Reviews\nskills:\n  - deploy\n---\n",
			".claude/rules/go.md":                              "---\npaths: [\"*.go\"]\n---\nOnly sometimes loaded.",
			"proj/.claude/commands/ship.md":                    "Ship it.",
			".claude/plugins/cache/m/tools/1/commands/lint.md": "Lint.",
			".claude/hooks/a b.sh":                             "",
			".claude/settings.json": `{"hooks":{"Stop":[{"hooks":[{"command":"bash \"$HOME/.claude/hooks/a b.sh\" >/var/log/gone"},` +
				`{"command":"[ -x ~/gone ] && ~/gone"},{"command":"$CLAUDE_PROJECT_DIR/gone.sh"},{"command":"npx @scope/tool"}]}]}}`,
			".claude/projects/p/memory/MEMORY.md": "- [A](a%20note.md) and [web](https://example.com/a.md)\n",
			".claude/projects/p/memory/a note.md": "---\nname: a\n---\n",
		})
		if len(findings) > 0 || len(r.Loaded) != 4 {
			t.Errorf("got %q, with %v loaded", findings, r.Loaded)
		}
	}
}

func TestRotIsFoundWithFileAndLine(t *testing.T) {
	for _, save := range []func(string) string{asTyped, onWindows} {
		got, _ := audit(t, save, map[string]string{
			".claude/CLAUDE.md":                   "# Rules\n@~/gone.md\nUse the `old-deploy` skill.\nAsk the code-critic agent.\nRun `/ship` last.\n## Skills\n- `listed`: does things\n",
			".claude/agents/a.md":                 "---\nname: a\nskills: [lost]\ndescription: d\n---\n",
			".claude/agents/b.md":                 "---\nname: b\n",
			".claude/commands/c.md":               "---\nname: c\ndescription: \"open\n---\n",
			".claude/settings.json":               "{\"hooks\":{\"Stop\":[{\"hooks\":[\n{\"command\":\"python3 ~/.claude/hooks/gone.py\"}]}]}}",
			"proj/.claude/settings.json":          "{\n\"a\": 1,\n}",
			".claude/projects/p/memory/MEMORY.md": "# Index\n- [Gone](gone.md)\n",
		})
		want := []string{
			".claude/CLAUDE.md:2 it imports ~/gone.md", ".claude/CLAUDE.md:3 it names the skill old-deploy", ".claude/CLAUDE.md:4 it names the agent code-critic",
			".claude/CLAUDE.md:5 it names the command ship", ".claude/CLAUDE.md:7 it names the skill listed", ".claude/agents/a.md:3 it names the skill lost",
			".claude/agents/b.md:1 the front matter is never closed", ".claude/commands/c.md:3 the front matter is not valid",
			".claude/projects/p/memory/MEMORY.md:2 the index lists gone.md", ".claude/settings.json:2 it runs .claude/hooks/gone.py", "proj/.claude/settings.json:3 it is not valid JSON",
		}
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("got:\n%s", strings.Join(got, "\n"))
		}
	}
}

func TestWhatIsCertainIsKeptFromWhatIsLikely(t *testing.T) {
	_, r := audit(t, asTyped, map[string]string{
		".claude/workflows/a.js":   `export const meta = { name: "shipit" };`,
		".claude/skills/README.md": "My skills.",
		".claude/CLAUDE.md": "Run `/shipit` to release.\nUse plural nouns: `/cats`, `/dogs`.\nInvoke a skill with `/skill-name`.\n" +
			"For example, a `photo-resizer` skill could do this.\n## Sub-agents (delegate to these)\n- **ghost-writer**: all copy.\n- **Note**: be brief.\n" +
			"Write notes to ~/.claude/docs/today.md, and see ~/.claude/skills/<name>/SKILL.md.\n",
		".claude/skills/mine/SKILL.md": "---\ndescription: Mine\n---\nRun `~/.claude/scripts/tool.sh`, then read [more](references/gone.md).\nSee [it](docs/plan.md), and the `local-only` skill.\n",
		".claude/skills/flat.md":       "---\ndescription: Flat\n---\n",
		".claude/agents/nodesc.md":     "---\nname: nodesc\n---\n",
		".claude/agents/typo.md":       "---\nname: typo\ndescription: d\nmodel: hiaku\n---\n",
		".claude/agents/own.md":        "---\nname: own\ndescription: d\nmodel: us.anthropic.claude-haiku-5\n---\n",
		".claude/hooks/inert.sh":       "true",
		".claude/settings.json":        `{"hooks":{"Stop":[{"hooks":[{"command":"~/.claude/hooks/inert.sh"},{"command":"sh ~/.claude/hooks/inert.sh"}]}]}}`,
	})
	expect := func(findings []Finding, words ...string) {
		if !slices.EqualFunc(findings, words, func(f Finding, word string) bool { return strings.Contains(f.Text, word) }) {
			t.Errorf("got %v, want %v", findings, words)
		}
	}
	expect(r.Findings, "ghost-writer", "no description", "did you mean haiku", "not executable", "not loaded", "gone.md", "tool.sh")
	expect(r.Likely, "docs/plan.md", "local-only")
}
