package usage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/transcript"
)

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
