// Package backup protects Claude Code's folder: a copy of each agent's conversation, and a
// git history of what the user wrote.
package backup

import (
	"bufio"
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"

	"waterbear/core/store"
	"waterbear/transcript"
)

// CopyPath is where an agent's copy of a conversation is kept.
func CopyPath(s store.Store, agent, conversation string) string {
	return s.Files(agent, "conversations", conversation+".jsonl")
}

// Copier keeps copies of one agent's transcripts. A copy is only ever appended to.
type Copier struct {
	mu sync.Mutex
	// A transcript that was deleted and begun again no longer lines up with its copy,
	// so the place reached in it is remembered, with the bytes before that place.
	copy   string
	read   int64
	before []byte
}

// window is how much of two files is compared to see that they line up.
const window = 4096

func slice(f io.ReaderAt, end int64) []byte {
	data := make([]byte, min(end, window))
	n, _ := f.ReadAt(data, end-int64(len(data)))
	return data[:n]
}

// begins reports whether the transcript starts with the copy.
func begins(source, kept transcript.File) bool {
	start := min(kept.Size, window)
	return bytes.Equal(slice(source, kept.Size), slice(kept, kept.Size)) && bytes.Equal(slice(source, start), slice(kept, start))
}

// Update adds a transcript's new rows to its copy. A transcript that is missing is no error.
func (c *Copier) Update(path, copyPath string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.update(path, copyPath)
	return err
}

// update reports whether the transcript holds everything that the copy does.
func (c *Copier) update(path, copyPath string) (whole bool, err error) {
	source, err := transcript.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer source.Close()
	kept, err := openCopy(copyPath)
	if err != nil {
		return false, err
	}
	defer kept.Close()

	from, known := kept.Size, map[uint64]int(nil)
	switch whole = begins(source, kept); {
	case whole:
	case c.copy == copyPath && bytes.Equal(slice(source, c.read), c.before):
		from = c.read
	default:
		from = 0
		if known, err = lineCounts(kept); err != nil {
			return false, err
		}
	}
	out := bufio.NewWriterSize(kept, 64<<10)
	if !whole && !bytes.HasSuffix(slice(kept, kept.Size), []byte("\n")) {
		_ = out.WriteByte('\n')
	}
	read, err := transcript.Forward(source, from, func(line transcript.Line) bool {
		if known != nil {
			if sum := maphash.Bytes(seed, line.Bytes); known[sum] > 0 {
				known[sum]--
				return true
			}
		}
		if line.Whole {
			_, _ = out.Write(line.Bytes) // a bufio.Writer keeps its first error for Flush
			_ = out.WriteByte('\n')
		}
		return true
	})
	// Claude Code does not sync its transcripts, so after a power cut the copy may be the only whole one.
	if err = errors.Join(err, out.Flush(), kept.Sync()); err != nil {
		c.copy = ""
		return whole, err
	}
	c.copy, c.read, c.before = copyPath, read, slice(source, read)
	return whole, nil
}

var seed = maphash.MakeSeed()

func lineCounts(f transcript.File) (map[uint64]int, error) {
	counts := map[uint64]int{}
	_, err := transcript.Forward(f, 0, func(line transcript.Line) bool {
		counts[maphash.Bytes(seed, line.Bytes)]++
		return true
	})
	return counts, err
}

func openCopy(path string) (transcript.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return transcript.File{}, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return transcript.File{}, err
	}
	size, err := f.Seek(0, io.SeekEnd)
	return transcript.File{File: f, Size: size}, err
}

// Lacks reports whether a transcript is missing, or does not begin with its copy.
func Lacks(path, copyPath string) bool {
	kept, err := transcript.Open(copyPath)
	if err != nil {
		return false
	}
	defer kept.Close()
	source, err := transcript.Open(path)
	if err != nil {
		return kept.Size > 0 && errors.Is(err, fs.ErrNotExist)
	}
	defer source.Close()
	return !begins(source, kept)
}

// Restore makes a transcript that Lacks something whole again: the copy, then any rows that
// only the transcript has. No process may be writing to it.
func (c *Copier) Restore(path, copyPath string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if whole, err := c.update(path, copyPath); whole || err != nil {
		return err
	}
	kept, err := os.Open(copyPath)
	if err != nil {
		return err
	}
	defer kept.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer out.Cleanup() //nolint:errcheck // it does nothing after a successful replace
	if _, err := io.Copy(out, kept); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
}
