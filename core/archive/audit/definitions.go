package audit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// skill checks one entry of a skills folder. Claude Code loads only NAME/SKILL.md.
func (a *auditor) skill(dir string) {
	a.checkLink(dir)
	name := filepath.Base(dir)
	if !home.Exists(dir) { // a link to nothing is reported once, and not again wherever it is named
		a.commands[strings.ToLower(name)] = true
	}
	if a.command(filepath.Join(dir, "SKILL.md"), name) {
		return
	}
	for _, misplaced := range []string{dir, filepath.Join(dir, "skill.md")} {
		text, err := home.ReadText(misplaced)
		if err == nil && filepath.Ext(misplaced) == ".md" && strings.HasPrefix(string(text), "---") && strings.Contains(string(text), "\ndescription:") && !isReadme(misplaced) {
			a.find(misplaced, 1, "it is not loaded: a skill must be in skills/NAME/SKILL.md")
		}
	}
}

func isReadme(path string) bool { return strings.EqualFold(stem(path), "readme") }

// command checks a skill or a command, and reports whether its file is there.
func (a *auditor) command(path, name string) bool {
	text, ok := a.open(path)
	if !ok {
		return home.Exists(path)
	}
	f := a.frontMatter(path, text)
	a.commands[strings.ToLower(name)] = true
	a.commands[strings.ToLower(f.Name)] = true
	a.definition(path, name, text, f)
	return true
}

// agent checks an agent, which is known by the name in its front matter and is not loaded without that or a description.
func (a *auditor) agent(path string) {
	text, ok := a.open(path)
	if !ok {
		return
	}
	f := a.frontMatter(path, text)
	// A file with neither is a note or a shared part, and one that is broken has been reported.
	meant := f.Name != "" || !f.Description.IsZero()
	switch {
	case f.broken:
		a.agents[strings.ToLower(stem(path))] = true
	case !meant || isReadme(path):
		return
	case f.Name == "":
		a.find(path, 1, "the agent is not loaded, since it has no name")
	case f.Description.IsZero():
		a.find(path, 1, "the agent "+f.Name+" is not loaded, since it has no description")
	}
	a.agents[strings.ToLower(cmp.Or(f.Name, stem(path)))] = true
	a.definition(path, f.Name, text, f)
}

func (a *auditor) definition(path, name, text string, f front) {
	if f.Description.Value != "" && f.Hidden.Value != "true" {
		a.Loaded = append(a.Loaded, Load{path, len(name) + len(f.Description.Value), "description"})
	}
	for _, node := range append(f.Skills.Content, &f.Skills) {
		for skill := range strings.FieldsFuncSeq(node.Value, func(r rune) bool { return strings.ContainsRune("[], ", r) }) {
			a.refer(reference{path, node.Line, aSkill, skill, true})
		}
	}
	a.refer(reference{path, f.Agent.Line, anAgent, f.Agent.Value, true})
	a.model(path, f.Model.Line, f.Model.Value)
	a.mentions(path, text, false)
	a.paths(path, text)
}

var workflowName = pattern(`\bname\s*:\s*["'` + "`" + `]([\w:-]+)`)

func (a *auditor) workflows(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains([]string{".js", ".mjs"}, filepath.Ext(entry.Name())) {
			continue
		}
		text, _ := a.open(filepath.Join(dir, entry.Name()))
		if m := workflowName().FindStringSubmatch(text); m != nil {
			a.commands[strings.ToLower(m[1])] = true
		}
	}
}

// model reports a name that is one slip from an alias. Any other may be a gateway's own.
func (a *auditor) model(path string, line int, name string) {
	aliases := append(core.ModelAliases(), "opusplan", "inherit", "default", "best")
	plain := strings.TrimSuffix(strings.ToLower(name), "[1m]")
	if plain == "" || slices.Contains(aliases, plain) {
		return
	}
	for word := range strings.SplitSeq(plain, "-") {
		for _, alias := range append(aliases, "claude") {
			if oneSlip(word, alias) {
				a.find(path, line, fmt.Sprintf("the model %s is misspelt; did you mean %s?", name, strings.Replace(plain, word, alias, 1)))
				return
			}
		}
	}
	if !strings.ContainsAny(plain, "-./:$") {
		a.suspect(path, line, "the model "+name+" is none that Claude Code knows")
	}
}

// oneSlip reports whether two words differ by one letter more, less or wrong, or by two that are swapped.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) == 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return a[1:] == b || a == b[1:] || a[1:] == b[1:] || swapped
}
