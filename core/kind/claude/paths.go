// Package claude reads and writes the formats of Claude Code: its folders, command line,
// environment, registry, hooks and screen.
package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unicode/utf16"

	"waterbear/core"
)

// Dir is Claude Code's configuration folder, usually ~/.claude.
type Dir string

// DirOf returns the folder that a process with this environment uses.
func DirOf(env core.Env) Dir {
	return Dir(filepath.Clean(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(env.Get("HOME"), ".claude"))))
}

// EnvOf is an agent's environment, with the folder that its body reported in place of the expected one.
func EnvOf(a core.Agent) core.Env {
	env := a.Spec.Environ()
	if a.Run.Account == "" || Dir(a.Run.Account) == DirOf(env) {
		return env
	}
	return env.With(core.Var{Name: "CLAUDE_CONFIG_DIR", Value: a.Run.Account})
}

// DirFor returns the folder that an agent's bodies use.
func DirFor(a core.Agent) Dir { return cmp.Or(Dir(a.Run.Account), DirOf(a.Spec.Environ())) }

// DirsOf lists the user's own folder, and any other that an agent uses.
func DirsOf(env core.Env, agents []core.Agent) []Dir {
	dirs := []Dir{DirOf(env)}
	for _, a := range agents {
		if dir := DirFor(a); a.Spec.Kind == core.KindClaude && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Path joins names onto the folder.
func (d Dir) Path(names ...string) string { return filepath.Join(string(d), filepath.Join(names...)) }

// Projects holds a folder of transcripts for each working folder.
func (d Dir) Projects() string { return d.Path("projects") }

// Transcript is where a conversation that runs in a folder is written.
func (d Dir) Transcript(folder, id string) string {
	return d.Path("projects", ProjectName(folder), id+".jsonl")
}

// Locate finds a conversation's transcript, trying the folder that it should be in first.
func (d Dir) Locate(folder, id string) (string, bool) {
	path := d.Transcript(folder, id)
	if _, err := os.Stat(path); err == nil {
		return path, true
	}
	if all := d.Copies(id); len(all) > 0 {
		return all[0], true
	}
	return path, false
}

// TranscriptOf locates one of an agent's conversations. What Claude Code reported comes first,
// though /cd moves a file without a word.
func TranscriptOf(a core.Agent, pin core.Pin) (string, bool) {
	expected := ExpectedTranscript(a, pin)
	if _, err := os.Stat(expected); err == nil {
		return expected, true
	}
	if path, found := DirFor(a).Locate(a.Spec.Dir, pin.ID); found {
		return path, true
	}
	return expected, false
}

// ExpectedTranscript is where one of an agent's conversations should be.
func ExpectedTranscript(a core.Agent, pin core.Pin) string {
	return cmp.Or(pin.Transcript, DirFor(a).Transcript(a.Spec.Dir, pin.ID))
}

// Copies lists every transcript with this id. More than one can make a resume fail.
func (d Dir) Copies(id string) (paths []string) {
	projects, _ := os.ReadDir(d.Projects())
	for _, project := range projects {
		path := d.Path("projects", project.Name(), id+".jsonl")
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// ProjectName encodes a folder as Claude Code does. Symbolic links must already be resolved.
func ProjectName(folder string) string {
	const longest = 200
	units := utf16.Encode([]rune(folder))
	name := make([]byte, len(units))
	var hash int32
	for i, u := range units {
		hash = hash*31 + int32(u)
		name[i] = '-'
		lower := u >= 'a' && u <= 'z'
		upper := u >= 'A' && u <= 'Z'
		digit := u >= '0' && u <= '9'
		if lower || upper || digit {
			name[i] = byte(u)
		}
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// StateFile is .claude.json, which holds trust and account details. waterbear only reads it.
func StateFile(env core.Env) string {
	return filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), env.Get("HOME")), ".claude.json")
}
