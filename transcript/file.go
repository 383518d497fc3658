package transcript

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

// File is an open transcript.
type File struct {
	*os.File
	Size int64
}

// Open opens a transcript for reading.
func Open(path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return File{}, errors.Join(err, f.Close())
	}
	return File{f, size}, nil
}

// Rows visits the rows from an offset on, until visit returns false.
func (f File) Rows(from int64, visit func(*Row) bool) (int64, error) {
	return Forward(f, from, parsed(visit))
}

// RowsBack visits the rows from the last to the first, until visit returns false.
func (f File) RowsBack(visit func(*Row) bool) error { return Backward(f, f.Size, parsed(visit)) }

func parsed(visit func(*Row) bool) func(*Line) bool {
	row := new(Row)
	return func(line *Line) bool { return !row.parse(line) || visit(row) }
}

// Contains reports whether any row has this uuid.
func (f File) Contains(uuid string) (found bool, err error) {
	var row Row
	needle := []byte(uuid)
	_, err = Forward(f, 0, func(line *Line) bool {
		found = bytes.Contains(line.Bytes(), needle) && row.parse(line) && row.UUID == uuid
		return !found
	})
	return found, err
}

// WholeEnd is where the last line that has its newline ends.
func (f File) WholeEnd() int64 {
	var end int64
	last := []byte{0}
	if _, err := f.ReadAt(last, f.Size-1); err == nil && last[0] == '\n' {
		return f.Size
	}
	_ = Backward(f, f.Size, func(line *Line) bool { // what cannot be read is read from the start
		end = line.Start
		return false
	})
	return end
}

// Before returns up to n bytes that end at an offset. A file that is shorter gives fewer.
func Before(f io.ReaderAt, end, n int64) []byte {
	data := make([]byte, min(end, n))
	read, _ := f.ReadAt(data, end-int64(len(data)))
	return data[:read]
}

// Seal identifies the first rows, and the bytes just before an offset, which an edit would shift.
func (f File) Seal(offset int64) uint32 {
	const head, last = 8 << 10, 1 << 10
	return crc32.Update(crc32.ChecksumIEEE(Before(f, min(offset, head), head)), crc32.IEEETable, Before(f, offset, last))
}
