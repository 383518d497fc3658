package search

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// A filter has a bit for every three and four bytes that were said in its block.
const filterBits = 1 << 14

func bitOf(gram uint32) uint32 { return gram * 0x9e3779b1 >> 18 }

// column holds the filters of eight slots: each byte has one bit of each.
type column [filterBits]byte

func (c *column) mark(folded []byte, mask byte) {
	var last uint32
	for i, b := range folded {
		last = last<<8 | uint32(b)
		if i >= 2 {
			c[bitOf(last&0xffffff)] |= mask
		}
		if i >= 3 {
			c[bitOf(last)] |= mask
		}
	}
}

// bitsOf lists the bits that a block must have to hold a term.
func bitsOf(term string) (bits []int) {
	var c column
	c.mark([]byte(term), 1)
	for bit, set := range &c {
		if set != 0 {
			bits = append(bits, bit)
		}
	}
	return bits
}

// slotSet has a bit for each slot.
type slotSet []byte

func (s slotSet) has(slot int) bool { return s[slot/8]&(1<<(slot%8)) != 0 }

// filters are those of a shard, while it is being changed.
type filters struct {
	columns []*column
	free    []int
}

// take returns an empty slot.
func (f *filters) take() int {
	if len(f.free) == 0 {
		for i := range 8 {
			f.free = append(f.free, len(f.columns)*8+i)
		}
		f.columns = append(f.columns, new(column))
	}
	slot := f.free[0]
	f.free = f.free[1:]
	return slot
}

func (f *filters) add(slot int, folded []byte) { f.columns[slot/8].mark(folded, 1<<(slot%8)) }

// A row has one bit of every slot, and then a sum, so that a query reads a few rows and no more.
const sumSize = 4

func rowSize(width int) int { return width + sumSize }

func intact(row []byte) (slots slotSet, ok bool) {
	width := len(row) - sumSize
	return row[:width], crc32.ChecksumIEEE(row[:width]) == binary.LittleEndian.Uint32(row[width:])
}

// appendRows writes the filters as they are stored.
func (f *filters) appendRows(to []byte) []byte {
	to = slices.Grow(to, filterBits*rowSize(len(f.columns)))
	for bit := range filterBits {
		start := len(to)
		for _, c := range f.columns {
			to = append(to, c[bit])
		}
		to = binary.LittleEndian.AppendUint32(to, crc32.ChecksumIEEE(to[start:]))
	}
	return to
}

// readFilters reads stored rows. The slots that are not kept are emptied, and free.
func readFilters(rows io.Reader, kept slotSet) (f *filters, ok bool) {
	f = &filters{}
	for slot := range len(kept) * 8 {
		if slot%8 == 0 {
			f.columns = append(f.columns, new(column))
		}
		if !kept.has(slot) {
			f.free = append(f.free, slot)
		}
	}
	row := make([]byte, rowSize(len(kept)))
	for bit := 0; bit < filterBits && len(kept) > 0; bit++ {
		_, err := io.ReadFull(rows, row)
		slots, ok := intact(row)
		if err != nil || !ok {
			return &filters{}, false
		}
		for i, c := range f.columns {
			c[bit] = slots[i] & kept[i]
		}
	}
	return f, true
}
