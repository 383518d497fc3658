// Package store keeps agents' records, their histories, and the hooks that wait to be read.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// Format is the version of the records that this release writes.
const Format = 1

// Store is the state folder. Only the guard writes records.
type Store struct{ home.Home }

type record struct {
	Format int `json:"format"`
	core.Agent
}

// Damage is a record that cannot be read. It is never overwritten.
type Damage struct {
	Name, Path string
	Cause      error
}

func (d Damage) Error() string {
	return fmt.Sprintf("the record of %s is damaged (%v): repair %s, or remove it with: waterbear uninstall %s --forget", d.Name, d.Cause, d.Path, d.Name)
}

// Records is the whole store.
type Records struct {
	Agents  []core.Agent
	Damaged []Damage
}

// Find returns an agent, installed or not. The error says what to do about one that is missing.
func (r Records) Find(name string) (core.Agent, error) {
	if i := slices.IndexFunc(r.Agents, func(a core.Agent) bool { return a.Name == name }); i >= 0 {
		return r.Agents[i], nil
	}
	if i := slices.IndexFunc(r.Damaged, func(d Damage) bool { return d.Name == name }); i >= 0 {
		return core.Agent{}, r.Damaged[i]
	}
	return core.Agent{}, NoAgent(name)
}

// Installed lists the agents that have not been uninstalled.
func (r Records) Installed() []core.Agent {
	return slices.DeleteFunc(slices.Clone(r.Agents), func(a core.Agent) bool { return !a.Installed() })
}

// Owner names the installed agent that pins a conversation, or returns "".
func (r Records) Owner(conversation string) string {
	for _, a := range r.Agents {
		if a.Installed() && a.Pin.ID == conversation && conversation != "" {
			return a.Name
		}
	}
	return ""
}

// ErrNoAgent means that no agent has the name.
var ErrNoAgent = errors.New("there is no agent")

// NoAgent is the error for an unknown name.
func NoAgent(name string) error {
	return fmt.Errorf("%w named %q. See them all with: waterbear list", ErrNoAgent, core.Excerpt(name, 80))
}

// RecordPath is an agent's record.
func (s Store) RecordPath(name string) string { return s.Path("agents", name+".json") }

// LoadAll reads every record. One that is damaged does not hide the others.
func (s Store) LoadAll() (all Records, err error) {
	entries, err := os.ReadDir(s.Path("agents"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return all, err
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || core.CheckName(name) != nil {
			continue
		}
		a, err := s.Load(name)
		if twin := slices.IndexFunc(all.Agents, func(b core.Agent) bool { return b.ID == a.ID }); err == nil && twin >= 0 {
			err = Damage{name, s.RecordPath(name), fmt.Errorf("it is a copy of the record of %s", all.Agents[twin].Name)}
		}
		if damage, ok := errors.AsType[Damage](err); ok {
			all.Damaged = append(all.Damaged, damage)
		} else if err == nil {
			all.Agents = append(all.Agents, a)
		}
	}
	return all, nil
}

// Load reads one record.
func (s Store) Load(name string) (core.Agent, error) {
	if core.CheckName(name) != nil {
		return core.Agent{}, NoAgent(name)
	}
	var r record
	data, err := os.ReadFile(s.RecordPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return core.Agent{}, NoAgent(name)
	}
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	switch {
	case r.Format > Format:
		err = errors.New("it was written by a newer waterbear")
	case err == nil && (r.Format < 1 || uuid.Validate(r.ID) != nil || r.Spec.Dir == "" || r.Spec.Program == "" || r.Want == ""):
		err = errors.New("required fields are missing")
	}
	if err != nil {
		return core.Agent{}, Damage{name, s.RecordPath(name), err}
	}
	r.Name = name
	s.applyUnsaved(&r.Agent)
	return r.Agent, nil
}

// Save writes a record.
func (s Store) Save(a core.Agent) error {
	data, err := json.MarshalIndent(record{Format, a}, "", "  ")
	if err != nil {
		return err
	}
	// A note that outlived the save would undo it, so it is brought up to date first.
	if _, err := os.Lstat(s.unsavedPath(a.ID)); err == nil {
		s.NoteUnsaved(a)
	}
	if err := home.Write(s.RecordPath(a.Name), append(data, '\n')); err != nil {
		s.NoteUnsaved(a)
		return err
	}
	return os.RemoveAll(s.unsavedPath(a.ID))
}

// Rename renames an agent in one step: its name is only its record's file name.
func (s Store) Rename(old, name string) error {
	return os.Rename(s.RecordPath(old), s.RecordPath(name))
}

// Forget removes a record and everything filed under its id, which a damaged record lacks.
func (s Store) Forget(name, id string) error {
	err := os.Remove(s.RecordPath(name))
	if err == nil && id != "" {
		err = os.RemoveAll(s.Files(id))
	}
	return err
}

// Files is a path in the folder that holds an agent's history, messages and copies.
func (s Store) Files(id string, names ...string) string {
	return s.Path(append([]string{"files", id}, names...)...)
}
