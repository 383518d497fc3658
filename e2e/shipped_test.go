//go:build kinds

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/e2e/rig"
)

// TestShippedKinds runs the kinds that are data against their real programs, which are too large for every run.
func TestShippedKinds(t *testing.T) {
	for kind, setUp := range map[string]func(m *machine) []string{
		"gemini": func(m *machine) []string {
			_, hooks, _ := strings.Cut(m.read(filepath.Join(rig.Source(), "docs", "kinds.md")), "```json\n{")
			hooks, _, _ = strings.Cut(hooks, "}\n```")
			m.write(".gemini/settings.json", "{"+hooks+`,"security":{"auth":{"selectedType":"gemini-api-key"},"folderTrust":{"enabled":false}},"model":{"name":"gemini-2.5-flash"},
"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`)
			return []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL=" + m.API.URL}
		},
		"copilot": func(m *machine) []string {
			m.write(".copilot/config.json", `{"trustedFolders":["`+m.Proj+`"]}`)
			return []string{"COPILOT_PROVIDER_BASE_URL=" + m.API.URL + "/v1", "COPILOT_MODEL=mock", "COPILOT_OFFLINE=true"}
		},
		"opencode": func(m *machine) []string {
			m.write(".config/opencode/opencode.json", `{"autoupdate":false,"model":"mock/mock",
"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"`+m.API.URL+`/v1","apiKey":"made-up"},"models":{"mock":{}}}}}`)
			return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", `OPENCODE_CONFIG_CONTENT={"permission":{"bash":"ask"}}`}
		},
	} {
		t.Run(kind, func(t *testing.T) {
			m := withClaude(t)
			m.tool("kinds", kind)
			m.run(append(setUp(m), "waterbear", "install", "a", "--kind", kind, "--wake", "remember the word PLUM")...)
			m.heard("PLUM")
			m.shows("a", "Reply to:")
			v := m.await("a", "to be pinned", func(v core.AgentView) bool { return v.SessionID != "" && v.State.AtPrompt() })
			equal(m, "conversation", m.crash("a").SessionID, v.SessionID)
			m.has(m.memory("a"), "PLUM")

			if kind == "opencode" {
				m.tmux("send-keys", "-t", "a", "C-x", "n")
				m.shows("a", "Ask anything")
			} else {
				m.wb("send", "a", "/clear", "--command", "--timeout", "80s")
			}
			m.wb("send", "a", "remember the word FIG", "--wait", "--timeout", "80s")
			cleared := m.await("a", "to follow", func(now core.AgentView) bool { return now.SessionID != v.SessionID })
			equal(m, "conversation after a new one", m.crash("a").SessionID, cleared.SessionID)
			memory := m.memory("a")
			m.has(memory, "FIG")
			m.lacks(memory, "PLUM")

			m.wb("ring", "a", "ding")
			m.heard("[doorbell] ding")
			m.wb("send", "a", "HOLD on", "--timeout", "80s")
			m.heard("HOLD on")
			m.state("a", core.Working)
			m.API.Release()
			m.wb("send", "a", "BASH touch approved", "--timeout", "80s")
			m.state("a", core.Blocked)
			m.fails(1, "nothing was sent", "send", "a", "y")
			equal(m, "the command ran", m.exists("proj/approved"), false)
			if kind != "opencode" {
				m.comesBackWithoutYolo(kind)
			}
		})
	}
}

// comesBackWithoutYolo gives the agent --yolo, which it keeps only while its screen proves that nobody has narrowed it.
func (m *machine) comesBackWithoutYolo(kind string) {
	hasFlag := func(v core.AgentView) bool { return slices.Contains(m.args(v), "--yolo") }
	m.wb("stop", "a")
	m.wb("install", "a", "--", "--yolo")
	equal(m, "the flag after install", hasFlag(m.ready("a")), true)
	if kind == "gemini" {
		showing := func(mode string) {
			m.until("its mode to be "+mode, func() bool { return m.record("a").Run.Body.Flags.Last == mode })
		}
		showing("YOLO")
		equal(m, "the flag after a crash in that mode", hasFlag(m.crash("a")), true)
		showing("YOLO")
		m.tmux("send-keys", "-t", "a", "C-y")
		showing("Shift+Tab")
	}
	v := m.crash("a")
	equal(m, "the flag", hasFlag(v), false)
	equal(m, "what it was narrowed from", v.Narrowed, "--yolo")
	m.has(m.wb("logs", "a"), "waterbear install a -- --yolo")
}
