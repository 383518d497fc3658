package e2e

import (
	"fmt"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/tmux"
)

func TestSentTextReadsNoFile(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.write("private.txt", "PRIVATEWORD")
	m.write("private.gif", "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")
	path := m.Path("private.txt")
	for _, text := range []string{"@" + path, "a\tb @\"" + path + "\"", "見て。@" + path, "x \u200b@../private.txt", strings.Repeat("line\n", 9) + "@" + path, m.Path("private.gif")} {
		m.wb("send", "max", "--wait", "--", text)
	}
	m.wb("send", "max", "--wait", "--command", "not a command @"+path)
	memory := m.memory("max")
	m.lacks(memory, "PRIVATEWORD")
	m.lacks(memory, `"image"`)
}

func TestSendAndRestartWorkWithEveryComposer(t *testing.T) {
	bind := func(bindings string) func(*machine) {
		return func(m *machine) {
			m.write(".claude/keybindings.json", `{"bindings":[{"context":"Chat","bindings":{`+bindings+`}}]}`)
		}
	}
	for name, c := range map[string]struct {
		args   []string
		before func(*machine)
		width  string
	}{
		"a title that fills the rule": {args: []string{"--name", "nightly dependency upgrades for the payments service"}, width: "40"},
		"vim":                         {args: []string{"--settings", `{"editorMode":"vim"}`}},
		"a screen reader":             {args: []string{"--ax-screen-reader"}},
		"Enter rebound":               {before: bind(`"enter":"chat:newline","meta+enter":"chat:submit"`)},
		"Enter cycles the mode":       {before: bind(`"enter":"chat:cycleMode"`)},
	} {
		t.Run(name, func(t *testing.T) {
			m := withClaude(t)
			if c.before != nil {
				c.before(m)
			}
			v := m.installIn(core.ModeAuto, c.args...)
			if c.width != "" {
				m.tmux("resize-window", "-t", "max", "-x", c.width, "-y", "20")
				m.shows("max", "… ─")
			}
			equal(m, "answer", m.wb("send", "max", "two\nlines", "--wait", "--timeout", "80s"), "Reply to: two\nlines\n")
			m.wb("restart", "max", "--when-idle")
			m.reborn(v)
			equal(m, "mode", m.footer("max"), core.ModeAuto)
		})
	}
}

func TestSendThatFailsLeavesNoText(t *testing.T) {
	m := withClaude(t)
	m.write(".claude/keybindings.json", `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","ctrl+x enter":null}}]}`)
	m.install("max", "PLUM")
	m.fails(1, "binds no key", "send", "max", "QUINCE")
	m.lacks(m.screen("max"), "QUINCE")
	m.write(".claude/keybindings.json", `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","ctrl+alt+q":"chat:submit"}},`+
		`{"context":"Global","bindings":{"ctrl+alt+q":null}}]}`) // a later block takes the key away again
	m.fails(1, "nothing was sent", "send", "max", "QUINCE")
	equal(m, "composer", m.composer("max").Composer, core.EmptyComposer)
}

func (m *machine) installBypassing(name string) {
	m.t.Helper()
	m.wb("install", name, "--env", "IS_SANDBOX=1", "--doorbell", "~/bell", "--",
		"--permission-mode", "bypassPermissions", "--settings", `{"skipDangerousModePermissionPrompt":true}`)
	m.ready(name)
}

func TestPersonsRingReachesABypassingAgentOnceAndAnAgentsDoesNot(t *testing.T) {
	m := withClaude(t)
	m.installBypassing("wide")
	m.wb("ring", "wide", "from a person")
	m.append("bell", "from a script\n")
	m.heard("[doorbell] from a script")
	m.await("wide", "to confirm both", func(v core.AgentView) bool { return v.Waiting == 0 && v.State.AtPrompt() })
	equal(m, "turns", m.view("wide").Prompts, 2)

	m.wb(append([]string{"install", "boss", "--"}, allowed...)...)
	for _, refused := range []string{"send wide hello", "ring wide hello", "install wide --resume-wake hello", "install wide --doorbell ~/mine"} {
		m.has(m.bash("boss", "waterbear "+refused), "only a person", "status 1")
	}
	m.write(".claude/settings.json", strings.Replace(m.read(".claude/settings.json"), "{", `{"crossSessionInbound":"accept",`, 1))
	m.wb("restart", "wide")
	m.has(m.bash("boss", "waterbear ring wide accepted"), "status 0")
	m.heard("[doorbell] accepted")
}

func TestAgentGainsNothingThroughAnothersSettings(t *testing.T) {
	m := withClaude(t)
	m.wb(append([]string{"install", "boss", "--"}, allowed...)...)
	m.install("helper", "FIG")
	m.wb("install", "shell", "--kind", "command", "--", "sh")
	for _, refused := range []string{
		"shell --doorbell ~/bell", "shell --env ENV=~/evil", "shell --dir /tmp", "helper --env BASH_ENV=~/evil", "helper --unset-env ANTHROPIC_BASE_URL",
		"boss --env BASH_ENV=~/evil", "new --env BASH_ENV=~/evil", "helper --resume-wake '!touch ran'", "helper --resume-wake 'read @/etc/passwd'",
	} {
		m.has(fmt.Sprint(refused, ": ", m.bash("boss", "waterbear install "+refused)), "person", "status 1")
	}
	m.has(m.bash("boss", "waterbear install shell && waterbear install helper --doorbell ~/bell --resume-wake 'carry on'"), "status 0")
}

func TestAPasteThatFailsLeavesNoBuffer(t *testing.T) {
	m := withStandin(t)
	client := tmux.Client{Program: m.Bin("tmux"), Socket: m.install("max", "PLUM").Socket, Env: m.Env.Strings()}
	err := client.Paste(t.Context(), tmux.Target{Pane: "%99"}, "private words")
	equal(m, "a paste into no pane failed", err != nil, true)
	equal(m, "buffers", m.tmux("list-buffers"), "")
}
