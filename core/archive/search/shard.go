package search

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/goccy/go-json"
)

// shard is one file of the index: a line with a sum and the list of its transcripts, and then the rows of their filters.
type shard struct {
	// Width is how many bytes of slots a row has.
	Width   int
	Indexes []*index
	rows    *io.SectionReader
}

// readShard returns an empty one for a file that is missing or damaged.
func readShard(f io.ReaderAt) (s shard) {
	line, err := bufio.NewReaderSize(io.NewSectionReader(f, 0, math.MaxInt64), 32<<10).ReadBytes('\n')
	sum, list, _ := bytes.Cut(line, []byte(" "))
	if err != nil || string(sum) != fmt.Sprint(crc32.ChecksumIEEE(list)) || json.Unmarshal(list, &s) != nil {
		return shard{}
	}
	s.rows = io.NewSectionReader(f, int64(len(line)), int64(filterBits*rowSize(s.Width)))
	return s
}

// passing is the slots that have all of some bits. ok is false if a row is damaged.
func (s shard) passing(bits []int) (pass slotSet, ok bool) {
	pass = bytes.Repeat([]byte{0xff}, s.Width)
	row := make([]byte, rowSize(s.Width))
	for i := 0; i < len(bits) && s.Width > 0; i++ {
		_, err := s.rows.ReadAt(row, int64(bits[i]*len(row)))
		slots, ok := intact(row)
		if err != nil || !ok {
			return bytes.Repeat([]byte{0xff}, s.Width), false
		}
		for j := range pass {
			pass[j] &= slots[j]
		}
	}
	return pass, true
}

// mostUnindexed is how many new bytes of a shard are searched directly, before it is worth rewriting.
const mostUnindexed = 256 << 10

// align gives the shard one index for each conversation, and reports whether it should be rewritten:
// for what is new, or to forget what was deleted or edited.
func (s *shard) align(members []*searched) (behind bool) {
	known := make(map[string]*index, len(s.Indexes))
	for _, x := range s.Indexes {
		known[x.Path] = x
	}
	s.Indexes = s.Indexes[:0]
	var unindexed int64
	for _, c := range members {
		x := known[c.Path]
		if x != nil && x.holds(c.File) {
			delete(known, c.Path)
		} else {
			x = &index{Path: c.Path}
		}
		s.Indexes = append(s.Indexes, x)
		unindexed += c.File.Size - x.Size
	}
	return len(known) > 0 || unindexed > mostUnindexed
}

// update indexes what is new in an aligned shard, and returns its file.
func (s *shard) update(ctx context.Context, members []*searched, indexed func()) []byte {
	kept := make(slotSet, s.Width)
	for i, x := range s.Indexes {
		if last := len(x.Ends) - 1; last >= 0 && x.FileStamp != members[i].File { // its last block is not full
			x.Ends = x.Ends[:last]
			x.Slots = x.Slots[:last]
		}
		for _, slot := range x.Slots {
			kept[slot/8] |= 1 << (slot % 8)
		}
	}
	filters, ok := readFilters(bufio.NewReaderSize(s.rows, 64<<10), kept)
	for i, x := range s.Indexes {
		if !ok {
			*x = index{Path: x.Path}
		}
		if ctx.Err() == nil && x.FileStamp != members[i].File {
			x.extend(filters, members[i].File)
		}
		indexed()
	}
	s.Indexes = slices.DeleteFunc(s.Indexes, func(x *index) bool { return len(x.Ends) == 0 })
	s.Width = len(filters.columns)
	list, _ := json.Marshal(s) // it has only numbers and text
	list = append(list, '\n')
	return filters.appendRows(fmt.Appendf(nil, "%d %s", crc32.ChecksumIEEE(list), list))
}
