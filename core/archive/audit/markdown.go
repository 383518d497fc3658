package audit

import (
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"waterbear/core/machine/home"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	plainValue = pattern(`(?m)^([\w-]+): +([^\s"'|>].*)$`)
	yamlLine   = pattern(`line (\d+): `)
	codeSpan   = pattern("`[^`]*`")
	importPath = pattern(`(?:^|\s)@((?:[^\s\\]|\\ )+)`)
	fileLike   = pattern(`^(~/|\.\.?/|/)|\.(md|txt|json|ya?ml|toml)$`)
	link       = pattern(`\]\(<?([^)#>]+\.md)[^)]*\)|\[\[([^]|#]+)|^\s*[-*] ` + "`?" + `([\w./-]+\.md)\b`)
)

// front is the front matter that the audit looks at.
type front struct {
	Name        string    `yaml:"name"`
	Description yaml.Node `yaml:"description"`
	Model       yaml.Node `yaml:"model"`
	Paths       yaml.Node `yaml:"paths"`
	Skills      yaml.Node `yaml:"skills"`
	Agent       yaml.Node `yaml:"agent"`
	Hidden      yaml.Node `yaml:"disable-model-invocation"`
	// present is set if the file has front matter, and broken if that cannot be read.
	present, broken bool
}

func (a *auditor) frontMatter(path, text string) (f front) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(first) != "---" {
		return f
	}
	f.present = true
	matter, _, closed := strings.Cut("\n"+rest, "\n---")
	if !closed {
		a.find(path, 1, "the front matter is never closed with ---")
		f.broken = true
		return f
	}
	err := yaml.Unmarshal([]byte(matter), &f)
	if err == nil {
		return f
	}
	// Claude Code tries again with values quoted, so `description: Use it: always` is no fault.
	quoted := plainValue().ReplaceAllStringFunc(matter, func(line string) string {
		m := plainValue().FindStringSubmatch(line)
		if strings.Count(m[2], "[") != strings.Count(m[2], "]") && m[2][0] == '[' {
			return line
		}
		return fmt.Sprintf("%s: %q", m[1], m[2])
	})
	if err = yaml.Unmarshal([]byte(quoted), &f); err != nil {
		f.broken = true
		line := 1
		if m := yamlLine().FindStringSubmatch(err.Error()); m != nil {
			_, _ = fmt.Sscan(m[1], &line)
		}
		why := yamlLine().ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "")
		a.find(path, line, "the front matter is not valid YAML: "+strings.Join(strings.Fields(why), " "))
	}
	return f
}

// prose yields each line outside code blocks and comments, with its number.
func prose(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		until := ""
		for i, line := range strings.Split(text, "\n") {
			switch trimmed := strings.TrimSpace(line); {
			case until != "":
				if strings.Contains(trimmed, until) {
					until = ""
				}
			case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
				until = trimmed[:3]
			case strings.HasPrefix(trimmed, "<!--"):
				if !strings.Contains(trimmed, "-->") {
					until = "-->"
				}
			case !yield(i+1, line):
				return
			}
		}
	}
}

// instructions checks a CLAUDE.md, a rule, or a file that one imports.
func (a *auditor) instructions(path string, always bool) {
	text, ok := a.open(path)
	if !ok {
		return
	}
	scoped := a.frontMatter(path, text).Paths
	always = always && scoped.IsZero()
	if always {
		a.Loaded = append(a.Loaded, Load{path, len(text), "whole"})
	}
	if filepath.Ext(path) != ".md" {
		return
	}
	a.mentions(path, text, true)
	a.paths(path, text)
	for n, line := range prose(text) {
		for _, m := range importPath().FindAllStringSubmatch(codeSpan().ReplaceAllString(line, ""), -1) {
			name, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimRight(m[1], ".,;:!?)"), `\ `, " "), "#")
			target := a.home.Expand(name, filepath.Dir(path))
			if home.Exists(target) && filepath.Ext(target) != "" {
				a.instructions(target, always)
			} else if !home.Exists(target) && fileLike().MatchString(name) { // and not a @handle or an @scope/package
				a.report(!isPlaceholder(name) && !exampleCue().MatchString(line), path, n, "it imports "+name+", which does not exist")
			}
		}
	}
}

// memory checks an index of memories, of which the first 200 lines are loaded in its own project.
func (a *auditor) memory(path string, loaded bool) {
	text, ok := a.open(path)
	if !ok {
		return
	}
	if lines := strings.SplitAfter(text, "\n"); loaded {
		a.Loaded = append(a.Loaded, Load{path, len(strings.Join(lines[:min(len(lines), 200)], "")), "whole"})
	}
	for n, line := range prose(text) {
		for _, m := range link().FindAllStringSubmatch(line, -1) {
			name := m[1] + m[3]
			if m[2] != "" {
				name = strings.TrimSuffix(m[2], ".md") + ".md"
			}
			unescaped, _ := url.PathUnescape(name)
			if dir := filepath.Dir(path); !strings.Contains(name, "://") && !home.Exists(a.home.Expand(name, dir)) && !home.Exists(a.home.Expand(unescaped, dir)) {
				a.find(path, n, "the index lists "+name+", which does not exist")
			}
		}
	}
	for _, note := range a.markdown(filepath.Dir(path), 1) {
		if text, ok := a.open(note); ok {
			a.frontMatter(note, text)
		}
	}
}
