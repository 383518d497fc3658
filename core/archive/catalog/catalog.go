// Package catalog finds and fingerprints conversations, with caches that can be deleted at any time.
package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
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
	Name string
	core.FileStamp
	// Its title and first message are as they are listed.
	transcript.Fingerprint
	folder string
}

// Path is the transcript's file.
func (e *Entry) Path() string { return e.folder + "/" + e.Name }

// Updated is when the conversation last had a message, or else when its file changed.
func (e *Entry) Updated() time.Time {
	if e.Spoke.IsZero() {
		return time.Unix(0, e.Modified)
	}
	return e.Spoke
}

func (e *Entry) relative() core.Relative {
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

// transcriptsIn lists the names of a folder's transcripts, in no order.
func transcriptsIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".jsonl") })
}

// folder lists one project's conversations.
func (c Catalog) folder(dir string) []*Entry {
	names := transcriptsIn(dir)
	if len(names) == 0 {
		return nil
	}
	cached := map[string]*Entry{}
	loaded := slices.DeleteFunc(Load[[]*Entry](c.cache("folder", dir)), isNil)
	for _, e := range loaded {
		e.folder = dir
		cached[e.Name] = e
	}
	entries := make([]*Entry, len(names))
	var stale atomic.Bool
	const worthACore = 200
	parallel.Wide(len(names), min(1+len(names)/worthACore, runtime.GOMAXPROCS(0)), func(i int) {
		known := cached[names[i]]
		if info, err := os.Stat(dir + "/" + names[i]); err == nil && known != nil && known.FileStamp == home.StampOf(info) {
			entries[i] = known
		} else {
			entries[i] = readEntry(dir, names[i])
			stale.Store(true)
		}
	})
	entries = slices.DeleteFunc(entries, isNil)
	if stale.Load() || len(entries) != len(loaded) {
		Save(c.cache("folder", dir), entries)
	}
	return slices.DeleteFunc(entries, func(e *Entry) bool { return e.Sidechain })
}

func isNil(e *Entry) bool { return e == nil }

// readEntry returns nil for a transcript that cannot be read.
func readEntry(dir, name string) *Entry {
	e := &Entry{Name: name, folder: dir}
	info, err := os.Stat(e.Path())
	if err == nil {
		e.FileStamp = home.StampOf(info)
		e.Fingerprint, err = Fingerprint(e.Path())
	}
	if err != nil {
		return nil
	}
	e.Title = core.Line(e.Title)
	e.FirstMessage = core.Line(cmp.Or(e.Opening, e.FirstMessage))
	// A copy and a hand-over both name another transcript. Only the copy's first row is in it.
	if source := core.Evidence(e.Evidence).Source(); source != "" && !e.Sidechain && e.Evidence.ForkedFrom == "" {
		e.Evidence.Shared = contains(filepath.Join(dir, filepath.Base(source)+".jsonl"), e.Evidence.Root)
	}
	return e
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

// All lists every conversation, the newest first.
func (c Catalog) All() []*Entry {
	projects, _ := os.ReadDir(c.Claude.Projects())
	folders := make([][]*Entry, len(projects))
	parallel.Each(len(projects), func(i int) { folders[i] = c.folder(filepath.Join(c.Claude.Projects(), projects[i].Name())) })
	all := slices.Concat(folders...)
	slices.SortFunc(all, func(a, b *Entry) int { return cmp.Or(b.Updated().Compare(a.Updated()), cmp.Compare(a.ID, b.ID)) })
	return all
}

func relatives(entries []*Entry) []core.Relative {
	all := make([]core.Relative, len(entries))
	for i, e := range entries {
		all[i] = e.relative()
	}
	return all
}

// Conversations describes every conversation that is not empty, with its lineage and its agent.
func (c Catalog) Conversations(chats []core.DesktopChat, agents []core.Agent) []core.Conversation {
	return describe(c.All(), chats, agents)
}

// Copies describes the conversations in a folder of our copies.
func (c Catalog) Copies(folder string, agents []core.Agent) []core.Conversation {
	return describe(c.folder(folder), nil, agents)
}

func describe(entries []*Entry, chats []core.DesktopChat, agents []core.Agent) []core.Conversation {
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return !e.Messages })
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
			SessionID: e.ID, Dir: core.Text(e.Dir), Title: core.Text(e.Title),
			Origin: core.SurfaceOf(e.Entrypoint).Origin(), Entrypoint: core.Text(e.Entrypoint),
			Born: core.At(e.Born), FirstMessage: core.Text(e.FirstMessage), Path: e.Path(), File: e.FileStamp, Updated: core.At(e.Updated()),
			Agent: owners[e.ID], Parent: core.Text(descent.Parent), Relation: core.Text(descent.Relation),
		}
	}
	return list
}
