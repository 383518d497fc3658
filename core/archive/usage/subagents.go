package usage

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"waterbear/core"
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
