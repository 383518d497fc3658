package usage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestACacheFollowsTheTranscripts(t *testing.T) {
	h := home.Home{State: t.TempDir()}
	dir := claude.Dir(t.TempDir())
	path := dir.Transcript("/p", "c")
	said := func(id string, year, tokens int) string {
		return fmt.Sprintf(`{"type":"assistant","timestamp":"%d-01-02T12:00:01Z","message":{"id":%q,"model":"m","usage":{"output_tokens":%d}}}`+"\n", year, id, tokens)
	}
	total := func(since time.Time) (sum int64) {
		m := Meter{Since: since, Cache: &h}
		m.Read(dir)
		for _, r := range m.Rows(nil) {
			sum += r.Sum
		}
		return sum
	}
	old := said("a", 2019, 1)
	grown := old + said("b", 2021, 20)
	for _, step := range []struct {
		name, text  string
		recent, all int64
	}{
		{"new", old, 0, 1},
		{"half a row", grown[:len(grown)-9], 0, 1},
		{"grown", grown, 20, 21},
		{"more of the same reply", grown + said("b", 2021, 30), 30, 31},
		{"edited, and longer", said("c", 2021, 400) + said("d", 2021, 5000) + grown, 5420, 5421},
		{"emptied", "", 0, 0},
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(step.text), 0o600)); err != nil {
			t.Fatal(err)
		}
		recent := total(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
		if all := total(time.Time{}); recent != step.recent || all != step.all {
			t.Errorf("%s: got %d and %d", step.name, recent, all)
		}
	}
}
