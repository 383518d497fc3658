// Package integration wires the journal's and routing's hooks into the user's settings.json, for sessions that
// are not bodies. It edits the text in place, so that other keys and their order stay as they are.
package integration

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// The hidden commands that the hooks run.
const (
	Command      = "_journal"
	RouteCommand = "_route"
)

// Status says whether the hook is wired.
type Status string

// Outdated hooks are too few, or run another path than this program's.
const (
	Missing  Status = "not installed"
	Current  Status = "installed"
	Outdated Status = "outdated"
)

// wiring is one of our hooks.
type wiring struct {
	event   core.HookEvent
	command string
}

var wirings = []wiring{{core.HookEnd, Command}, {claude.HookBeforeTool, RouteCommand}, {core.HookStop, RouteCommand}}

func (w wiring) list() string { return "hooks." + string(w.event) }

// Settings is the user's settings.json, and this program's path.
type Settings struct{ Path, Self string }

func (s Settings) hook(w wiring) claude.Matcher {
	hook := claude.HookFor(s.Self, w.command)
	if w.event == claude.HookBeforeTool {
		return hook.ForAgents()
	}
	return hook
}

func (s Settings) read() ([]byte, error) {
	text, err := home.ReadText(s.Path)
	blank := err == nil && len(bytes.TrimSpace(text)) == 0
	if errors.Is(err, fs.ErrNotExist) || blank {
		return []byte("{}\n"), nil
	} else if err != nil {
		return nil, err
	}
	if line, err := claude.CheckJSON(text); err != nil {
		return nil, fmt.Errorf("%s was left alone, since it cannot be parsed: line %d: %w", s.Path, line, err)
	}
	if hooks := gjson.GetBytes(text, "hooks"); hooks.Exists() && !hooks.IsObject() {
		return nil, fmt.Errorf("%s was left alone, since its hooks are not an object", s.Path)
	}
	return text, nil
}

// ours finds our entries, the last first. One that is alone in its group is the whole group.
func (w wiring) ours(text []byte) (paths, commands []string) {
	for i, group := range gjson.GetBytes(text, w.list()).Array() {
		hooks := group.Get("hooks").Array()
		for j, hook := range hooks {
			if command := hook.Get("command").Str; strings.HasSuffix(command, " '"+w.command+"'") {
				path := fmt.Sprint(w.list(), ".", i)
				if len(hooks) > 1 {
					path += fmt.Sprint(".hooks.", j)
				}
				paths = append(paths, path)
				commands = append(commands, command)
			}
		}
	}
	slices.Reverse(paths)
	return paths, commands
}

// Status reports whether the hook is wired.
func (s Settings) Status() (Status, error) {
	text, err := s.read()
	found := 0
	current := 0
	for _, w := range wirings {
		_, commands := w.ours(text)
		found += len(commands)
		if len(commands) == 1 && commands[0] == s.hook(w).Hooks[0].Command {
			current++
		}
	}
	switch {
	case found == 0:
		return Missing, err
	case current == len(wirings):
		return Current, nil
	}
	return Outdated, nil
}

// Set wires or unwires the hook, and reports whether the file changed.
func (s Settings) Set(wired bool) (changed bool, err error) {
	status, err := s.Status()
	alreadyIn := wired && status == Current
	alreadyOut := !wired && status == Missing
	if err != nil || alreadyIn || alreadyOut {
		return false, err
	}
	old, err := s.read()
	if err != nil {
		return false, err
	}
	text := old
	for _, w := range wirings {
		if err == nil {
			text, err = w.without(text)
		}
		if wired && err == nil {
			text, err = claude.AddHook(text, w.event, s.hook(w))
		}
	}
	if err != nil {
		return false, fmt.Errorf("%s was left alone: %w", s.Path, err)
	}
	text = relaid(old, text)
	if raw, _ := os.ReadFile(s.Path); bytes.HasSuffix(raw, old) { // what comes before is its byte order mark
		text = append(raw[:len(raw)-len(old)], text...)
	}
	return true, s.write(text)
}

func (w wiring) without(text []byte) (_ []byte, err error) {
	paths, _ := w.ours(text)
	for _, path := range paths {
		if text, err = sjson.DeleteBytes(text, path); err != nil {
			return nil, err
		}
	}
	for _, path := range []string{w.list(), "hooks"} {
		rest := gjson.GetBytes(text, path+"|@ugly").Raw
		empty := rest == "[]" || rest == "{}"
		if len(paths) > 0 && empty && err == nil {
			text, err = sjson.DeleteBytes(text, path)
		}
	}
	return text, err
}

// relaid gives the edited text the indentation and line ends of the original, if that was
// evenly indented. A file that was laid out by hand keeps its layout, with our entry on one line.
func relaid(old, text []byte) []byte {
	lay := func(text []byte, indent, newline string) []byte {
		out := jsontext.Value(bytes.Clone(bytes.TrimSpace(text)))
		_ = out.Indent(jsontext.WithIndent(indent)) // both have been parsed
		return bytes.ReplaceAll(out, []byte("\n"), []byte(newline))
	}
	body := bytes.TrimRight(old, " \t\r\n")
	for _, indent := range []string{"  ", "    ", "\t"} {
		for _, newline := range []string{"\n", "\r\n"} {
			if bytes.Equal(lay(old, indent, newline), body) {
				return append(lay(text, indent, newline), old[len(body):]...)
			}
		}
	}
	return append(bytes.TrimRight(text, " \t\r\n"), old[len(body):]...)
}

// write goes through a symbolic link, which dotfile managers rely on.
func (s Settings) write(text []byte) error {
	path, err := filepath.EvalSymlinks(s.Path)
	if _, link := os.Readlink(s.Path); err != nil && link == nil {
		return fmt.Errorf("%s is a link to a file that does not exist", s.Path)
	} else if err != nil {
		return home.Write(s.Path, text)
	}
	return renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
