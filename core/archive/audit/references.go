package audit

import (
	"fmt"
	"slices"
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
	// certain means that the name cannot be anything but a reference.
	certain bool
}

func (a *auditor) refer(r reference) {
	if r.name != "" && !isPlaceholder(r.name) {
		a.references = append(a.references, r)
	}
}

var placeholder = pattern(`(?i)(^|[/:])(my|your|some|new|old|new-file|other|example|foo|bar|xxx?|path/to|command|skill|agent|name|file(name)?)($|[/.])|(^|/)(my|your|some|example)[-_]|[-_]name\b|YYYY|\.\.\.`)

func isPlaceholder(name string) bool { return placeholder().MatchString(name) }

const word = `([A-Za-z][\w:-]*\w)`

var (
	// A name counts when it is marked as one: quoted, bold or hyphenated, next to the noun.
	nameThenNoun = pattern("(?:(?:`|\\*\\*|\")[/@]?" + word + "(?:`|\\*\\*|\")|\\b(?i:use|invoke|run|call|ask|to) the ([a-z]+(?:-[a-z0-9]+)+)) +(?i:(skill|agent|sub-?agent))\\b")
	nounThenName = pattern(`\b(?i:(skill|agent|subagent))(?:_type["']?\s*[:=]\s*["'` + "`]?|:? +`[/@]?|\\()" + word + "(?:[`\"')]|$)")
	slashName    = pattern("(?:^|[\\s(`*])/([a-z][\\w:-]*\\w)(?:$|[\\s`*,)]|\\.(?:\\s|$))")
	listedName   = pattern("^\\s*(?:[-*|]|\\d+\\.) +(?:`|\\*\\*)/?" + word + "(?:`|\\*\\*)")
	commandCue   = pattern(`(?i)\b(run|use|invoke|type|try|call|via|with|then|command|skill)s?(?: the)? +[*(\x60]*/|/[\w:-]+[*\x60]* (command|skill)\b`)
	runCue       = pattern(`(?i)\b(run|invoke) \x60/`)
	addressCue   = pattern(`\b(GET|POST|PUT|PATCH|DELETE)\b|(?i:\b(endpoints?|routes?|urls?|paths?|pages?|folders?|director(y|ies)|mount|prefix|api)\b)`)
	listHeading  = pattern(`(?i)^#+ +\W*(?:\w+ )?(skill|agent|sub-?agent|slash command)s\s*(?:$|[(:—–-])`)
	exampleCue   = pattern(`(?i)\b(for (example|instance)|examples?|e\.g\.|such as|like|imagine|suppose|hypothetical|would|could)(\W|$)`)
	// goneCue marks a line that says itself that the thing is not, or need not be, there.
	goneCue = pattern(`(?i)\b(if (it is |it's )?(available|installed|present)|no longer|removed|deprecated|retired|renamed|replace[sd]|formerly|planned|future|never|don't|do not|instead of)\b`)
)

// mentions collects the skills, commands and agents that a text names. In instructions, unlike in
// a skill that may describe any project, a name that is marked as one is meant to exist.
func (a *auditor) mentions(path, text string, instructions bool) {
	section := ""
	for n, line := range prose(text) {
		if strings.HasPrefix(line, "#") {
			section = ""
			if m := listHeading().FindStringSubmatch(line); m != nil && !exampleCue().MatchString(line) {
				section = nounOf(m[1])
			}
		}
		found := namesIn(line, section)
		if len(found) == 0 || goneCue().MatchString(line) {
			continue
		}
		example := exampleCue().FindStringIndex(line)
		for _, r := range found {
			r.file = path
			r.line = n
			r.certain = r.certain && instructions
			if example == nil || strings.Index(line, r.name) < example[0] {
				a.refer(r)
			}
		}
	}
}

func namesIn(line, section string) (found []reference) {
	if lower := strings.ToLower(line); strings.Contains(lower, aSkill) || strings.Contains(lower, anAgent) {
		for _, m := range nameThenNoun().FindAllStringSubmatch(line, -1) {
			found = append(found, reference{what: nounOf(m[3]), name: m[1] + m[2], certain: strings.HasPrefix(m[0], "`")})
		}
		for _, m := range nounThenName().FindAllStringSubmatch(line, -1) {
			found = append(found, reference{what: nounOf(m[1]), name: m[2]})
		}
	}
	if section != "" {
		// A capital begins a label, such as **Note**, and not a name.
		if m := listedName().FindStringSubmatch(line); m != nil && m[1] == strings.ToLower(m[1]) {
			found = append(found, reference{what: section, name: m[1], certain: true})
		}
	}
	if !strings.Contains(line, "/") {
		return found
	}
	aboutCommands := section != "" || commandCue().MatchString(line)
	if aboutCommands && !addressCue().MatchString(line) {
		for _, m := range slashName().FindAllStringSubmatch(line, -1) {
			if !home.Exists("/" + m[1]) {
				found = append(found, reference{what: aCommand, name: m[1], certain: runCue().MatchString(line) && strings.Contains(line, "`/"+m[1])})
			}
		}
	}
	return found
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
	slices.SortStableFunc(a.references, func(x, y reference) int { return strings.Compare(fmt.Sprint(y.certain), fmt.Sprint(x.certain)) })
	for _, r := range a.references {
		// A plugin's or a subfolder's name comes before a colon.
		name := strings.ToLower(r.name[strings.LastIndexByte(r.name, ':')+1:])
		// People call a skill that runs in a subagent by either word.
		known := a.commands[name] || a.agents[name] || strings.HasPrefix(name, "mcp__")
		key := reference{file: r.file, line: r.line, name: name}
		if known || reported[key] {
			continue
		}
		reported[key] = true
		mayBePlugins := a.pluginsMissing || strings.Contains(r.name, ":")
		a.report(r.certain && !mayBePlugins, r.file, r.line, fmt.Sprintf("it names the %s %s, which exists nowhere", r.what, r.name))
	}
}

// Claude Code's own, with those of earlier releases that are still widely written about.
const (
	builtinAgents = `claude general-purpose Explore Plan statusline-setup output-style-setup claude-code-guide Bash fork`

	builtinCommands = `workflow-authoring workflow-launch-exec plugin-authoring add-dir advisor agents allowed-tools auto-mode-setup autocompact autofix-pr background bashes batch bg branch btw bug cd checkpoint
		chrome claude-api clear code-review color compact config context continue copy cost dataviz debug deep-research design design-sync desktop diff doctor effort
		exit export extra-usage fast feedback fewer-permission-prompts focus fork goal heapdump help hooks ide import init insights
		install-github-app install-slack-app keybindings keybindings-help list-agents login logout loop mcp memory mobile model new output-style passes
		permissions plan plugin plugins powerup pr-comments privacy-settings quit rc recap release-notes reload-plugins reload-skills
		remote-control remote-env rename reset resume review rewind run run-skill-generator sandbox schedule security-review settings simplify skills stats
		status statusline stickers tasks team-onboarding teleport terminal-setup theme todos tui ultraplan ultrareview undo update-config
		upgrade usage usage-credits verify vim voice web-setup workflows`
)
