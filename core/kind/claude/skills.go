package claude

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// blockingHook matches front matter with a hook that can refuse a tool or a prompt.
var blockingHook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ms)^["']?hooks["']?\s*:.*\b(PreToolUse|PermissionRequest|UserPromptSubmit)\b`)
})

// SkillGuards reports whether a skill or a custom command has such a hook. Those hooks last until
// /clear or the end of the process, and a resume does not bring them back. folder is the skill's, if known.
func SkillGuards(a core.Agent, name, folder string) bool {
	files := []string{filepath.Join(folder, "SKILL.md")}
	if folder == "" {
		files = skillFiles(a, name)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := home.ReadText(file) // most of the places hold nothing
		rest, hasFront := strings.CutPrefix(strings.TrimSpace(string(text)), "---")
		front, _, _ := strings.Cut(rest, "\n---")
		return hasFront && blockingHook().MatchString(front)
	})
}

// skillFiles lists where the skill or command of a name may be.
func skillFiles(a core.Agent, name string) (files []string) {
	account := DirFor(a)
	roots := []string{string(account)}
	for dir := a.Spec.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		roots = append(roots, filepath.Join(dir, ".claude"))
	}
	for _, root := range roots {
		files = append(files, filepath.Join(root, "skills", name, "SKILL.md"), filepath.Join(root, "commands", strings.ReplaceAll(name, ":", "/")+".md"))
	}
	if plugin, skill, ok := strings.Cut(name, ":"); ok {
		found, _ := fs.Glob(os.DirFS(string(account)), path.Join("plugins/cache/*", plugin, "*/skills", skill, "SKILL.md")) // an odd name matches nothing
		for _, file := range found {
			files = append(files, account.Path(file))
		}
	}
	return files
}
