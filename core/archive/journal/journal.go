// Package journal keeps one Markdown note for each conversation of some substance.
package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/core/codec"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/notify"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/proc"
	"waterbear/transcript"
)

// least is how many messages from a person make a conversation worth a note.
const least = 5

// Journal is a folder of notes.
type Journal struct {
	config.Journal
	Home home.Home
	// Env is the environment for the summary command.
	Env core.Env
}

// Entry is a note that was written.
type Entry struct {
	SessionID string `json:"session_id"`
	Note      string `json:"note"`
	New       bool   `json:"new"`
}

// ErrOff means that no folder is set.
var ErrOff = errors.New(`the journal is off. Turn it on with folder = "~/notes" under [journal] in config.toml`)

// conversation is one transcript on its way to a note.
type conversation struct {
	digest
	print transcript.Fingerprint
	// grew is set when there was something new to read.
	grew bool
	// text is the body that its note should have, if it is worth one.
	text string
}

func (j Journal) state(id string) string {
	return j.Home.Path("journal", home.Tag(j.Folder), id+".json")
}

// Write brings the notes of these transcripts up to date. The notes are written before
// any summary is asked for, so a slow command delays nothing.
func (j Journal) Write(ctx context.Context, paths ...string) ([]Entry, error) {
	if j.Folder == "" {
		return nil, ErrOff
	}
	if err := errors.Join(observe.CheckFolder(j.Folder), home.Private(j.Home.State)); err != nil {
		return nil, fmt.Errorf("the journal cannot be written: %w", err)
	}
	lock, err := proc.AwaitLock(ctx, j.Home.Path("journal.lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	all := make([]conversation, len(paths))
	parallel.Each(len(paths), func(i int) { all[i] = j.read(paths[i]) })

	v := &vault{folder: j.Folder}
	entries := []Entry{}
	var noted []*conversation
	for i := range all {
		c := &all[i]
		if !c.grew {
			continue
		}
		entry, failed := j.write(v, c)
		err = errors.Join(err, failed)
		if entry.Note != "" {
			entries = append(entries, entry)
		}
		if entry.Note != "" || c.Owed {
			noted = append(noted, c)
		}
	}
	err = errors.Join(err, v.saveIndex())
	for _, c := range noted {
		if len(j.Command) > 0 && c.Summarized != c.Messages {
			err = errors.Join(err, j.summarize(ctx, v, c))
		}
	}
	return entries, err
}

func (j Journal) read(path string) (c conversation) {
	f, err := transcript.Open(path)
	if err != nil {
		return c
	}
	defer f.Close()
	if data, err := os.ReadFile(j.state(transcript.ID(path))); err != nil || codec.Unmarshal(data, &c.digest) != nil {
		c.digest = digest{}
	}
	info, err := f.Stat()
	if err != nil {
		return c
	}
	now := home.StampOf(info)
	edited := c.Place.Size > 0 && !c.Place.Holds(f, now)
	if c.Read >= f.Size && !edited && !c.Owed {
		return c
	}
	if c.print, err = f.Fingerprint(); err != nil || c.print.Sidechain {
		return c
	}
	next := c.digest
	if edited {
		next = digest{Note: c.Note, Body: c.Body}
	}
	next.Place = catalog.PlaceOf(f, now)
	next.Born = c.print.Born
	err = next.readFrom(f)
	if edited && !next.revises(c.digest) {
		return c
	}
	c.digest = next
	c.grew = err == nil
	if c.Messages >= least {
		c.text = c.body(c.print)
	}
	return c
}

// write returns an entry without a note if there was nothing to write.
func (j Journal) write(v *vault, c *conversation) (entry Entry, err error) {
	if c.text != "" && c.text != c.Body {
		if entry, err = v.put(c, c.text); err != nil {
			return Entry{}, err
		}
	}
	data, err := codec.Marshal(c.digest)
	return entry, errors.Join(err, home.WriteQuickly(j.state(c.print.ID), data))
}

func (j Journal) summarize(ctx context.Context, v *vault, c *conversation) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(j.Timeout)*time.Second)
	defer cancel()
	plain := c.digest
	plain.Summary = ""
	cmd := notify.Command(ctx, append([]string{"/usr/bin/env"}, j.Command...)) // which looks on the PATH that it is given
	cmd.Stdin = strings.NewReader(plain.body(c.print))
	cmd.Env = j.Env.Strings()
	out, err := cmd.Output()
	c.Owed = err != nil
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, j.Env.Redact(core.Excerpt(string(out)+string(exit.Stderr), 160)))
	}
	if err != nil {
		_, unsaved := j.write(v, c)
		return fmt.Errorf("%s has no new summary, since %s failed: %w", filepath.Base(c.Note), j.Command[0], errors.Join(ctx.Err(), err, unsaved))
	}
	c.Summary = strings.TrimSpace(core.Clean(string(out[:min(len(out), longestAnswer)])))
	c.Summarized = c.Messages
	c.text = c.body(c.print)
	_, err = j.write(v, c)
	return err
}
