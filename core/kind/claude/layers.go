package claude

import (
	"encoding/json/jsontext"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/home"
)

// layer is one of the files that a body's settings are made of.
type layer struct {
	// source is its name for --setting-sources, where it has one.
	source   string
	settings gjson.Result
}

// Sources says where a body's settings come from.
type Sources struct {
	Account Dir
	Project string
	// Flag is the JSON of the user's own --settings, and Only the value of --setting-sources, if given.
	Flag []byte
	Only *string
}

// SourcesOf returns the sources of an agent's settings.
func SourcesOf(a core.Agent) Sources {
	s := Sources{Account: DirFor(a), Project: a.Spec.Dir}
	s.Flag, _ = UserSettings(a.Spec) // a broken one stops the launch, which says so
	for _, o := range Options(a.Spec.Args) {
		if o.Flag == "--setting-sources" {
			s.Only = new(o.Value())
		}
	}
	return s
}

// layers reads the settings that Claude Code obeys, the weakest first.
func (s Sources) layers() []layer {
	local := func(folder string) layer {
		return layer{"local", readSettings(filepath.Join(folder, ".claude", "settings.local.json"))}
	}
	files := []layer{
		{"user", readSettings(s.Account.Path("settings.json"))},
		{"project", readSettings(filepath.Join(s.Project, ".claude", "settings.json"))},
		local(s.Project),
	}
	// In a subfolder or a worktree, the local file at the root of the main checkout is read too, and wins.
	if root := checkout.Find(s.Project).Repository; root != "" && root != s.Project {
		files = append(files, local(root))
	}
	if s.Only != nil {
		files = slices.DeleteFunc(files, func(l layer) bool { return !strings.Contains(*s.Only, l.source) })
	}
	files = append(files, layer{settings: accepted(s.Flag)})
	return append(files, policyLayers()...)
}

func readSettings(path string) gjson.Result {
	text, _ := home.ReadText(path) // Claude Code skips a file that it cannot read
	return accepted(text)
}

// settingsTypes has the settings for whose wrong type Claude Code skips the whole file.
type settingsTypes struct {
	Model        string                    `json:"model"`
	APIKeyHelper string                    `json:"apiKeyHelper"`
	Env          map[string]jsontext.Value `json:"env"`
	Permissions  struct {
		Allow   []jsontext.Value `json:"allow"`
		Deny    []jsontext.Value `json:"deny"`
		Ask     []jsontext.Value `json:"ask"`
		Folders []string         `json:"additionalDirectories"`
	} `json:"permissions"`
	StatusLine struct {
		Command string `json:"command"`
	} `json:"statusLine"`
}

// accepted parses settings as Claude Code does: a file with a mistake adds nothing, and of two equal keys the last counts.
func accepted(text []byte) gjson.Result {
	var members map[string]jsontext.Value
	if codec.Unmarshal(text, new(settingsTypes)) != nil || codec.Unmarshal(text, &members) != nil {
		return gjson.Result{}
	}
	text, _ = codec.Marshal(members) // it has just been parsed
	return gjson.ParseBytes(text)
}

// last is the strongest layer's value of a setting.
func (s Sources) last(path string) (value gjson.Result) {
	for _, l := range s.layers() {
		if own := l.settings.Get(path); own.Exists() {
			value = own
		}
	}
	return value
}

// BypassAllowed reports whether an agent's arguments or settings put bypassPermissions within reach.
func BypassAllowed(a core.Agent) bool {
	return AllowsBypass(a.Spec.Args) || SourcesOf(a).last("permissions.defaultMode").Str == string(core.ModeBypass)
}

// NoHooks says what switches an agent's hooks off, or returns "".
func NoHooks(a core.Agent) string {
	env := Environ(a)
	switch {
	case slices.ContainsFunc(policyLayers(), func(l layer) bool { return l.settings.Get("allowManagedHooksOnly").Bool() }):
		return "your organisation's policy sets allowManagedHooksOnly"
	case SourcesOf(a).last("disableAllHooks").Bool():
		return "the setting disableAllHooks is on"
	case slices.Contains(a.Spec.Args, "--bare") || on(env.Get("CLAUDE_CODE_SIMPLE")):
		return "Claude Code runs with --bare"
	case slices.Contains(a.Spec.Args, "--safe-mode") || on(env.Get("CLAUDE_CODE_SAFE_MODE")):
		return "Claude Code runs in safe mode"
	}
	return ""
}

// Environ is the environment that a body ends up with, once its settings files have added to it.
func Environ(a core.Agent) core.Env {
	env := EnvOf(a)
	for _, l := range SourcesOf(a).layers() {
		l.settings.Get("env").ForEach(func(name, value gjson.Result) bool {
			env = env.With(core.Var{Name: name.Str, Value: value.String()})
			return true
		})
	}
	return env
}

// KeyHelper reports whether the settings name a program that gives the API key.
func (s Sources) KeyHelper() bool {
	return slices.ContainsFunc(s.layers(), func(l layer) bool { return l.settings.Get("apiKeyHelper").Str != "" })
}
