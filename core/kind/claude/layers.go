package claude

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waterbear/core"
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

func managedSettings() string {
	if runtime.GOOS == core.MacOS {
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

// layers reads the settings, the weakest first. A file that is missing or broken adds nothing.
func (s Sources) layers() []layer {
	read := func(path string) gjson.Result {
		text, _ := home.ReadText(path)
		return gjson.ParseBytes(text)
	}
	files := []layer{
		{"user", read(s.Account.Path("settings.json"))},
		{"project", read(filepath.Join(s.Project, ".claude", "settings.json"))},
		{"local", read(filepath.Join(s.Project, ".claude", "settings.local.json"))},
	}
	if s.Only != nil {
		files = slices.DeleteFunc(files, func(l layer) bool { return !strings.Contains(*s.Only, l.source) })
	}
	return append(files, layer{settings: gjson.ParseBytes(s.Flag)}, layer{settings: read(managedSettings())})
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
