// Package search finds words in conversations. Its index holds no text, only which parts of a
// transcript cannot have a word. Every hit is read from the transcript itself, so none is stale.
package search

import (
	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/transcript"
)

// blockText is about how many bytes of what was said share one filter.
const blockText = 12 << 10

// index is what is known of one transcript.
type index struct {
	Path string
	catalog.Place
	// Ends are the offsets at which its blocks end, and Slots where their filters are.
	Ends  []int64
	Slots []int
}

// span is a part of a transcript.
type span struct{ from, to int64 }

func (x *index) end() int64 {
	if len(x.Ends) == 0 {
		return 0
	}
	return x.Ends[len(x.Ends)-1]
}

// spans lists the blocks whose slots pass, and what has not been indexed up to a size.
func (x *index) spans(pass slotSet, size int64) (all []span) {
	var from int64
	for i, to := range x.Ends {
		if pass.has(x.Slots[i]) {
			all = append(all, span{from, to})
		}
		from = to
	}
	if from < size {
		all = append(all, span{from, size})
	}
	return all
}

// holds reports whether its blocks are still those of the transcript.
func (x *index) holds(now core.FileStamp) bool {
	if now == x.FileStamp {
		return true
	}
	f, err := transcript.Open(x.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	return x.GrewInto(f, now)
}

// extend adds the whole rows up to a stamp's size. What cannot be read stays unindexed.
func (x *index) extend(filters *filters, now core.FileStamp) {
	f, err := transcript.Open(x.Path)
	if err != nil {
		return
	}
	defer f.Close()
	x.Place = catalog.PlaceOf(f, now)
	slot := filters.take()
	var folded []byte
	var filled int
	var last int64
	endBlock := func(end int64) {
		x.Ends = append(x.Ends, end)
		x.Slots = append(x.Slots, slot)
	}
	read, _ := f.Said(x.end(), now.Size, transcript.Sieve{}, func(m transcript.Message, end int64) bool {
		if filled >= blockText && end != last {
			endBlock(last)
			slot = filters.take()
			filled = 0
		}
		folded = core.Fold(folded[:0], m.Text)
		filters.add(slot, folded)
		filled += len(folded)
		last = end
		return true
	})
	endBlock(read)
}
