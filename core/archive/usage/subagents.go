package usage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/transcript"
)

// MainThread stands in place of a subagent's type for the conversation itself.
const MainThread = "(main)"

// unknownType is that of a subagent of a version which did not record it.
const unknownType = "(unknown)"

func subagentOf(path string) string {
	if !strings.HasPrefix(filepath.Base(path), "agent-") {
		return MainThread
	}
	about, _ := os.ReadFile(strings.TrimSuffix(path, ".jsonl") + ".meta.json")
	return cmp.Or(gjson.GetBytes(about, "agentType").Str, unknownType)
}

func shortModel(model core.Text) string { return strings.TrimPrefix(string(model), "claude-") }

// Footer says which model did how much since the last request in a transcript, or returns "".
func Footer(path string) string {
	f, err := transcript.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	request, _ := f.LastRow(func(r *transcript.Row) bool {
		_, prompt := r.Prompt()
		return r.Type == "user" && r.Origin != "task-notification" && cmp.Or(prompt, r.Request() != "")
	})
	m := Meter{Since: request.Time(), Split: true}
	turn := &ledger{Read: request.Start}
	turn.read(f, m.Since)
	dir := filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents")
	m.projects = map[string]ledgers{path: {path: turn}, dir: m.project(dir)}
	return footerOf(Group(m.Rows(nil), BySubagent))
}

func footerOf(rows []Row) string {
	var parts []string
	for _, main := range []bool{true, false} {
		for _, r := range rows {
			used := fmt.Sprintf("%s %s tokens", shortModel(r.Model), core.Compact(r.Sum))
			onMain := slices.ContainsFunc(rows, func(other Row) bool { return other.Subagent == MainThread && other.Model == r.Model })
			switch {
			case main != (r.Subagent == MainThread):
			case main:
				parts = append(parts, used)
			case onMain:
				parts = append(parts, fmt.Sprintf("⚠ %s ran on the main model: %s", r.Subagent, used))
			default:
				parts = append(parts, r.Subagent+": "+used)
			}
		}
	}
	return core.Line(strings.Join(parts, " · "))
}
