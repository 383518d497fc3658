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
	w.Read, err = Forward(f, w.Read, func(line Line) bool {
		if value := entrypointOf(line.Bytes); value != nil && !bytes.Equal(value, terminalValue) {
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

// entrypointOf finds the quoted value of a line's last entrypoint key. Quotes inside text
// are escaped, so a message that mentions the key cannot match.
func entrypointOf(line []byte) []byte {
	const usual = 512 // Claude Code writes it among the last keys
	if bytes.HasPrefix(line, bulky[0]) {
		return nil
	}
	end := line[max(len(line)-usual, 0):]
	if i := bytes.Index(end, entrypointKey); i >= 0 {
		line = end[i:]
	} else if i := bytes.Index(line, entrypointKey); i >= 0 {
		line = line[i:]
	} else {
		return nil
	}
	value := bytes.TrimLeft(line[len(entrypointKey):], ": ")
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
