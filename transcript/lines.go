// Package transcript reads Claude Code's JSONL files. Torn, empty and unknown lines are
// ordinary, and are passed over.
package transcript

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// MaxLine is the longest row that is read. A longer one is passed over without being held in memory.
const MaxLine = 64 << 20

const (
	firstChunk = 16 << 10
	chunk      = 256 << 10
)

var buffers = sync.Pool{New: func() any { return new([chunk]byte) }}

// Line is one row, valid only during the call that receives it. One that is longer than a chunk
// is read only as far as it is asked for.
type Line struct {
	Start, End int64
	// Whole is false for a last line that has no newline yet.
	Whole bool
	held  []byte
	file  io.ReaderAt
}

func (l *Line) length() int64 {
	if l.Whole {
		return l.End - l.Start - 1
	}
	return l.End - l.Start
}

func (l *Line) part(from, to int64) []byte {
	if l.held != nil {
		return l.held[from:to]
	}
	part := make([]byte, to-from)
	_, _ = l.file.ReadAt(part, l.Start+from) // a line that has been cut short since is not a row
	return part
}

// Bytes is the line without its newline.
func (l *Line) Bytes() []byte {
	if l.held == nil {
		l.held = l.part(0, l.length())
	}
	return l.held
}

// opening is the part that says what kind of row it is, and closing has Claude Code's last keys.
// Quotes inside text are escaped, so nothing that is said can pass for a key.
func (l *Line) opening() []byte { return l.part(0, min(l.length(), 400)) }
func (l *Line) closing() []byte { return l.part(max(l.length()-512, 0), l.length()) }

// Forward visits the lines from an offset on, until visit returns false.
// It returns the offset after the last whole line that it visited.
func Forward(f io.ReaderAt, from int64, visit func(*Line) bool) (int64, error) {
	pooled := buffers.Get().(*[chunk]byte)
	defer buffers.Put(pooled)
	line := new(Line)
	// buf begins at the offset at, and its first bytes are kept from the last read.
	at := from
	kept := 0
	// Most callers want only the first rows, so reads start small.
	for size := firstChunk; ; size = min(size*4, chunk) {
		n, err := f.ReadAt(pooled[kept:size], at+int64(kept))
		if err != nil && !errors.Is(err, io.EOF) {
			return from, err
		}
		buf := pooled[:kept+n]
		next := func(end int, whole bool) (more bool) {
			*line = Line{Start: from, End: at + int64(end), Whole: whole, file: f}
			if from >= at {
				line.held = buf[from-at:][:line.length()]
			}
			return line.length() >= MaxLine || visit(line)
		}
		for end := kept; ; {
			i := bytes.IndexByte(buf[end:], '\n')
			if i < 0 {
				break
			}
			end += i + 1
			more := next(end, true)
			from = at + int64(end)
			if !more {
				return from, nil
			}
		}
		end := at + int64(len(buf))
		if err != nil {
			if from < end {
				next(len(buf), false)
			}
			return from, nil
		}
		kept = 0
		if end-from <= chunk/2 && from >= at {
			kept = copy(pooled[:], buf[from-at:])
		}
		at = end - int64(kept)
	}
}

// Backward visits the lines before an offset, last first, until visit returns false.
func Backward(f io.ReaderAt, end int64, visit func(*Line) bool) error {
	pooled := buffers.Get().(*[chunk]byte)
	defer buffers.Put(pooled)
	line := new(Line)
	whole := false
	// end is where the text of the next line ends, and unread where the next read does.
	unread := end
	for size := int64(firstChunk / 2); unread > 0; size = min(size*2, chunk) {
		at := max(unread-size, 0)
		buf := pooled[:unread-at]
		if _, err := f.ReadAt(buf, at); err != nil {
			return err
		}
		for {
			i := lastNewline(buf[:min(end, unread)-at])
			if i < 0 && at > 0 {
				break
			}
			*line = Line{Start: at + int64(i) + 1, End: end, Whole: whole, file: f}
			if end <= unread {
				line.held = buf[i+1 : end-at]
			}
			if whole {
				line.End++
			}
			stopped := line.length() > 0 && line.length() < MaxLine && !visit(line)
			if stopped || i < 0 {
				return nil
			}
			end = at + int64(i)
			whole = true
		}
		unread = at
		if end-at <= size/2 { // a short line is read again with those before it
			unread = end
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
