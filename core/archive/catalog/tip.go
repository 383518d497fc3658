package catalog

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// Tip follows the continuations of the conversation at path, which are written beside it.
func (c Catalog) Tip(path string, pin core.Pin, chats []core.DesktopChat) core.Tip {
	own, err := Fingerprint(path)
	if err != nil {
		return core.Tip{From: pin.ID}
	}
	const skew = time.Minute
	since := own.Spoke.Add(-skew).UnixNano()
	entries := slices.DeleteFunc(c.kin(filepath.Dir(path), own, chats), func(e *Entry) bool {
		passedOver := pin.Chosen && e.Spoke.Before(pin.Since)
		return e.ID == pin.ID || passedOver || e.Modified < since
	})
	entries = append(entries, &Entry{Fingerprint: own})
	all := relatives(entries)
	family := core.FamilyOf(all, chats)
	for i, child := range entries {
		if d := family[child.ID]; d.Relation == core.Continuation && child.ID != pin.ID {
			parent := slices.IndexFunc(entries, func(e *Entry) bool { return e.ID == d.Parent })
			all[i].Whole = parent >= 0 && contains(child.Path(), entries[parent].LastMessage)
		}
	}
	return core.TipOf(pin.ID, all, family)
}

// kin reads the conversations beside one that anything names as descending from it, and from those.
func (c Catalog) kin(dir string, own transcript.Fingerprint, chats []core.DesktopChat) (kin []*Entry) {
	children := c.children(dir)
	for _, chat := range chats {
		line := append(slices.Clone(chat.Prior), chat.Conversation)
		for i := 1; i < len(line); i++ {
			children[line[i-1]] = append(children[line[i-1]], line[i])
		}
	}
	seen := map[string]bool{own.ID: true, "": true}
	for next := append(children[own.ID], own.Evidence.ContinuedIn); len(next) > 0; next = next[1:] {
		id := next[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		e, err := entryOf(dir, filepath.Base(id)+".jsonl")
		if err == nil && e.read() && !e.Sidechain {
			kin = append(kin, &e)
			next = slices.Concat(next, children[id], []string{e.Evidence.ContinuedIn})
		}
	}
	return kin
}

// roll is what the first rows of a folder's transcripts say of their parents. Those rows never change.
type roll struct {
	// Settled has a sum of the name of each transcript that has been read.
	Settled  []byte
	Children map[string][]string
}

const sumSize = 8

func sumOf(name string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name))
	return sum.Sum64()
}

// children lists, for each conversation, those in a folder whose first rows name it.
// Of a transcript that it has seen before, it needs only the name.
func (c Catalog) children(dir string) map[string][]string {
	known := Load[roll](c.cache("roll", dir))
	settled := make(map[uint64]bool, len(known.Settled)/sumSize)
	for sum := range slices.Chunk(known.Settled[:len(known.Settled)/sumSize*sumSize], sumSize) {
		settled[binary.LittleEndian.Uint64(sum)] = true
	}
	names := transcriptsIn(dir)
	unread := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return settled[sumOf(name)] })
	heads := make([]transcript.Fingerprint, len(unread))
	parallel.Each(len(unread), func(i int) { heads[i] = head(filepath.Join(dir, unread[i])) })
	now := roll{Children: map[string][]string{}}
	maps.Copy(now.Children, known.Children)
	news := false
	for i, p := range heads {
		for _, parent := range []string{p.Evidence.HandedFrom, p.Evidence.CopiedFrom} {
			if parent != "" && !slices.Contains(now.Children[parent], p.ID) {
				now.Children[parent] = append(now.Children[parent], p.ID)
			}
		}
		if p.Replied || p.Sidechain {
			settled[sumOf(unread[i])] = true
			news = true
		}
	}
	if !news {
		return now.Children
	}
	for _, name := range names {
		if settled[sumOf(name)] {
			now.Settled = binary.LittleEndian.AppendUint64(now.Settled, sumOf(name))
		}
	}
	Save(c.cache("roll", dir), now)
	return now.Children
}

// head is empty for a file that cannot be read, which is then tried again.
func head(path string) transcript.Fingerprint {
	f, err := transcript.Open(path)
	if err != nil {
		return transcript.Fingerprint{}
	}
	defer f.Close()
	p, _ := f.Head()
	return p
}
