package audit

import (
	"fmt"
	"strings"

	"waterbear/core/machine/home"
)

// What a reference can be to.
const (
	aSkill   = "skill"
	aCommand = "command"
	anAgent  = "agent"
)

type reference struct {
	file       string
	line       int
	what, name string
}

func (a *auditor) refer(file string, line int, what, name string) {
	if name != "" {
		a.references = append(a.references, reference{file, line, what, name})
	}
}

const word = `([A-Za-z][\w:-]*\w)`

var (
	// A name counts when it is marked as one: quoted, bold or hyphenated, next to the noun.
	nameThenNoun = pattern("(?:(?:`|\\*\\*|\")[/@]?" + word + "(?:`|\\*\\*|\")|\\b(?i:use|invoke|run|call|ask|to) the ([a-z]+(?:-[a-z0-9]+)+)) +(?i:(skill|agent|sub-?agent))\\b")
	nounThenName = pattern(`\b(?i:(skill|agent|subagent))(?:_type["']?\s*[:=]\s*["'` + "`]?|:? +`[/@]?|\\()" + word + "(?:[`\"')]|$)")
	slashName    = pattern("(?:^|[\\s(`*])/([a-z][\\w:-]*\\w)(?:$|[\\s`*,)]|\\.(?:\\s|$))")
	listedName   = pattern("^\\s*(?:[-*|]|\\d+\\.) +(?:`|\\*\\*)/?" + word + "(?:`|\\*\\*)")
	commandCue   = pattern(`(?i)\b(run|use|invoke|type|try|commands?|skills?)\b`)
	addressCue   = pattern(`\b(GET|POST|PUT|PATCH|DELETE)\b|(?i:\b(endpoints?|routes?|urls?|paths?|pages?|folders?|director(y|ies)|mount|prefix|api)\b)`)
	listHeading  = pattern(`(?i)^#+ +(?:\w+ )?(skill|agent|subagent|slash command)s\s*$`)
)

// mentions collects the skills, commands and agents that a text names.
func (a *auditor) mentions(path, text string) {
	section := ""
	for n, line := range prose(text) {
		if strings.HasPrefix(line, "#") {
			section = ""
			if listHeading().MatchString(line) {
				section = nounOf(listHeading().FindStringSubmatch(line)[1])
			}
		}
		if lower := strings.ToLower(line); strings.Contains(lower, aSkill) || strings.Contains(lower, anAgent) {
			for _, m := range nameThenNoun().FindAllStringSubmatch(line, -1) {
				a.refer(path, n, nounOf(m[3]), m[1]+m[2])
			}
			for _, m := range nounThenName().FindAllStringSubmatch(line, -1) {
				a.refer(path, n, nounOf(m[1]), m[2])
			}
		}
		if section != "" {
			if m := listedName().FindStringSubmatch(line); m != nil {
				a.refer(path, n, section, m[1])
			}
		}
		aboutCommands := section != "" || commandCue().MatchString(line) || strings.HasPrefix(line, "- `/")
		if strings.Contains(line, "/") && aboutCommands && !addressCue().MatchString(line) {
			for _, m := range slashName().FindAllStringSubmatch(line, -1) {
				if home.Stamp("/"+m[1]) == "" {
					a.refer(path, n, aCommand, m[1])
				}
			}
		}
	}
}

func nounOf(text string) string {
	for _, noun := range []string{anAgent, aCommand} {
		if strings.HasSuffix(strings.ToLower(text), noun) {
			return noun
		}
	}
	return aSkill
}

// resolve reports the references to nothing, each name once for a line.
func (a *auditor) resolve() {
	reported := map[reference]bool{}
	for _, r := range a.references {
		// A plugin's or a subfolder's name comes before a colon.
		name := strings.ToLower(r.name[strings.LastIndexByte(r.name, ':')+1:])
		known := a.commands
		if r.what == anAgent {
			known = a.agents
		}
		key := reference{file: r.file, line: r.line, name: name}
		if !known[name] && !strings.HasPrefix(name, "mcp__") && !reported[key] {
			reported[key] = true
			a.find(r.file, r.line, fmt.Sprintf("it names the %s %s, which exists nowhere", r.what, r.name))
		}
	}
}

// Claude Code's own, with those of earlier releases that are still widely written about.
const (
	builtinAgents = `claude general-purpose Explore Plan statusline-setup output-style-setup claude-code-guide Bash fork`

	builtinCommands = `workflow-authoring plugin-authoring add-dir advisor agents allowed-tools auto-mode-setup autocompact autofix-pr background bashes batch bg branch btw bug cd checkpoint
		chrome claude-api clear code-review color compact config context continue copy cost dataviz debug deep-research design design-sync desktop diff doctor effort
		exit export extra-usage fast feedback fewer-permission-prompts focus fork goal heapdump help hooks ide import init insights
		install-github-app install-slack-app keybindings keybindings-help list-agents login logout loop mcp memory mobile model new output-style passes
		permissions plan plugin plugins powerup pr-comments privacy-settings quit rc recap release-notes reload-plugins reload-skills
		remote-control remote-env rename reset resume review rewind run run-skill-generator sandbox schedule security-review settings simplify skills stats
		status statusline stickers tasks team-onboarding teleport terminal-setup theme todos tui ultraplan ultrareview undo update-config
		upgrade usage usage-credits verify vim voice web-setup workflows`
)
