// Package bashwb finds agents that the bash waterbear keeps, so that they can be taken over.
package bashwb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"howett.net/plist"

	"waterbear/core"
	"waterbear/launchd"
)

const (
	labelPart   = ".claude-rc."
	pointerPart = "rc-session-"
)

// Find lists its agents in a user's home folder.
func Find(user string) (jobs []core.BashJob) {
	seen := map[string]bool{}
	add := func(j core.BashJob) {
		if !seen[j.Name] && core.CheckName(j.Name) == nil {
			j.Conversation = Pointer(PointerFile(user, j.Name))
			seen[j.Name] = true
			if j.Label != "" || j.Conversation != "" {
				jobs = append(jobs, j)
			}
		}
	}
	agents := filepath.Join(user, "Library", "LaunchAgents")
	plists, _ := os.ReadDir(agents)
	for _, file := range plists {
		label, isPlist := strings.CutSuffix(file.Name(), ".plist")
		if _, name, ok := strings.Cut(label, labelPart); ok && isPlist {
			settings, err := readSettings(filepath.Join(agents, file.Name()))
			add(core.BashJob{Name: name, Label: label, Settings: settings, Unreadable: err})
		}
	}
	pointers, _ := os.ReadDir(filepath.Join(user, ".claude"))
	for _, file := range pointers {
		if name, ok := strings.CutPrefix(file.Name(), pointerPart); ok {
			add(core.BashJob{Name: strings.TrimSuffix(name, ".consumed")})
		}
	}
	return jobs
}

func readSettings(path string) (settings core.Env, err error) {
	var p struct{ EnvironmentVariables map[string]string }
	data, err := os.ReadFile(path)
	if err == nil {
		_, err = plist.Unmarshal(data, &p)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	for name, value := range p.EnvironmentVariables {
		settings = settings.With(core.Var{Name: name, Value: value})
	}
	return settings, nil
}

// PointerFile is where it keeps an agent's conversation id.
func PointerFile(user, name string) string { return filepath.Join(user, ".claude", pointerPart+name) }

// Pointer reads a pointer file, which is renamed while a resume is in flight.
func Pointer(path string) string {
	for _, suffix := range []string{"", ".consumed"} {
		text, _ := os.ReadFile(path + suffix)
		if id := strings.TrimSpace(string(text)); core.IsUUID(id) {
			return id
		}
	}
	return ""
}

// Retire unloads the job and renames its plist, so that it cannot start a second body.
func Retire(ctx context.Context, j core.BashJob, user string, env core.Env) error {
	if j.Label == "" {
		return nil
	}
	job := launchd.Job{Label: j.Label, Home: user, UID: os.Getuid(), Env: env.Strings()}
	if err := job.Unload(ctx); err != nil {
		return err
	}
	return os.Rename(job.Path(), job.Path()+".replaced")
}
