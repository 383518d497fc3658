package transcript

import (
	"bytes"
	"strings"
	"time"
)

// Writer is a surface other than the terminal, and when it last wrote.
type Writer struct {
	Entrypoint string
	Last       time.Time
}

// Writers is who besides the terminal has written to a transcript, up to an offset.
type Writers struct {
	Read int64
	List []Writer
}

var (
	entrypointKey = []byte(`"entrypoint"`)
	terminalValue = []byte(`"cli"`)
)

// Update reads what has been added to the file. Only the last row of each run by one
// surface is parsed, so this goes at close to the speed of the disk.
func (w *Writers) Update(f File) (err error) {
	if w.Read > f.Size {
		*w = Writers{}
	}
	var run struct {
		value      string
		start, end int64
	}
	note := func() {
		if run.end > 0 {
			_, _ = f.Rows(run.start, func(r *Row) bool { w.Note(r); return r.End < run.end })
		}
	}
	w.Read, err = Forward(f, w.Read, func(line *Line) bool {
		if value := entrypointOf(line); value != nil && !bytes.Equal(value, terminalValue) {
			if string(value) != run.value {
				note()
				run.value = string(value)
			}
			run.start = line.Start
			run.end = line.End
		}
		return true
	})
	note()
	return err
}

// entrypointOf finds the quoted value of a line's entrypoint key, which is usually among the last.
func entrypointOf(line *Line) []byte {
	_, value, found := bytes.Cut(line.closing(), entrypointKey)
	if !found && line.shape() != bulkyRow {
		_, value, _ = bytes.Cut(line.Bytes(), entrypointKey)
	}
	value = bytes.TrimLeft(value, ": ")
	if len(value) == 0 {
		return nil
	}
	return value[:bytes.IndexByte(value[1:], '"')+2]
}

// Note takes one row into account.
func (w *Writers) Note(r *Row) {
	if r.Entrypoint == "" || r.Entrypoint == "cli" {
		return
	}
	for i := range w.List {
		if known := &w.List[i]; known.Entrypoint == r.Entrypoint {
			if t := r.Time(); t.After(known.Last) {
				known.Last = t
			}
			return
		}
	}
	w.List = append(w.List, Writer{strings.Clone(r.Entrypoint), r.Time()})
}
