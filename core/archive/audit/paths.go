package audit

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"waterbear/core/machine/home"
)

var (
	ownPath      = pattern(`(?:~|\$HOME|\$\{HOME\})/\.claude/([\w./-]*\w)([^\s\x60"')\],;:|*]?)`)
	relativeLink = pattern(`[^!]\[[^]]*\]\(<?([\w.][^):#>\s]*\.\w+)>?(?:#[^)]*)?\)`)
	// writeCue marks a path that is made when it is needed, or may be absent.
	writeCue = pattern(`(?i)\b(creat|writ|sav|stor|append|generat|output|log|record|persist|cach|install|mkdir|touch|cop(y|ie)|mov|remov|delet|exist|optional|missing|absent|present|fall ?back|if\b)|>`)
)

// paths checks what a text points to: its own links, and the files of Claude Code's folder that it has read or run.
func (a *auditor) paths(path, text string) {
	inProse := map[int]bool{}
	for n, line := range prose(text) {
		inProse[n] = true
		a.links(path, n, line)
	}
	if !strings.Contains(text, "/.claude/") {
		return
	}
	for i, line := range strings.Split(text, "\n") {
		for _, m := range ownPath().FindAllStringSubmatch(line, -1) {
			name := m[1]
			cutShort := m[2] != "" && m[2] != "." && m[2] != "/"
			if cutShort || !a.deadPath(name) || strings.Contains(line, name+"*") || strings.Contains(line, name+"/*") {
				continue
			}
			hedged := writeCue().MatchString(strings.Replace(line, m[0], "", 1)) || exampleCue().MatchString(line) || goneCue().MatchString(line)
			script := isScript(name)
			if script || !hedged {
				read := inProse[i+1] && filepath.Ext(name) == ".md" && isAuthored(name)
				needed := script || read
				a.report(needed && !hedged, path, i+1, "it points to ~/.claude/"+name+", which does not exist")
			}
		}
	}
}

func isScript(name string) bool {
	return slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".zsh"}, filepath.Ext(name))
}

// isAuthored reports whether a path is in a folder of things that are written beforehand.
func isAuthored(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains(strings.Fields("skills agents commands rules docs guidelines references templates"), top)
}

// deadPath leaves out folders and data, which are usually made on first use.
func (a *auditor) deadPath(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	own := slices.Contains(strings.Fields("projects plugins plans CLAUDE.md memory"), top)
	document := isScript(name) || filepath.Ext(name) == ".md"
	return document && !own && !isPlaceholder(name) && !home.Exists(a.dir.Path(name))
}

// links checks a line's relative links, which start at the file, or at the project or Claude Code's folder.
func (a *auditor) links(path string, n int, line string) {
	if !strings.Contains(line, "](") {
		return
	}
	for _, m := range relativeLink().FindAllStringSubmatch(" "+codeSpan().ReplaceAllString(line, "code"), -1) {
		name, _ := url.PathUnescape(m[1])
		folder := filepath.Dir(through(path))
		found := slices.ContainsFunc([]string{folder, filepath.Dir(path), a.project, string(a.dir)}, func(from string) bool {
			return home.Exists(filepath.Join(from, name))
		})
		if found || isPlaceholder(name) || exampleCue().MatchString(line) {
			continue
		}
		// Outside a skill's own folder, a link may be meant for whichever project it is used in.
		top, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/")
		own := slices.Contains(strings.Fields("references reference scripts assets templates resources examples"), top) || home.Exists(filepath.Join(folder, top))
		a.report(filepath.Base(path) == "SKILL.md" && own, path, n, "it links to "+name+", which does not exist")
	}
}

func through(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
