package usage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	start, since := lastRequest(path)
	m := Meter{Since: since, Split: true}
	m.begin()
	m.read[path] = start
	m.readFile(source{path: path})
	_ = filepath.WalkDir(filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents"), func(file string, entry os.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".jsonl" {
			return nil //nolint:nilerr // most conversations have no subagents
		}
		if info, err := entry.Info(); err == nil && !info.ModTime().Before(since) {
			m.readFile(source{path: file})
		}
		return nil
	})
	return footerOf(Group(m.Rows(nil), BySubagent))
}

func lastRequest(path string) (start int64, at time.Time) {
	f, err := transcript.Open(path)
	if err != nil {
		return 0, at
	}
	defer f.Close()
	_ = f.RowsBack(func(r *transcript.Row) bool { // what cannot be read is not counted
		_, prompt := r.Prompt()
		found := r.Type == "user" && r.Origin != "task-notification" && cmp.Or(prompt, r.Request() != "")
		if found {
			start = r.Start
			at = r.Time()
		}
		return !found
	})
	return start, at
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
