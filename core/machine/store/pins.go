package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

func (s Store) pinsPath(id string) string { return s.Files(id, "earlier-pins.json") }

func (s Store) archivedPins(id string) (pins []core.Pin, err error) {
	data, err := os.ReadFile(s.pinsPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = codec.Unmarshal(data, &pins)
	return pins, err
}

// joinPins leaves out what is in both lists, as it is after a guard was killed between its two writes.
func joinPins(older, newer []core.Pin) []core.Pin {
	if len(newer) == 0 {
		return older
	}
	if i := slices.IndexFunc(older, func(p core.Pin) bool { return p.ID == newer[0].ID && p.Since.Equal(newer[0].Since) }); i >= 0 {
		older = older[:i]
	}
	return slices.Concat(older, newer)
}

// ArchivePins keeps earlier pins that leave an agent's record.
func (s Store) ArchivePins(id string, pins []core.Pin) error {
	older, err := s.archivedPins(id)
	if err != nil {
		return err
	}
	data, err := codec.Marshal(joinPins(older, pins))
	if err != nil {
		return err
	}
	return home.Write(s.pinsPath(id), data)
}

// AllPins lists every earlier pin of an agent, the oldest first.
func (s Store) AllPins(a core.Agent) []core.Pin {
	older, _ := s.archivedPins(a.ID) // a file that cannot be read is never overwritten, and the record's own pins remain
	return joinPins(older, a.Earlier)
}

// WithAllPins returns copies of some agents that have every earlier pin.
func (s Store) WithAllPins(agents []core.Agent) []core.Agent {
	agents = slices.Clone(agents)
	for i, a := range agents {
		if len(a.Earlier) > 0 {
			agents[i].Earlier = s.AllPins(a)
		}
	}
	return agents
}
