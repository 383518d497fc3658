package guardtest

import (
	"errors"
	"maps"
	"slices"

	"waterbear/core"
)

var errDiskFull = errors.New("no space left on device")

// disk is what outlives a guard and a power cut.
type disk struct {
	records map[string]core.Agent
	// unsaved has the records that could not be saved, of which only the pin and the mode are kept.
	unsaved map[string]core.Agent
	boxes   map[string][]byte
	pins    map[string][]core.Pin
	drafts  []string
}

func newDisk() disk {
	return disk{records: map[string]core.Agent{}, unsaved: map[string]core.Agent{}, boxes: map[string][]byte{}, pins: map[string][]core.Pin{}}
}

func (d disk) load(name string) (core.Agent, error) {
	a, ok := d.records[name]
	if !ok {
		return a, core.NoAgent(name)
	}
	a = a.Clone()
	a.Name = name
	if newer, ok := d.unsaved[a.ID]; ok {
		a.Recall(core.EssentialsOf(newer), newer.Pin.Since)
	}
	return a, nil
}

// store implements guard.Store for one run of the guard.
type store struct {
	w *World
	p *process
}

func (s store) LoadAll() (all core.Records, err error) {
	s.w.Do(func() {
		for _, name := range slices.Sorted(maps.Keys(s.w.disk.records)) {
			a, _ := s.w.disk.load(name)
			all.Agents = append(all.Agents, a)
		}
	})
	return all, nil
}

func (s store) Load(name string) (a core.Agent, err error) {
	s.w.Do(func() { a, err = s.w.disk.load(name) })
	return a, err
}

func (s store) Save(a core.Agent) error {
	return s.w.effect(s.p, func() error {
		if s.w.DiskFull {
			s.w.disk.unsaved[a.ID] = a.Clone()
			return errDiskFull
		}
		s.w.disk.records[a.Name] = a.Clone()
		delete(s.w.disk.unsaved, a.ID)
		return nil
	})
}

func (s store) NoteUnsaved(a core.Agent) {
	_ = s.w.effect(s.p, func() error {
		s.w.disk.unsaved[a.ID] = a.Clone()
		return nil
	})
}

func (s store) ArchivePins(id string, pins []core.Pin) error {
	return s.w.effect(s.p, func() error {
		if s.w.DiskFull {
			return errDiskFull
		}
		s.w.disk.pins[id] = append(s.w.disk.pins[id], pins...)
		return nil
	})
}

// ArchivedPins lists the earlier pins that have left an agent's record.
func (w *World) ArchivedPins(name string) (pins []core.Pin) {
	w.Do(func() { pins = slices.Clone(w.disk.pins[w.disk.records[name].ID]) })
	return pins
}

func (s store) Rename(old, name string) error {
	return s.w.effect(s.p, func() error {
		a := s.w.disk.records[old]
		delete(s.w.disk.records, old)
		s.w.disk.records[name] = a
		return nil
	})
}

func (s store) Forget(name, _ string) error {
	return s.w.effect(s.p, func() error {
		delete(s.w.disk.records, name)
		return nil
	})
}

func (s store) Record(_ string, e core.Event) error {
	return s.w.effect(s.p, func() error {
		s.w.Tell("  " + string(e.Agent+": "+e.Text))
		return nil
	})
}

// Record is an agent as it is stored.
func (w *World) Record(name string) core.Agent {
	a, _ := store{w: w}.Load(name)
	return a
}

// Drafts lists the drafts that have been saved.
func (w *World) Drafts() (drafts []string) {
	w.Do(func() { drafts = slices.Clone(w.disk.drafts) })
	return drafts
}
