// Package store keeps agents' records, their histories, and the hooks that wait to be read.
package store

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
)

// Format is the version of the records that this release writes.
const Format = 2

// Store is the state folder. Only the guard writes records.
type Store struct{ home.Home }

type record struct {
	Format int `json:"format"`
	core.Agent
}

// RecordPath is an agent's record.
func (s Store) RecordPath(name string) string { return s.Path("agents", name+".json") }

// LoadAll reads every record. One that is damaged does not hide the others.
func (s Store) LoadAll() (all core.Records, err error) {
	entries, err := os.ReadDir(s.Path("agents"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return all, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) != ".json" })
	agents := make([]core.Agent, len(entries))
	errs := make([]error, len(entries))
	parallel.Each(len(entries), func(i int) { agents[i], errs[i] = s.Load(strings.TrimSuffix(entries[i].Name(), ".json")) })
	all.Agents = agents[:0]
	names := map[string]string{}
	for i, a := range agents {
		err := errs[i]
		if twin := names[a.ID]; twin != "" {
			err = core.Damage{Name: a.Name, Path: s.RecordPath(a.Name), Cause: fmt.Errorf("it is a copy of the record of %s", twin)}
		}
		if damage, ok := errors.AsType[core.Damage](err); ok {
			all.Damaged = append(all.Damaged, damage)
		} else if err == nil {
			all.Agents = append(all.Agents, a)
			names[a.ID] = a.Name
		}
	}
	return all, nil
}

// Load reads one record.
func (s Store) Load(name string) (core.Agent, error) {
	if core.CheckName(name) != nil {
		return core.Agent{}, core.NoAgent(name)
	}
	data, err := os.ReadFile(s.RecordPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return core.Agent{}, core.NoAgent(name)
	}
	var a core.Agent
	if err == nil {
		a, err = decode(data)
	}
	if err != nil {
		return core.Agent{}, core.Damage{Name: name, Path: s.RecordPath(name), Cause: err}
	}
	a.Name = name
	s.applyUnsaved(&a)
	return a, nil
}

func decode(data []byte) (a core.Agent, err error) {
	format := gjson.GetBytes(data, "format").Int()
	switch {
	case format > Format:
		return a, errors.New("it was written by a newer waterbear")
	case format == 1:
		a, err = decodeFormat1(data)
	default:
		err = codec.Unmarshal(data, &a)
	}
	incomplete := format < 1 || !core.IsUUID(a.ID) || a.Spec.Dir == "" || a.Spec.Program == "" || a.Want == ""
	if err == nil && incomplete {
		err = errors.New("required fields are missing")
	}
	return a, err
}

// Save writes a record.
func (s Store) Save(a core.Agent) error {
	data, err := codec.Marshal(record{Format, a}, jsontext.WithIndent("  "))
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
