package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"waterbear/core"
	"waterbear/core/codec"
)

// maxLog is the size at which a log is set aside. One older part is kept.
const maxLog = 1 << 20

// Log is a file that is appended to and rotates.
type Log string

// Write implements io.Writer.
func (l Log) Write(p []byte) (int, error) {
	path := string(l)
	if info, err := os.Stat(path); err == nil && info.Size() >= maxLog {
		if err := os.Rename(path, path+".1"); err != nil {
			return 0, err
		}
	}
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := f.Write(p)
	return n, errors.Join(err, f.Close())
}

func (s Store) history(id string) string { return s.Files(id, "history.jsonl") }

// Record adds an event to an agent's history.
func (s Store) Record(id string, e core.Event) error {
	if err := os.MkdirAll(filepath.Dir(s.history(id)), 0o700); err != nil {
		return err
	}
	return codec.WriteLine(Log(s.history(id)), e)
}

// History returns an agent's last n events, oldest first.
func (s Store) History(a core.Agent, n int) ([]core.Event, error) {
	var lines [][]byte
	for _, path := range []string{s.history(a.ID), s.history(a.ID) + ".1"} {
		if len(lines) >= n {
			break
		}
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		lines = append(bytes.FieldsFunc(data, func(r rune) bool { return r == '\n' }), lines...)
	}
	events := []core.Event{}
	for _, line := range lines[max(len(lines)-n, 0):] {
		var e core.Event
		if codec.Unmarshal(line, &e) == nil {
			e.Agent = core.Text(a.Name)
			events = append(events, e)
		}
	}
	return events, nil
}
