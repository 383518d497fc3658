package claude

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
)

func TestAnAgentChangesOnlyHarmlessFlags(t *testing.T) {
	for _, c := range []struct{ granted, args, want string }{
		{"--model opus", "--model haiku --effort low", ""},
		{"--allowedTools Read Bash", "--allowed-tools Read", ""},
		{"", "--disallowedTools Bash --tools Read", ""},
		{"--allowedTools Read", "--allowedTools Read Bash", "--allowedTools"},
		{"--tools Read", "--tools Read --tools Bash", "--tools"},
		{"", "--agent other", "--agent"},
		{"", "--bare", "--bare"},
		{"", "--debug-file .bashrc", "--debug-file"},
		{"", "--a-flag-of-next-year", "--a-flag-of-next-year"},
		{"--disallowedTools Bash Edit", "--disallowedTools Bash", "dropping --disallowedTools"},
		{"--strict-mcp-config", "", "dropping --strict-mcp-config"},
		{"--plugin-dir guards", "", "dropping --plugin-dir"},
	} {
		if got := Unlisted(strings.Fields(c.args), strings.Fields(c.granted), false); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	creator := core.Spec{Dir: "/proj", Args: strings.Fields("--model opus --disallowedTools Bash --settings strict.json --restricted")}
	if got := strings.Join(Restrictions(creator, []string{"--restricted"}), " "); got != "--disallowedTools Bash --settings /proj/strict.json" {
		t.Errorf("a child inherits %q", got)
	}
}

func TestSettingsVariablesAreKeptByRule(t *testing.T) {
	for name := range strings.FieldsSeq("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB CLAUDE_CODE_OF_NEXT_YEAR CLAUDE_AX_SCREEN_READER OTEL_EXPORTER_OTLP_HEADERS MAX_THINKING_TOKENS CLAUDE_CODE_OAUTH_TOKEN") {
		if !Configures(name) {
			t.Errorf("%s is left out", name)
		}
	}
	for name := range strings.FieldsSeq("CLAUDECODE CLAUDE_PID CLAUDE_CODE_SESSION_ID CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_RC_NAME CLAUDE_CODE_SKIP_PROMPT_HISTORY API_KEY BASH_ENV") {
		if Configures(name) {
			t.Errorf("%s is kept", name)
		}
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := home.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestOnlySettingsThatClaudeCodeAcceptsAreObeyed(t *testing.T) {
	for text, want := range map[string]core.Inbound{
		`{"crossSessionInbound": "accept"}`:                                   core.InboundAccept,
		"\ufeff" + `{"crossSessionInbound": "accept"}`:                        core.InboundAccept,
		`{"crossSessionInbound": "accept",}`:                                  core.InboundDefault,
		`{"crossSessionInbound": "accept"} // mine`:                           core.InboundDefault,
		`{"crossSessionInbound": "accept", "model": 4}`:                       core.InboundDefault,
		`{"crossSessionInbound": "accept", "permissions": {"allow": "Bash"}}`: core.InboundDefault,
		`{"crossSessionInbound": "accept", "crossSessionInbound": "hold"}`:    core.InboundHold,
		`{"crossSessionInbound": "acept"}`:                                    core.InboundHold,
	} {
		account := t.TempDir()
		writeFile(t, filepath.Join(account, "settings.json"), text)
		if got := (Sources{Account: Dir(account), Project: t.TempDir()}).Inbound(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestSettingsAreReadWhereClaudeCodeReadsThem(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, ".git", "HEAD"), "ref: refs/heads/main\n")
	writeFile(t, filepath.Join(root, ".claude", "settings.local.json"), `{"statusLine": {"command": "root"}}`)
	writeFile(t, filepath.Join(root, "sub", ".claude", "settings.local.json"), `{"statusLine": {"command": "sub"}}`)
	if got := (Sources{Account: Dir(t.TempDir()), Project: filepath.Join(root, "sub")}).StatusLine(); got != "root" {
		t.Errorf("the status line is %q", got)
	}
	writeFile(t, filepath.Join(root, "managed-settings.d", "20-b.json"), `{"model": "b"}`)
	writeFile(t, filepath.Join(root, "managed-settings.d", "10-a.json"), `{"model": "a"}`)
	if layers := policyIn(root); len(layers) != 3 || layers[2].settings.Get("model").Str != "b" {
		t.Errorf("the policy is %v", layers)
	}
	a := core.Agent{Spec: core.Spec{Dir: root, Args: []string{"--settings", `{"disableAllHooks": true}`}, Env: core.Env{{Name: "HOME", Value: root}}}}
	if why := NoHooks(a); !strings.Contains(why, "disableAllHooks") {
		t.Errorf("hooks are off because %q", why)
	}
}

func TestASkillGuardsOnlyWithABlockingHook(t *testing.T) {
	user := t.TempDir()
	a := core.Agent{Spec: core.Spec{Dir: filepath.Join(user, "proj"), Env: core.Env{{Name: "HOME", Value: user}}}}
	writeFile(t, filepath.Join(user, ".claude/skills/freeze/SKILL.md"), "---\r\nhooks:\r\n  PreToolUse: []\r\n---\r\n")
	writeFile(t, filepath.Join(user, "proj/.claude/commands/careful.md"), "---\nhooks: {PermissionRequest: []}\n---\n")
	writeFile(t, filepath.Join(user, ".claude/skills/teach/SKILL.md"), "---\nname: teach\n---\nhooks:\n  PreToolUse")
	for name, want := range map[string]bool{"freeze": true, "careful": true, "teach": false, "absent": false} {
		if SkillGuards(a, name, "") != want {
			t.Error(name)
		}
	}
}

func TestAnUnreadableEntryOfALiveProcessIsUnknown(t *testing.T) {
	dir := Dir(t.TempDir())
	entry := dir.Path("sessions", strconv.Itoa(os.Getpid())+".json")
	writeFile(t, entry, `{"sessionId": "cut sh`)
	if found := dir.SessionsExcept(nil); found.Known || !strings.Contains(found.Why, entry) {
		t.Errorf("got %+v", found)
	}
	if err := os.Chtimes(entry, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if found := dir.SessionsExcept(nil); !found.Known {
		t.Errorf("a file from before the process began: %+v", found)
	}
}

func TestALimitInAProjectsSettingsMustHoldInTheNextFolder(t *testing.T) {
	strict := t.TempDir()
	writeFile(t, filepath.Join(strict, ".claude", "settings.json"), `{"permissions": {"deny": ["Bash(rm *)"]}, "sandbox": {"enabled": true}}`)
	for settings, lost := range map[string]string{
		`{}`: "Bash(rm *)",
		`{"permissions": {"deny": ["Bash(rm *)"]}}`:                                 "sandbox",
		`{"sandbox":{"enabled":true},"permissions":{"deny":["Edit","Bash(rm *)"]}}`: "",
	} {
		a := core.Agent{Spec: core.Spec{Dir: t.TempDir(), Env: core.Env{{Name: "HOME", Value: t.TempDir()}}}}
		writeFile(t, filepath.Join(a.Spec.Dir, ".claude", "settings.local.json"), settings)
		if got := LostLimit(a, strict); !strings.Contains(got, lost) || (got == "") != (lost == "") {
			t.Errorf("%s: got %q", settings, got)
		}
	}
}

func TestAPipeInTheRegistryIsNotOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "1.json")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readEntry(path); !errors.Is(err, ErrFormat) {
		t.Errorf("got %v", err)
	}
}
