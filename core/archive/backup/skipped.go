package backup

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Why is the reason that something is left out of a backup.
type Why string

// The reasons.
const (
	OwnData    Why = "Claude Code's own data"
	Credential Why = "a credential"
	Cache      Why = "a cache"
	TooBig     Why = "over 20 MB"
	HugeLink   Why = "a link to over 5,000 files or 100 MB"
	LoopedLink Why = "a link to a folder that holds this one"
	LinkedGit  Why = "a history behind a link"
	Unreadable Why = "it cannot be read"
)

// Skipped is a file or folder that is not backed up.
type Skipped struct {
	Path string `json:"path"`
	Why  Why    `json:"why"`
}

// Expected reports whether every set-up has such things.
func (s Skipped) Expected() bool { return s.Why == OwnData || s.Why == Credential || s.Why == Cache }

// The limits that the reasons name.
const (
	maxFile        = 20 << 20
	maxLinkedFiles = 5000
	maxLinkedBytes = 100 << 20
)

// ownData are patterns for what Claude Code writes for itself, from the top of its folder.
var ownData = strings.Fields(`
	projects/*/* sessions session-env shell-snapshots file-history history.jsonl backups debug statsig telemetry
	todos/*.json tasks/*/* teams/*/inboxes ide jobs daemon daemon.* local/node_modules downloads uploads usage-data feedback-bundles chrome
	policy-limits.json remote-settings.json security_warnings_state_*.json active-time.json .last-* *.lock
	plugins/marketplaces plugins/repos plugins/data plugins/.*`)

var (
	topCaches = strings.Fields(`cache *-cache *-cache.json plugins/cache plugins/*-cache.json`)
	caches    = strings.Fields(`node_modules __pycache__ .venv .DS_Store .pytest_cache .mypy_cache .ruff_cache`)
	// .claude.json holds the login's details; its MCP servers are kept by themselves.
	credentials = strings.Fields(`.credentials.json* .claude.json*`)
)

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are fixed
		return matched
	})
}

// skips says why a path in Claude Code's folder is left out, or returns "".
func skips(name string) Why {
	base := path.Base(name)
	shallow := strings.Count(name, "/") <= 2
	// A person's own notes can share a name with Claude Code's task lists.
	notes := strings.HasPrefix(name, "tasks/") && path.Ext(name) == ".md"
	switch {
	case base[0] == '.' && matchesAny(credentials, base):
		return Credential
	case slices.Contains(caches, base), shallow && matchesAny(topCaches, name):
		return Cache
	case !shallow || notes || matchesAny([]string{"projects/*/memory"}, name):
		return ""
	case matchesAny(ownData, name):
		return OwnData
	}
	return ""
}

// Concerns reports whether a change to a file may call for a snapshot or a push.
func (r Repo) Concerns(file string) bool {
	if filepath.Dir(file) == r.Dir() { // a failed snapshot must not set off the next
		return file == r.keyFile() || file == r.wholeFile()
	}
	name, inside := strings.CutPrefix(file, string(r.Claude)+"/")
	return !inside || skips(name) == ""
}
