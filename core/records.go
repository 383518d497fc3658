package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/kballard/go-shellquote"
)

// Damage is a record that cannot be read. It is never overwritten.
type Damage struct {
	Name, Path string
	Cause      error
}

func (d Damage) Error() string {
	return fmt.Sprintf("the record of %s is damaged (%v): repair %s, or remove it with: waterbear uninstall %s --forget", d.Name, d.Cause, d.Path, d.Name)
}

// Records is every agent of one state folder.
type Records struct {
	Agents  []Agent
	Damaged []Damage
}

// Find returns an agent, installed or not. The error says what to do about one that is missing.
func (r Records) Find(name string) (Agent, error) {
	if i := slices.IndexFunc(r.Agents, func(a Agent) bool { return a.Name == name }); i >= 0 {
		return r.Agents[i], nil
	}
	if i := slices.IndexFunc(r.Damaged, func(d Damage) bool { return d.Name == name }); i >= 0 {
		return Agent{}, r.Damaged[i]
	}
	return Agent{}, r.NoAgent(name)
}

// Installed lists the agents that have not been uninstalled.
func (r Records) Installed() []Agent {
	return slices.DeleteFunc(slices.Clone(r.Agents), func(a Agent) bool { return !a.Installed() })
}

// Empty reports whether there is nothing for a guard to keep or to report.
func (r Records) Empty() bool { return len(r.Installed())+len(r.Damaged) == 0 }

// Owner names the installed agent that pins a conversation, or returns "".
func (r Records) Owner(conversation string) string {
	for _, a := range r.Agents {
		if a.Installed() && a.Pin.ID == conversation && conversation != "" {
			return a.Name
		}
	}
	return ""
}

// CheckFree refuses a name that an agent has, other than the one with this id. macOS's file system ignores case.
func (r Records) CheckFree(name, except string) error {
	for _, a := range r.Agents {
		switch {
		case !strings.EqualFold(a.Name, name) || a.ID == except:
		case a.Installed():
			return fmt.Errorf("there is already an agent named %s", a.Name)
		default:
			return fmt.Errorf("an uninstalled agent named %s still keeps its pin. Remove it with: waterbear uninstall %[1]s --forget", a.Name)
		}
	}
	for _, d := range r.Damaged {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	return nil
}

// ErrNoAgent means that no agent has the name.
var ErrNoAgent = errors.New("there is no agent")

// NoAgent is the error for an unknown name.
func NoAgent(name string) error {
	return fmt.Errorf("%w named %q. See them all with: waterbear list", ErrNoAgent, Excerpt(name, 80))
}

// AlreadyOwned is the error for a conversation that another agent pins.
func AlreadyOwned(owner string) error {
	return fmt.Errorf("%s is already this conversation's agent. Open it with: waterbear attach %[1]s", owner)
}

// NoAgent is the error for an unknown name, with the nearest that exists.
func (r Records) NoAgent(name string) error {
	if i := slices.IndexFunc(r.Agents, func(a Agent) bool { return a.Name == name && a.Move.Gone() }); i >= 0 {
		return r.Agents[i].Whereabouts()
	}
	nearest := ""
	least := min(len(name)/3+1, 3)
	for _, a := range r.Agents {
		distance := levenshtein.ComputeDistance(sortedLetters(name), sortedLetters(a.Name)) + levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(a.Name))
		if len(name) > 1 && strings.HasPrefix(a.Name, name) {
			distance = 2
		}
		if a.Installed() && distance/2 <= least && a.Name != name {
			nearest = a.Name
			least = distance/2 - 1
		}
	}
	if nearest == "" {
		return NoAgent(name)
	}
	return fmt.Errorf("%w named %q; did you mean %s?", ErrNoAgent, Excerpt(name, 80), nearest)
}

// sortedLetters makes two letters that were swapped count for less than two mistakes.
func sortedLetters(name string) string {
	return string(slices.Sorted(slices.Values([]byte(strings.ToLower(name)))))
}

// Recent lists the folders and arguments of the latest agents. Arguments that hold a secret are left out.
func (r Records) Recent() (folders, arguments []string) {
	const most = 8
	remember := func(list []string, value string) []string {
		if value == "" || len(list) == most || slices.Contains(list, value) {
			return list
		}
		return append(list, value)
	}
	for _, a := range slices.SortedFunc(slices.Values(r.Agents), func(a, b Agent) int { return b.Pin.Since.Compare(a.Pin.Since) }) {
		s := a.Spec
		folder, _, _ := strings.Cut(s.Dir, worktreesSuffix+"/")
		folders = remember(folders, folder)
		args := s.Args
		if s.Mode != "" {
			args = append([]string{"--permission-mode", string(s.Mode)}, args...)
		}
		if s.Kind == KindClaude && slices.Equal(RedactArgs(args), args) {
			arguments = remember(arguments, shellquote.Join(args...))
		}
	}
	return folders, arguments
}
