package usage

import (
	"fmt"
	"strings"
	"testing"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

func TestSubagentsAreCountedOnceAndByType(t *testing.T) {
	said := func(id, model string, tokens int) string {
		return fmt.Sprintf(`{"type":"assistant","timestamp":"2020-01-02T12:00:01Z","requestId":"r","message":{"id":%q,"model":%q,"usage":{"output_tokens":%d}}}`, id, model, tokens)
	}
	relayed := func(row string) string {
		return `{"type":"progress","data":{"type":"agent_progress","message":` + row + `}}`
	}
	asked := `{"type":"user","timestamp":"2020-01-02T12:00:00Z","message":{"content":"go"}}`
	dir := claude.Dir(t.TempDir())
	for name, rows := range map[string][]string{
		"c.jsonl":                       {asked, said("0", "claude-opus", 9000), asked, said("1", "claude-opus", 100), relayed(said("2", "claude-haiku", 20)), relayed(said("3", "claude-haiku", 3))},
		"c/subagents/agent-a.jsonl":     {said("2", "claude-haiku", 20)},
		"c/subagents/agent-a.meta.json": {`{"agentType":"Explore"}`},
		"c/subagents/agent-b.jsonl":     {said("4", "claude-opus", 50)},
		"c/subagents/agent-b.meta.json": {`{"agentType":"Plan"}`},
	} {
		if err := home.WriteQuickly(dir.Path("projects", "p", name), []byte(strings.Join(rows, "\n")+"\n")); err != nil {
			t.Fatal(err)
		}
	}
	m := Meter{Split: true}
	m.Read(dir)
	var got []string
	for _, r := range Group(m.Rows(nil), BySubagent) {
		got = append(got, fmt.Sprint(r.Label(), " ", r.Sum))
	}
	if want := "(main), opus 9100; Plan, opus 50; Explore, haiku 20; (unknown), haiku 3"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
	want := "opus 100 tokens · ⚠ Plan ran on the main model: opus 50 tokens · Explore: haiku 20 tokens · (unknown): haiku 3 tokens"
	if got := Footer(dir.Path("projects", "p", "c.jsonl")); got != want {
		t.Errorf("got %q", got)
	}
}
