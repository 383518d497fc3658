package claude

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/home"
)

// Matcher is one entry in a list of hooks.
type Matcher struct {
	Tools string        `json:"matcher,omitzero"`
	Hooks []HookCommand `json:"hooks"`
}

// HookCommand is a shell command that Claude Code runs.
type HookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitzero"`
}

// HookFor makes an entry that runs a program.
func HookFor(words ...string) Matcher { return HookRunning(shellCommand(words)) }

// HookRunning makes an entry that runs a shell command.
func HookRunning(command string) Matcher {
	return Matcher{Hooks: []HookCommand{{Type: "command", Command: command, Timeout: 10}}}
}

// shellCommand quotes each word, since Claude Code hands a command to a shell.
func shellCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// Callback is a shell command that runs words, with another program if the first has been moved.
func Callback(words []string, otherwise string) string {
	return fmt.Sprintf(`p=%s; [ -x "$p" ] || p=%s; exec "$p" %s`, shellCommand(words[:1]), shellCommand([]string{otherwise}), shellCommand(words[1:]))
}

// UserSettings returns what the user gave with --settings, as JSON. Only the last one counts.
func UserSettings(spec core.Spec) ([]byte, error) {
	given := "{}"
	for _, o := range Options(spec.Args) {
		if o.Flag == "--settings" {
			given = o.Value()
		}
	}
	text := []byte(given)
	source := "the JSON given with --settings"
	if !strings.HasPrefix(strings.TrimSpace(given), "{") {
		var err error
		source = given
		if !filepath.IsAbs(source) {
			source = filepath.Join(spec.Dir, source)
		}
		if text, err = home.ReadText(source); err != nil {
			return nil, fmt.Errorf("--settings: %w", err)
		}
	}
	if line, err := CheckJSON(text); err != nil {
		return nil, fmt.Errorf("%s, line %d: %w", source, line, err)
	}
	return text, nil
}

// CheckJSON says where and why a settings file is not a JSON object.
func CheckJSON(text []byte) (line int, err error) {
	err = codec.Unmarshal(text, new(jsontext.Value))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return 1 + bytes.Count(text[:min(int(syntax.ByteOffset), max(len(text)-1, 0))], []byte("\n")), syntax.Err
	}
	if !gjson.ParseBytes(text).IsObject() {
		return 1, errors.New("it must be a JSON object")
	}
	return 0, nil
}

// HookBeforeTool is listened to only for AgentTools, which start a subagent.
const (
	HookBeforeTool core.HookEvent = "PreToolUse"
	AgentTools     string         = "Agent|Task"
)

// ForAgents narrows an entry to the tools that start a subagent.
func (m Matcher) ForAgents() Matcher {
	m.Tools = AgentTools
	return m
}

var bodyHooks = []core.HookEvent{
	core.HookStart, core.HookEnd, core.HookPrompt, core.HookPermission, core.HookTool, core.HookStop, core.HookFailure,
}

// BodySettings adds our hooks to the user's --settings. It turns off the agent view, in which
// one key press hands the conversation to another process. It leaves disableAllHooks alone:
// overriding that would also switch on hooks that the user has switched off.
func BodySettings(spec core.Spec, hook Matcher) ([]byte, error) {
	settings, err := UserSettings(spec)
	for _, event := range bodyHooks {
		if err == nil {
			settings, err = AddHook(settings, event, hook)
		}
	}
	if err == nil {
		settings, err = AddHook(settings, HookBeforeTool, hook.ForAgents())
	}
	if err != nil {
		return nil, err
	}
	return sjson.SetBytes(settings, "disableAgentView", true)
}

// WithRemote keeps a body from connecting where it should not. Leaving out the flag is not enough:
// a resume reconnects by itself, and the user's settings may connect every session.
func WithRemote(settings []byte, remote core.RemoteStart) ([]byte, error) {
	switch {
	case remote.Forbidden():
		return sjson.SetBytes(settings, "disableRemoteControl", true)
	case remote == core.RemoteLeftOff:
		return sjson.SetBytes(settings, "remoteControlAtStartup", false)
	}
	return settings, nil
}

// LacksFeature reports whether Claude Code has found that the account does not have Remote Control.
func LacksFeature(env core.Env) bool {
	state, _ := os.ReadFile(StateFile(env))
	if gjson.GetBytes(state, "primaryApiKey").Exists() { // a login to the Console
		return true
	}
	for _, cache := range []string{"cachedFeatureFlags", "cachedGrowthBookFeatures"} {
		if flag := gjson.GetBytes(state, cache+".tengu_ccr_bridge"); flag.Exists() {
			return !flag.Bool()
		}
	}
	return false
}

// NoRemote says which setting keeps Remote Control off, or returns "".
func (s Sources) NoRemote() (why string) {
	for _, l := range s.layers() {
		if l.settings.Get("disableRemoteControl").Bool() {
			why = "the setting disableRemoteControl is on"
		} else if l.settings.Get("apiKeyHelper").Str != "" {
			why = "the setting apiKeyHelper is used, and Remote Control needs a claude.ai login"
		}
	}
	return why
}

// AddHook appends an entry to an event's hooks, and leaves the rest of the text as it is.
func AddHook(settings []byte, event core.HookEvent, hook Matcher) ([]byte, error) {
	path := "hooks." + string(event)
	if list := gjson.GetBytes(settings, path); list.IsArray() {
		return sjson.SetBytes(settings, path+".-1", hook)
	} else if list.Exists() {
		return nil, fmt.Errorf("%s is not a list", path)
	}
	return sjson.SetBytes(settings, path, []Matcher{hook})
}

// Trusted reports whether a folder has been trusted. Trust carries into subfolders,
// but not into a nested git repository.
func Trusted(env core.Env, folder string) bool {
	state, _ := os.ReadFile(StateFile(env))
	for projects := gjson.GetBytes(state, "projects"); ; folder = filepath.Dir(folder) {
		if projects.Get(gjson.Escape(folder) + ".hasTrustDialogAccepted").Bool() {
			return true
		}
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil { // a worktree is trusted as its repository is
			return projects.Get(gjson.Escape(checkout.Find(folder).Repository) + ".hasTrustDialogAccepted").Bool()
		}
		if folder == filepath.Dir(folder) {
			return false
		}
	}
}

// HasAccount reports whether Claude Code has recorded a login. The credentials are not read.
func HasAccount(env core.Env) bool {
	state, _ := os.ReadFile(StateFile(env))
	return gjson.GetBytes(state, "oauthAccount").Exists() || gjson.GetBytes(state, "primaryApiKey").Exists()
}
