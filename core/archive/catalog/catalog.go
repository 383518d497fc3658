// Package catalog finds and fingerprints conversations, with caches that can be deleted at any time.
package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// Catalog is the conversations of one Claude Code folder.
type Catalog struct {
	Home   home.Home
	Claude claude.Dir
}

// Entry is one transcript.
type Entry struct {
	Name           string
	Size, Modified int64
	transcript.Fingerprint
	// Read is false until the fingerprint has been taken.
	Read   bool
	folder string
}

// Path is the transcript's file.
func (e Entry) Path() string { return filepath.Join(e.folder, e.Name) }

// Updated is when the conversation last had a message, or else when its file changed.
func (e Entry) Updated() time.Time {
	if e.Spoke.IsZero() {
		return time.Unix(0, e.Modified)
	}
	return e.Spoke
}

func (e Entry) relative() core.Relative {
	return core.Relative{ID: e.ID, Entrypoint: e.Entrypoint, Born: e.Born, Spoke: e.Spoke, Evidence: core.Evidence(e.Evidence)}
}

// Fingerprint reads one transcript's fingerprint.
func Fingerprint(path string) (transcript.Fingerprint, error) {
	f, err := transcript.Open(path)
	if err != nil {
		return transcript.Fingerprint{}, err
	}
	defer f.Close()
	return f.Fingerprint()
}

// folder lists one project's conversations that changed after since.
func (c Catalog) folder(dir string, since time.Time) []Entry {
	files, _ := os.ReadDir(dir)
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return f.IsDir() || !strings.HasSuffix(f.Name(), ".jsonl") })
	if len(files) == 0 {
		return nil
	}
	cached := Load[[]Entry](c.cache("folder", dir))
	entries := make([]Entry, len(files))
	stale := make([]bool, len(files))
	parallel.Each(len(files), func(i int) {
		info, err := os.Stat(filepath.Join(dir, files[i].Name()))
		e := Entry{Name: files[i].Name(), folder: dir}
		if err == nil {
			e.Size = info.Size()
			e.Modified = info.ModTime().UnixNano()
		}
		at, ok := slices.BinarySearchFunc(cached, e.Name, func(e Entry, name string) int { return cmp.Compare(e.Name, name) })
		if ok && cached[at].Read && cached[at].Size == e.Size && cached[at].Modified == e.Modified {
			e.Fingerprint = cached[at].Fingerprint
			e.Read = true
		} else if err == nil && !info.ModTime().Before(since) {
			c.read(&e)
			stale[i] = true
		}
		entries[i] = e
	})
	if slices.Contains(stale, true) {
		Save(c.cache("folder", dir), entries)
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return !e.Read || e.Sidechain })
}

func (c Catalog) read(e *Entry) {
	var err error
	e.Fingerprint, err = Fingerprint(e.Path())
	e.Read = err == nil
	source := core.Evidence(e.Evidence).Source()
	if source == "" || e.Sidechain || e.Evidence.ForkedFrom != "" {
		return
	}
	// A copy and a hand-over both name another transcript. Only the copy's first row is in it.
	e.Evidence.Shared = contains(filepath.Join(e.folder, filepath.Base(source)+".jsonl"), e.Evidence.Root)
}

func contains(path, uuid string) bool {
	f, err := transcript.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	found, _ := f.Contains(uuid)
	return found && uuid != ""
}

// All lists every conversation that changed after since, the newest first.
func (c Catalog) All(since time.Time) []Entry {
	projects, _ := os.ReadDir(c.Claude.Projects())
	folders := make([][]Entry, len(projects))
	parallel.Each(len(projects), func(i int) {
		folders[i] = c.folder(filepath.Join(c.Claude.Projects(), projects[i].Name()), since)
	})
	all := slices.Concat(folders...)
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Or(b.Updated().Compare(a.Updated()), cmp.Compare(a.ID, b.ID)) })
	return all
}

func relatives(entries []Entry) []core.Relative {
	all := make([]core.Relative, len(entries))
	for i, e := range entries {
		all[i] = e.relative()
	}
	return all
}

// Conversations describes every conversation that is not empty, with its lineage and its agent.
func (c Catalog) Conversations(chats []core.DesktopChat, agents []core.Agent) []core.Conversation {
	return describe(c.All(time.Time{}), chats, agents)
}

// Copies describes the conversations in a folder of our copies.
func (c Catalog) Copies(folder string, agents []core.Agent) []core.Conversation {
	return describe(c.folder(folder, time.Time{}), nil, agents)
}

func describe(entries []Entry, chats []core.DesktopChat, agents []core.Agent) []core.Conversation {
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !e.Messages })
	owners := map[string]core.Text{}
	for _, a := range agents {
		owners[a.Pin.ID] = core.Text(a.Name)
	}
	family := core.FamilyOf(relatives(entries), chats)
	list := make([]core.Conversation, len(entries))
	for i, e := range entries {
		descent := family[e.ID]
		if descent.Relation == core.Related {
			descent.Relation = core.Fork // it is treated as one: the pin does not follow it
		}
		list[i] = core.Conversation{
			SessionID: e.ID, Dir: core.Text(e.Dir), Title: core.Text(core.Line(e.Title)),
			Origin: core.SurfaceOf(e.Entrypoint).Origin(), Entrypoint: core.Text(e.Entrypoint),
			Born: core.At(e.Born), FirstMessage: core.Text(core.Line(cmp.Or(e.Opening, e.FirstMessage))), Path: e.Path(), Updated: core.At(e.Updated()),
			Agent: owners[e.ID], Parent: core.Text(descent.Parent), Relation: core.Text(descent.Relation),
		}
	}
	return list
}

// Tip follows the continuations of the conversation at path. They are written beside it and
// after its last message, so no other transcript is opened.
func (c Catalog) Tip(path string, pin core.Pin, chats []core.DesktopChat) core.Tip {
	own, err := Fingerprint(path)
	if err != nil {
		return core.Tip{From: pin.ID}
	}
	const skew = time.Minute
	entries := slices.DeleteFunc(c.folder(filepath.Dir(path), own.Spoke.Add(-skew)), func(e Entry) bool {
		passedOver := pin.Chosen && e.Spoke.Before(pin.Since)
		return e.ID == pin.ID || passedOver
	})
	entries = append(entries, Entry{Fingerprint: own})
	all := relatives(entries)
	family := core.FamilyOf(all, chats)
	for i, child := range entries {
		if d := family[child.ID]; d.Relation == core.Continuation && child.ID != pin.ID {
			parent := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == d.Parent })
			all[i].Whole = parent >= 0 && contains(child.Path(), entries[parent].LastMessage)
		}
	}
	return core.TipOf(pin.ID, all, family)
}

// Writers says which other surfaces have written to a transcript, reading only what is new.
func (c Catalog) Writers(path string) transcript.Writers {
	type memo struct {
		Inode uint64
		transcript.Writers
	}
	f, err := transcript.Open(path)
	if err != nil {
		return transcript.Writers{}
	}
	defer f.Close()
	m := Load[memo](c.cache("writers", path))
	if info, err := f.Stat(); err == nil && home.Inode(info) != m.Inode {
		m = memo{Inode: home.Inode(info)}
	}
	const worthSaving = 256 << 10
	if from := m.Read; m.Update(f) == nil && m.Read-from > worthSaving {
		Save(c.cache("writers", path), m)
	}
	return m.Writers
}

// Tail is the state of a transcript's last turn at an offset. That of a long turn is remembered.
func (c Catalog) Tail(f transcript.File, inode uint64, end int64) transcript.Tail {
	type memo struct {
		Inode uint64
		End   int64
		Seal  uint32
		Tail  transcript.Tail
	}
	const long = 1 << 20
	if end < long {
		tail, _, _ := f.TailAt(end) // what could be read is still news
		return tail
	}
	path := c.cache("tail", f.Name())
	m := Load[memo](path)
	if near := m.End <= end && end-m.End < long; near && m.Inode == inode && m.Seal == f.Seal(m.End) {
		_, _ = f.Rows(m.End, func(r *transcript.Row) bool {
			if r.End <= end {
				m.Tail.Add(r)
			}
			return r.End < end
		})
		return m.Tail
	}
	tail, start, err := f.TailAt(end)
	if err == nil && end-start > long {
		Save(path, memo{inode, end, f.Seal(end), tail})
	}
	return tail
}
