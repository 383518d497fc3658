// Package transcript reads Claude Code's JSONL files. Torn, empty and unknown lines are
// ordinary, and are passed over.
package transcript

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// MaxLine is the longest row that is read. A longer one is passed over without being held in memory.
const MaxLine = 64 << 20

const (
	firstChunk = 16 << 10
	chunk      = 256 << 10
)

var buffers = sync.Pool{New: func() any { return new([chunk]byte) }}

// Line is one row's bytes, valid only during the call that receives it.
type Line struct {
	Bytes      []byte
	Start, End int64
	// Whole is false for a last line that has no newline yet.
	Whole bool
}

// Forward visits the lines from an offset on, until visit returns false.
// It returns the offset after the last whole line that it visited.
func Forward(f io.ReaderAt, from int64, visit func(Line) bool) (int64, error) {
	pooled := buffers.Get().(*[chunk]byte)
	defer buffers.Put(pooled)
	// Most callers want only the first rows, so reads start small.
	buf := pooled[:firstChunk]
	held := 0
	at := from
	skipping := false
	for {
		n, err := f.ReadAt(buf[held:], at+int64(held))
		if err != nil && !errors.Is(err, io.EOF) {
			return from, err
		}
		rest := buf[:held+n]
		for searched := held; ; searched = 0 {
			i := bytes.IndexByte(rest[searched:], '\n')
			if i < 0 {
				break
			}
			i += searched
			line := Line{rest[:i], at, at + int64(i) + 1, true}
			at = line.End
			from = line.End
			rest = rest[i+1:]
			if !skipping && !visit(line) {
				return from, nil
			}
			skipping = false
		}
		if err != nil {
			if len(rest) > 0 && !skipping {
				visit(Line{rest, at, at + int64(len(rest)), false})
			}
			return from, nil
		}
		switch {
		case len(rest) >= MaxLine:
			at += int64(len(rest))
			rest = nil
			skipping = true
		case len(buf) < chunk:
			buf = pooled[:len(buf)*4]
		case len(rest) == len(buf):
			buf = make([]byte, min(len(buf)*4, MaxLine))
		}
		held = copy(buf, rest)
	}
}

// Backward visits the lines before an offset, last first, until visit returns false.
func Backward(f io.ReaderAt, end int64, visit func(Line) bool) error {
	var held []byte
	whole := false
	skipping := false
	for size := int64(firstChunk / 2); end > 0; size = min(size*2, chunk) {
		n := min(max(size, int64(len(held))), end)
		end -= n
		buf := make([]byte, n, int(n)+len(held))
		if _, err := f.ReadAt(buf, end); err != nil {
			return err
		}
		held = append(buf, held...)
		for {
			i := lastNewline(held)
			if i < 0 && end > 0 {
				break
			}
			line := Line{held[i+1:], end + int64(i) + 1, end + int64(len(held)), whole}
			if whole {
				line.End++
			}
			stopped := len(line.Bytes) > 0 && !skipping && !visit(line)
			if stopped || i < 0 {
				return nil
			}
			held = held[:i]
			whole = true
			skipping = false
		}
		if len(held) >= MaxLine {
			held = nil
			skipping = true
		}
	}
	return nil
}

// lastNewline is bytes.LastIndexByte, which is not vectorised, done with IndexByte, which is.
func lastNewline(b []byte) int {
	const block = 1024
	for end := len(b); end > 0; end -= block {
		start := max(end-block, 0)
		if bytes.IndexByte(b[start:end], '\n') >= 0 {
			return start + bytes.LastIndexByte(b[start:end], '\n')
		}
	}
	return -1
}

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

func parsed(visit func(*Row) bool) func(Line) bool {
	row := new(Row)
	return func(line Line) bool { return !row.parse(line) || visit(row) }
}

// Contains reports whether any row has this uuid.
func (f File) Contains(uuid string) (found bool, err error) {
	var row Row
	needle := []byte(uuid)
	_, err = Forward(f, 0, func(line Line) bool {
		found = bytes.Contains(line.Bytes, needle) && row.parse(line) && row.UUID == uuid
		return !found
	})
	return found, err
}
