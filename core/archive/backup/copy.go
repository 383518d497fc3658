// Package backup protects Claude Code's folder: a copy of each agent's conversation, and a
// git history of what the user wrote.
package backup

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/core/machine/store"
	"waterbear/transcript"
)

// CopyPath is where an agent's copy of a conversation is kept.
func CopyPath(s store.Store, agent, conversation string) string {
	return s.Files(agent, "conversations", conversation+".jsonl")
}

// replacedDir holds the transcripts that restoring from a copy has replaced.
func replacedDir(copyPath string) string { return copyPath + ".replaced" }

// Copier keeps copies of one agent's transcripts. A copy follows a person's edit, and keeps
// whatever an accident takes from the transcript.
type Copier struct {
	mu   sync.Mutex
	last progress
}

// progress is how far the last transcript was copied, so that what is added needs no comparison.
type progress struct {
	copyPath string
	inode    uint64
	read     int64
	before   []byte
	lost     bool
}

// Update brings a transcript's copy up to date. A transcript that is missing is no error.
func (c *Copier) Update(path, copyPath string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.update(path, copyPath)
}

func (c *Copier) update(path, copyPath string) error {
	source, err := transcript.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || source.Size == 0 {
		return err
	}
	// A copy has the time of the transcript that it was last made to equal.
	if same, err := os.Stat(copyPath); err == nil && same.Size() == info.Size() && same.ModTime().Equal(info.ModTime()) {
		return nil
	}
	kept, err := openCopy(copyPath)
	if err != nil {
		return err
	}
	defer kept.Close()

	last := c.last
	c.last = progress{}
	now := progress{copyPath: copyPath, inode: home.Inode(info), read: source.Size}
	grown := last.copyPath == copyPath && last.inode == now.inode && source.Size > last.read
	// Until it is marked, a shorter file that grows may be an edited one that is still being written.
	settled := !last.lost || markedIncomplete(copyPath)
	switch {
	case grown && settled && bytes.Equal(windowBefore(source, last.read), last.before):
		now.lost = last.lost
		err = appendFrom(source, last.read, kept)
	case beginsWith(source, kept):
		err = errors.Join(setIncomplete(copyPath, false), appendFrom(source, kept.Size, kept))
	default:
		err = reconcile(source, kept, &now)
	}
	if err != nil {
		return err
	}
	now.before = windowBefore(source, now.read)
	c.last = now
	if now.lost {
		return nil
	}
	return os.Chtimes(copyPath, time.Time{}, info.ModTime())
}

// appendFrom syncs, since Claude Code does not: after a power cut the copy may be the only whole one.
func appendFrom(source transcript.File, from int64, kept transcript.File) error {
	_, err := io.Copy(kept, io.NewSectionReader(source, from, source.Size-from))
	return errors.Join(err, kept.Sync())
}

// reconcile rewrites a copy whose transcript has changed in another way than by growing.
func reconcile(source, kept transcript.File, now *progress) error {
	c, err := compare(source, kept)
	if err != nil {
		return err
	}
	copyPath := kept.Name()
	if !c.lost {
		// What a person removed must not live on in an older version of ours.
		return errors.Join(replaceWith(copyPath, source), setIncomplete(copyPath, false), os.RemoveAll(replacedDir(copyPath)))
	}
	now.lost = true
	if c.shortened {
		// The copy stays as it is, and the next launch decides. Until then, each change is compared in full.
		now.copyPath = ""
		return nil
	}
	if last := c.source.spans[len(c.source.spans)-1]; !last.Whole && last.Damaged {
		now.read = last.Start
	}
	// A file that is only shorter may be one that an editor is still writing.
	if core.WentOn(c.kept.rows, c.source.rows) || slices.ContainsFunc(c.source.spans, zeroed) {
		if err := setIncomplete(copyPath, true); err != nil {
			return err
		}
	}
	return replace(copyPath, c.writeMerged)
}

func zeroed(s transcript.Span) bool { return s.Damaged && s.Whole }

func setIncomplete(copyPath string, incomplete bool) error {
	switch {
	case incomplete == markedIncomplete(copyPath):
		return nil
	case incomplete:
		return home.Write(incompleteMark(copyPath), nil)
	}
	return os.Remove(incompleteMark(copyPath))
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

// replace writes a private file, whole or not at all.
func replace(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer out.Cleanup() //nolint:errcheck // it does nothing after a successful replace
	if err := write(out); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
}

func replaceWith(path string, from transcript.File) error {
	return replace(path, func(out io.Writer) error {
		_, err := io.CopyN(out, io.NewSectionReader(from, 0, from.Size), from.Size)
		return err
	})
}

// Restore makes a transcript that Lacks something whole again. If there was anything to
// replace, it returns where that is kept. No process may be writing to the transcript.
func (c *Copier) Restore(path, copyPath string, now time.Time) (replaced string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	stamp := home.Stamp(path)
	c.last = progress{}
	if err := c.update(path, copyPath); err != nil || !Lacks(path, copyPath) {
		return "", err
	}
	c.last = progress{}
	if replaced, err = setAside(path, copyPath, now); err != nil {
		return "", err
	}
	kept, err := transcript.Open(copyPath)
	if err != nil {
		return "", err
	}
	defer kept.Close()
	if home.Stamp(path) != stamp {
		return "", errors.New("another process is writing to it")
	}
	if err := replaceWith(path, kept); err != nil {
		return "", err
	}
	return replaced, setIncomplete(copyPath, false)
}

// SetAside moves the copy of a transcript that a person has cut short out of the way, and returns where to.
func (c *Copier) SetAside(copyPath string, now time.Time) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = progress{}
	aside := filepath.Join(copyPath+".before-edit", asideName(now))
	if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
		return "", err
	}
	return aside, os.Rename(copyPath, aside)
}

func asideName(now time.Time) string { return now.UTC().Format("20060102T150405.000") + ".jsonl" }

func setAside(path, copyPath string, now time.Time) (string, error) {
	old, err := transcript.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer old.Close()
	if old.Size == 0 {
		return "", nil
	}
	aside := filepath.Join(replacedDir(copyPath), asideName(now))
	return aside, replaceWith(aside, old)
}
