package backup

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// window is how much of two files is compared for a quick sign that they line up.
const window = 4096

func windowBefore(f io.ReaderAt, end int64) []byte { return transcript.Before(f, end, window) }

// linesUp looks at both ends of the copy, and so misses only a change that keeps the length.
func linesUp(source, kept transcript.File) bool {
	start := min(kept.Size, window)
	return bytes.Equal(windowBefore(source, kept.Size), windowBefore(kept, kept.Size)) &&
		bytes.Equal(windowBefore(source, start), windowBefore(kept, start))
}

// beginsWith compares every byte of the copy.
func beginsWith(source, kept transcript.File) bool {
	if !linesUp(source, kept) {
		return false
	}
	size := min(kept.Size, 256<<10)
	ours := make([]byte, size)
	theirs := make([]byte, size)
	for at := int64(0); at < kept.Size; at += size {
		n, _ := kept.ReadAt(ours, at)
		m, _ := source.ReadAt(theirs[:n], at)
		if n == 0 || !bytes.Equal(ours[:n], theirs[:m]) {
			return false
		}
	}
	return true
}

// indexed is a file with its lines.
type indexed struct {
	transcript.File
	spans []transcript.Span
	rows  []core.Row
}

func index(f transcript.File) (indexed, error) {
	spans, err := f.Index()
	rows := make([]core.Row, len(spans))
	for i, s := range spans {
		rows[i] = core.Row{UUID: s.UUID, Sum: s.Sum, Damaged: s.Damaged}
	}
	return indexed{f, spans, rows}, err
}

// comparison is a transcript beside its copy, row by row.
type comparison struct {
	source, kept    indexed
	lost, shortened bool
}

func compare(source, kept transcript.File) (c comparison, err error) {
	if c.source, err = index(source); err != nil {
		return c, err
	}
	if c.kept, err = index(kept); err != nil {
		return c, err
	}
	c.lost = core.Lost(c.kept.rows, c.source.rows, markedIncomplete(kept.Name()))
	c.shortened = c.lost && !markedIncomplete(kept.Name()) && core.Shortened(c.kept.rows, c.source.rows)
	return c, nil
}

func (c comparison) writeMerged(to io.Writer) error {
	out := bufio.NewWriterSize(to, 64<<10)
	for _, pick := range core.Merge(c.kept.rows, c.source.rows) {
		from := c.source
		if pick.FromCopy {
			from = c.kept
		}
		span := from.spans[pick.Index]
		if _, err := io.CopyN(out, io.NewSectionReader(from, span.Start, span.End-span.Start), span.End-span.Start); err != nil {
			return err
		}
		if !span.Whole {
			_ = out.WriteByte('\n') // Flush reports it
		}
	}
	return out.Flush()
}

// incompleteMark exists once a copy holds both rows that its transcript has lost and rows that
// came after the loss. The gap would otherwise look like a person's edit.
func incompleteMark(copyPath string) string { return copyPath + ".incomplete" }

func markedIncomplete(copyPath string) bool { return home.Exists(incompleteMark(copyPath)) }

// Lacks reports whether a transcript has lost something that its copy can put back.
func Lacks(path, copyPath string) bool { return Compare(path, copyPath).Lacks }

// Compare says how a transcript stands beside its copy.
func Compare(path, copyPath string) core.Comparison {
	kept, err := transcript.Open(copyPath)
	if err != nil {
		return core.Comparison{}
	}
	defer kept.Close()
	source, err := transcript.Open(path)
	if err != nil {
		return core.Comparison{Lacks: kept.Size > 0 && errors.Is(err, fs.ErrNotExist)}
	}
	defer source.Close()
	if linesUp(source, kept) && !markedIncomplete(copyPath) {
		return core.Comparison{}
	}
	c, _ := compare(source, kept) // what cannot be read is not replaced
	return core.Comparison{Lacks: c.lost, Shortened: c.shortened, Written: modified(source), Copied: modified(kept)}
}

func modified(f transcript.File) time.Time {
	info, err := f.Stat()
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
