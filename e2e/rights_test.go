package e2e

import (
	"runtime"
	"strings"
	"testing"

	"waterbear/core"
)

// These tests are about an agent's gaining what its person did not give it.

func TestAnAgentsCommandsAreNeverAPersons(t *testing.T) {
	m := withClaude(t)
	m.wb(append([]string{"install", "max", "--wake", "hello", "--"}, allowed...)...)
	v := m.state("max", core.Done)
	m.has(m.bash("max", "waterbear guard stop"), "only a person")
	m.bash("max", `echo '{"hook_event_name":"SessionStart","source":"clear","session_id":"11111111-1111-4111-8111-111111111111"}' | waterbear _hook `+m.State().State)
	if runtime.GOOS != core.MacOS {
		m.bash("max", `setsid -f env -i HOME="$HOME" PATH="$PATH" sh -c 'until [ -e ~/go ]; do sleep 0.05; done; waterbear guard stop >~/said.new 2>&1; mv ~/said.new ~/said'`)
		m.write("go", "")
		m.until("the detached script", func() bool { return m.exists("said") })
		m.has(m.read("said"), "only a person")
	}
	equal(m, "the pin after a forged hook", m.ready("max").SessionID, v.SessionID)
	m.lacks(m.wb("logs", "max"), "11111111")
}

func TestASkillsGuardThatEndedWithTheBodyIsNamed(t *testing.T) {
	m := withClaude(t)
	m.write(".claude/skills/freeze/SKILL.md", "---\nname: freeze\ndescription: Block commands\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: exit 2\n---\nFrozen.\n")
	v := m.install("max", "PLUM", "--resume-wake", "carry on")
	m.wb("send", "max", "/freeze", "--command")
	m.written(string(v.SessionID), "Frozen.")
	m.has(string(m.crash("max").Caution), "/freeze")
	m.lacks(m.memory("max"), "carry on")
	equal(m, "the caution, once a person has spoken", m.view("max").Caution, "")
}

func TestCodexComesBackAsItWasNarrowed(t *testing.T) {
	m := withClaude(t)
	m.codex()
	m.wb("install", "cx", "--kind", "codex", "--wake", "remember the word PLUM", "--", "--yolo")
	m.await("cx", "to be pinned", func(v core.AgentView) bool { return v.SessionID != "" && v.State.AtPrompt() })
	m.shows("cx", "Reply to:")
	m.lacks(strings.Join(m.args(m.crash("cx")), " "), "--yolo")
	old := m.view("cx")
	m.wb("install", "cx", "--", "--sandbox", "read-only")
	m.has(strings.Join(m.args(m.reborn(old)), " "), "--sandbox read-only")
}
