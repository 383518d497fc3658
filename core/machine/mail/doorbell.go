package mail

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// cursor is how far a doorbell has been copied into the box.
type cursor struct {
	Path   string `json:"path"`
	Inode  uint64 `json:"inode"`
	Offset int64  `json:"offset"`
	// Sum is of the bytes before Offset. It shows a file that was emptied and filled again.
	Sum string `json:"sum"`
	// Lone is set while the file is one line, and Modified is then its time. Writing that
	// same line over it, as `echo ding >FILE` does, changes nothing else.
	Lone     bool  `json:"lone,omitzero"`
	Modified int64 `json:"modified,omitzero"`
}

// OffsetFile holds the number of a doorbell's bytes that have been delivered.
func OffsetFile(doorbell string) string { return doorbell + ".offset" }

// publish is for the user's scripts. The box does not depend on it.
func (c cursor) publish(offset int64) {
	_ = home.WriteQuickly(OffsetFile(c.Path), strconv.AppendInt(nil, offset, 10))
}

func sumBefore(f *os.File, offset int64) string {
	const window = 256
	return home.Tag(string(transcript.Before(f, min(offset, window), window)) + string(transcript.Before(f, offset, window)))
}

// Close lets go of the doorbell.
func (b *Box) Close() {
	if b.bell != nil {
		_ = b.bell.Close()
		b.bell = nil
	}
}

// Forget closes a doorbell for good, and removes its offset.
func (b *Box) Forget(doorbell string) {
	b.Close()
	if doorbell != "" {
		_ = os.Remove(OffsetFile(doorbell))
	}
}

// Collect queues the doorbell's new whole lines.
func (b *Box) Collect(doorbell string) error {
	before := b.Bell
	b.Unfinished = false
	if doorbell != b.Bell.Path {
		b.Close()
		b.rewind(cursor{Path: doorbell})
	}
	if doorbell != b.asked || b.asking == nil {
		b.asked = doorbell
		b.asking = new(atomic.Bool)
	}
	if doorbell == "" && b.Bell == before {
		return nil
	}
	info, missing := b.stat(doorbell)
	if errors.Is(missing, errNoAnswer) {
		b.Bell = before
		return missing
	}
	if b.bell != nil {
		// A file that was rotated away is read to its end before the new one is begun.
		if done := b.drain(); done && missing == nil && home.Inode(info) != b.Bell.Inode {
			b.Close()
		}
	}
	if b.bell == nil && missing == nil && info.Mode().IsRegular() {
		f, err := os.Open(doorbell)
		if err != nil {
			return err
		}
		b.bell = f
		if doorbell != before.Path {
			b.Bell.Offset = startOf(doorbell, info.Size())
			b.Bell.Sum = sumBefore(f, b.Bell.Offset)
			b.Bell.publish(b.Bell.Offset)
		}
		b.Bell.Inode = home.Inode(info)
		b.drain()
	}
	if b.Bell == before {
		return nil
	}
	return b.Save()
}

var errNoAnswer = errors.New("its folder does not answer, as on a network mount that is down")

// stat gives up on a file system that hangs, so that the agent is still looked after. It does not
// ask again until the first question has come back.
func (b *Box) stat(doorbell string) (os.FileInfo, error) {
	asking := b.asking
	if !asking.CompareAndSwap(false, true) {
		return nil, errNoAnswer
	}
	type answer struct {
		info os.FileInfo
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		info, err := os.Stat(doorbell)
		asking.Store(false)
		answered <- answer{info, err}
	}()
	select {
	case a := <-answered:
		return a.info, a.err
	case <-time.After(time.Second):
		return nil, errNoAnswer
	}
}

// startOf is where a doorbell that is new to us begins: at its stored offset, or else at its end.
func startOf(doorbell string, size int64) int64 {
	text, _ := os.ReadFile(OffsetFile(doorbell))
	offset, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	switch {
	case err != nil || offset < 0:
		return size
	case offset > size:
		return 0
	}
	return offset
}

func (b *Box) rewind(to cursor) {
	b.Bell = to
	for i := range b.Rings {
		b.Rings[i].End = 0
	}
}

// drain reports whether it reached the end. A file that an editor saved anew keeps its place,
// since the bytes before the offset are the same.
func (b *Box) drain() bool {
	c := &b.Bell
	edited := c.Offset > 0 && sumBefore(b.bell, c.Offset) != c.Sum
	if edited || b.rewritten() {
		b.rewind(cursor{Path: c.Path, Inode: c.Inode})
	}
	defer func() {
		c.Sum = sumBefore(b.bell, c.Offset)
		c.Modified = b.modified()
	}()
	if info, err := b.bell.Stat(); err != nil || info.Size() == c.Offset {
		return true
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(b.bell, c.Offset, 1<<62), core.MaxText+len("\r\n"))
	for !b.full() {
		text, size, ok := nextLine(lines)
		if !ok {
			b.Unfinished = size > 0
			return true
		}
		c.Lone = c.Offset == 0
		c.Offset += size
		if text != "" {
			b.Rings = append(b.Rings, Ring{Text: core.RingPrefix + text, End: c.Offset})
		}
	}
	return false
}

// modified is the time of a doorbell that is one line and no more, or else 0.
func (b *Box) modified() int64 {
	if info, err := b.bell.Stat(); err == nil && b.Bell.Lone && info.Size() == b.Bell.Offset {
		return info.ModTime().UnixNano()
	}
	return 0
}

func (b *Box) rewritten() bool {
	changed := func() bool { now := b.modified(); return now != 0 && b.Bell.Modified != 0 && now != b.Bell.Modified }
	if changed() {
		time.Sleep(5 * time.Millisecond) // an append changes the time just before the size
	}
	return changed()
}

// nextLine reads a whole line, and gives its size on disk.
func nextLine(lines *bufio.Reader) (text string, size int64, whole bool) {
	line, err := lines.ReadSlice('\n')
	size = int64(len(line))
	line = bytes.Clone(line)
	long := errors.Is(err, bufio.ErrBufferFull)
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = lines.ReadSlice('\n')
		size += int64(len(more))
	}
	if err != nil {
		return "", size, false
	}
	valid := utf8.Valid(line)
	line, _ = unicode.UTF8BOM.NewDecoder().Bytes(line)
	text = strings.TrimSpace(core.Clean(string(line)))
	if long {
		text = strings.TrimRight(text, "\uFFFD") + fmt.Sprintf(" [cut at %d KB; the line has %d bytes]", core.MaxText>>10, size)
	} else if !valid {
		text += " [the doorbell file is not UTF-8, so some characters were lost]"
	}
	return text, size, true
}
