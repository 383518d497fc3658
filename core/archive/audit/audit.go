// Package audit finds what has rotted in a Claude Code set-up without anything reporting it.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// Finding is one fault.
type Finding struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Load is a file's share of what every conversation starts with.
type Load struct {
	File  string `json:"file"`
	Bytes int    `json:"bytes"`
	// Part is "whole", or "description" for a skill, command or agent.
	Part string `json:"part"`
}

// Report is the result of an audit.
type Report struct {
	// Findings are certain. Likely ones rest on a reading of prose, or on what another project may provide.
	Findings []Finding `json:"findings"`
	Likely   []Finding `json:"likely"`
	Loaded   []Load    `json:"loaded"`
}

type auditor struct {
	Report
	home    home.Home
	dir     claude.Dir
	project string
	// commands holds the names of skills and commands, which are invoked alike.
	commands, agents map[string]bool
	references       []reference
	// pluginsMissing is set if a plugin is switched on whose files are not here, so that its names are not known.
	pluginsMissing bool
	read           map[string]bool
}

// Run audits the user's folder, together with one project's.
func Run(h home.Home, dir claude.Dir, project string) Report {
	a := auditor{
		Findings: []Finding{}, Likely: []Finding{}, Loaded: []Load{}, home: h, dir: dir, project: project,
		commands: setOf(builtinCommands), agents: setOf(builtinAgents), read: map[string]bool{},
	}
	for _, root := range slices.Compact([]string{string(dir), filepath.Join(project, ".claude")}) {
		a.folder(root)
	}
	for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md"} {
		a.instructions(filepath.Join(project, name), true)
	}
	a.settings(filepath.Join(project, ".mcp.json"))
	a.plugins(dir.Path("plugins"))
	indexes, _ := fs.Glob(os.DirFS(dir.Projects()), "*/memory/MEMORY.md")
	for _, index := range indexes {
		a.memory(filepath.Join(dir.Projects(), index), strings.HasPrefix(index, claude.ProjectName(project)+"/"))
	}
	a.resolve()
	a.Findings = sorted(a.Findings)
	a.Likely = sorted(a.Likely)
	slices.SortStableFunc(a.Loaded, func(x, y Load) int { return y.Bytes - x.Bytes })
	return a.Report
}

func sorted(findings []Finding) []Finding {
	slices.SortFunc(findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Text, y.Text))
	})
	return slices.Compact(findings)
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		set[word] = true
	}
	return set
}

func (a *auditor) find(file string, line int, text string) {
	a.Findings = append(a.Findings, Finding{file, line, text})
}

func (a *auditor) suspect(file string, line int, text string) {
	a.Likely = append(a.Likely, Finding{file, line, text})
}

func (a *auditor) report(certain bool, file string, line int, text string) {
	if certain {
		a.find(file, line, text)
	} else {
		a.suspect(file, line, text)
	}
}

// open reads a file once, with CRLF as plain newlines. A file that is not there is no fault here.
func (a *auditor) open(path string) (string, bool) {
	if a.read[path] {
		return "", false
	}
	a.read[path] = true
	text, err := home.ReadText(path)
	if err != nil && !os.IsNotExist(err) && !errors.Is(err, syscall.ENOTDIR) {
		a.find(path, 1, fmt.Sprintf("it cannot be read: %v", err))
	}
	a.checkLink(path)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err == nil
}

func (a *auditor) checkLink(path string) {
	if target, err := os.Readlink(path); err == nil && !home.Exists(path) {
		a.find(path, 1, "it is a link to "+target+", which does not exist")
	}
}

// markdown lists the .md files under a folder, through links.
func (a *auditor) markdown(dir string, depth int) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasSuffix(path, ".md") {
			paths = append(paths, path)
		} else if depth > 0 && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, a.markdown(path, depth-1)...)
		}
	}
	return paths
}

const deepest = 4

func (a *auditor) folder(root string) {
	a.instructions(filepath.Join(root, "CLAUDE.md"), true)
	for _, name := range []string{"settings.json", "settings.local.json", "keybindings.json"} {
		a.settings(filepath.Join(root, name))
	}
	for _, path := range a.markdown(filepath.Join(root, "rules"), deepest) {
		a.instructions(path, true)
	}
	for _, path := range a.markdown(filepath.Join(root, "output-styles"), 0) {
		if text, ok := a.open(path); ok {
			a.frontMatter(path, text)
		}
	}
	for _, path := range a.markdown(filepath.Join(root, "commands"), deepest) {
		a.command(path, stem(path))
	}
	for _, path := range a.markdown(filepath.Join(root, "agents"), deepest) {
		a.agent(path)
	}
	a.workflows(filepath.Join(root, "workflows"))
	skills, _ := os.ReadDir(filepath.Join(root, "skills"))
	for _, skill := range skills {
		a.skill(filepath.Join(root, "skills", skill.Name()))
	}
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), ".md") }

// plugins learns the names that plugins provide. Their faults are not the user's to mend.
func (a *auditor) plugins(root string) {
	_ = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.Name() == "node_modules" || entry.Name() == ".git":
			return fs.SkipDir
		case entry.Name() == "SKILL.md":
			a.commands[strings.ToLower(filepath.Base(filepath.Dir(path)))] = true
		case strings.Contains(path[len(root):], "/commands/"):
			a.commands[strings.ToLower(stem(path))] = true
		case strings.Contains(path[len(root):], "/agents/"):
			a.agents[strings.ToLower(stem(path))] = true
		}
		return nil
	})
}
