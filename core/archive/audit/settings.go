package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// settings checks a JSON file, and the scripts that it runs.
func (a *auditor) settings(path string) {
	text, ok := a.open(path)
	if !ok || strings.TrimSpace(text) == "" {
		return
	}
	if line, err := claude.CheckJSON([]byte(text)); err != nil {
		a.find(path, line, "it is not valid JSON: "+err.Error())
		return
	}
	lineOf := func(value gjson.Result) int { return 1 + strings.Count(text[:min(value.Index, len(text))], "\n") }
	commands := []gjson.Result{gjson.Get(text, "statusLine.command"), gjson.Get(text, "apiKeyHelper")}
	gjson.Get(text, "hooks").ForEach(func(_, groups gjson.Result) bool {
		groups.ForEach(func(_, group gjson.Result) bool {
			group.Get("hooks").ForEach(func(_, hook gjson.Result) bool {
				commands = append(commands, hook.Get("command"))
				return true
			})
			return true
		})
		return true
	})
	for _, command := range commands {
		for _, script := range a.scripts(command.Str, strings.HasPrefix(path, a.project+"/.claude/") && a.project != a.home.User) {
			info, err := os.Stat(script.path)
			if err != nil {
				a.find(path, lineOf(command), "it runs "+script.path+", which does not exist")
			} else if script.direct && info.Mode()&0o111 == 0 {
				a.find(path, lineOf(command), "it runs "+script.path+", which is not executable; run chmod +x on it")
			}
		}
	}
	agent := gjson.Get(text, "agent")
	a.refer(reference{path, lineOf(agent), anAgent, agent.Str, true})
	model := gjson.Get(text, "model")
	a.model(path, lineOf(model), model.Str)
	gjson.Get(text, "enabledPlugins").ForEach(func(id, on gjson.Result) bool {
		name, market, _ := strings.Cut(id.Str, "@")
		absent := !home.Exists(a.dir.Path("plugins", "cache", market, name))
		if on.Bool() && absent {
			a.pluginsMissing = true
		}
		return true
	})
}

// script is a file that a command runs: directly, or through an interpreter.
type script struct {
	path   string
	direct bool
}

var runners = strings.Fields(`sh bash zsh python python3 node bun deno ruby perl uv run npx tsx env exec source . osascript`)

// scripts lists the files that a shell command runs. It leaves out any that it cannot be sure
// of: behind an unknown variable or a test, or relative to a project that may not be this one.
func (a *auditor) scripts(command string, inProject bool) (files []script) {
	words, _ := shellquote.Split(command)
	if slices.ContainsFunc(words, func(w string) bool {
		return w == "[" || w == "[[" || w == "test" || w == "if" || w == "cd" || w == "-c"
	}) {
		return nil
	}
	running := true
	direct := true
	for _, w := range words {
		switch {
		case w == "&&" || w == "||" || w == "|" || w == ";":
			running = true
			direct = true
		case running && slices.Contains(runners, filepath.Base(w)):
			direct = false
		case !running || strings.HasPrefix(w, "-") || strings.Contains(w, "="):
		default:
			running = strings.HasSuffix(w, ";")
			path := os.Expand(strings.TrimSuffix(w, ";"), func(name string) string {
				if name == "HOME" {
					return a.home.User
				} else if name == "CLAUDE_PROJECT_DIR" && inProject {
					return a.project
				}
				return "$"
			})
			rooted := filepath.IsAbs(path) || strings.HasPrefix(path, "~/")
			relative := inProject && strings.Contains(path, "/")
			isPath := rooted || relative
			if isPath && !strings.ContainsAny(path, "$*`@") {
				files = append(files, script{a.home.Expand(path, a.project), direct})
			}
			direct = true
		}
	}
	return files
}
