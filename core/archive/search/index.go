// Package search finds words in conversations. Its index holds no text, only which parts of a
// transcript cannot have a word. Every hit is read from the transcript itself, so none is stale.
package search

import (
	"os"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// Each block covers about blockText bytes of what was said, with a filter of filterBits.
const (
	blockText  = 12 << 10
	filterBits = 1 << 14
	filterSize = filterBits / 8
)

// index is what is known of one transcript.
type index struct {
	Name           string
	Inode          uint64
	Size, Modified int64
	// Ends are the offsets at which its blocks end, and Seal identifies the bytes before the last.
	Ends []int64
	Seal uint32
	// Filters has a bit, in each block's part, for every three and four bytes that were said there.
	Filters []byte
}

func bitOf(gram uint32) uint32 { return gram * 0x9e3779b1 >> 18 }

// grams visits the bits of a folded text.
func grams(text []byte, visit func(bit uint32)) {
	var last uint32
	for i, b := range text {
		last = last<<8 | uint32(b)
		if i >= 2 {
			visit(bitOf(last & 0xffffff))
		}
		if i >= 3 {
			visit(bitOf(last))
		}
	}
}

func bitsOf(term string) (bits []uint32) {
	grams([]byte(term), func(bit uint32) { bits = append(bits, bit) })
	return bits
}

// mayHave reports whether a block could hold a term with these bits.
func (x *index) mayHave(block int, bits []uint32) bool {
	filter := x.Filters[block*filterSize:]
	return !slices.ContainsFunc(bits, func(bit uint32) bool { return filter[bit/8]&(1<<(bit%8)) == 0 })
}

func (x *index) start(block int) int64 {
	if block == 0 {
		return 0
	}
	return x.Ends[block-1]
}

// update reads what has been added to a transcript, or all of one that was edited. It reports whether it had to.
func (x *index) update(path string) (changed bool) {
	info, err := os.Stat(path)
	if err != nil || len(x.Filters) != len(x.Ends)*filterSize {
		*x = index{Name: x.Name}
	}
	if err != nil {
		return true
	}
	sameFile := home.Inode(info) == x.Inode
	if sameFile && info.Size() == x.Size && info.ModTime().UnixNano() == x.Modified {
		return false
	}
	f, err := transcript.Open(path)
	if err != nil {
		*x = index{Name: x.Name}
		return true
	}
	defer f.Close()
	kept := max(len(x.Ends)-1, 0) // the last block is not full, and may end in half a row
	if grown := sameFile && f.Size > x.Size && f.Seal(x.Size) == x.Seal; !grown {
		kept = 0
	}
	*x = index{x.Name, home.Inode(info), f.Size, info.ModTime().UnixNano(), x.Ends[:kept], f.Seal(f.Size), x.Filters[:kept*filterSize]}
	x.extend(f)
	return true
}

func (x *index) extend(f transcript.File) {
	var filter [filterSize]byte
	var folded []byte
	var filled int
	var last int64
	endBlock := func(end int64) {
		x.Ends = append(x.Ends, end)
		x.Filters = append(x.Filters, filter[:]...)
		filter = [filterSize]byte{}
		filled = 0
	}
	_, err := f.Said(x.start(len(x.Ends)), f.Size, false, func(m transcript.Message, end int64) bool {
		if filled >= blockText && end != last {
			endBlock(last)
		}
		folded = core.Fold(folded[:0], m.Text)
		grams(folded, func(bit uint32) { filter[bit/8] |= 1 << (bit % 8) })
		filled += len(folded)
		last = end
		return true
	})
	endBlock(f.Size)
	if err != nil {
		x.Inode = 0 // so that it is read again
	}
}
