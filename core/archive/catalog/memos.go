package catalog

import (
	"errors"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// Origins says how a transcript began, and which other surfaces have written to it.
type Origins struct {
	Head transcript.Fingerprint
	transcript.Writers
}

// Origins reads only what is new.
func (c Catalog) Origins(path string) Origins {
	type memo struct {
		Place Place
		Origins
	}
	f, err := transcript.Open(path)
	if err != nil {
		return Origins{}
	}
	defer f.Close()
	m := Load[memo](c.cache("origins", path))
	now := stampOf(f)
	if !m.Place.Holds(f, now) {
		m = memo{}
	}
	from := m.Read
	firstWordsMayCome := m.Head.FirstMessage == "" && from < transcript.FirstWordsReach
	if firstWordsMayCome {
		m.Head, err = f.Head()
	}
	const worthSaving = 256 << 10
	if errors.Join(err, m.Update(f)) == nil && m.Read-from > worthSaving {
		m.Place = PlaceOf(f, now)
		Save(c.cache("origins", path), m)
	}
	return m.Origins
}

// Tail is the state of a transcript's last turn at an offset. That of a long turn is remembered.
func (c Catalog) Tail(f transcript.File, end int64) transcript.Tail {
	type memo struct {
		Place Place
		End   int64
		Tail  transcript.Tail
	}
	const long = 1 << 20
	if end < long {
		tail, _, _ := f.TailAt(end) // what could be read is still news
		return tail
	}
	path := c.cache("tail", f.Name())
	m := Load[memo](path)
	if near := m.End <= end && end-m.End < long; near && m.Place.Holds(f, stampOf(f)) {
		_, _ = f.Rows(m.End, func(r *transcript.Row) bool {
			if r.End <= end {
				m.Tail.Add(r)
			}
			return r.End < end
		})
		return m.Tail
	}
	tail, start, err := f.TailAt(end)
	if err == nil && end-start > long {
		Save(path, memo{PlaceOf(f, stampOf(f)), end, tail})
	}
	return tail
}

// stampOf is zero for a file that cannot be asked, which no memo then matches.
func stampOf(f transcript.File) core.FileStamp {
	info, err := f.Stat()
	if err != nil {
		return core.FileStamp{}
	}
	return home.StampOf(info)
}
