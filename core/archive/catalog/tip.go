package catalog

import (
	"encoding/binary"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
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
	for next := slices.Concat(children[own.ID], []string{own.Evidence.ContinuedIn}); len(next) > 0; next = next[1:] {
		id := next[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		if e := readEntry(dir, filepath.Base(id)+".jsonl"); e != nil && !e.Sidechain {
			kin = append(kin, e)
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
	// Open are the others. Folder is the folder as it was listed, once it has been still for a moment.
	Open   []string
	Folder core.FileStamp
}

const sumSize = 8

func sumOf(name string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name))
	return sum.Sum64()
}

// children lists, for each conversation, those in a folder whose first rows name it.
// It lists the folder only if a file has come or gone, and opens only what it has not settled.
func (c Catalog) children(dir string) map[string][]string {
	r := Load[roll](c.cache("roll", dir))
	if r.Children == nil {
		r = roll{Children: map[string][]string{}}
	}
	changed := r.list(dir)
	heads := make([]transcript.Fingerprint, len(r.Open))
	parallel.Each(len(heads), func(i int) { heads[i] = head(filepath.Join(dir, r.Open[i])) })
	var open []string
	for i, p := range heads {
		for _, parent := range []string{p.Evidence.HandedFrom, p.Evidence.CopiedFrom} {
			if parent != "" && !slices.Contains(r.Children[parent], p.ID) {
				r.Children[parent] = append(r.Children[parent], p.ID)
			}
		}
		if p.Replied || p.Sidechain {
			r.Settled = binary.LittleEndian.AppendUint64(r.Settled, sumOf(r.Open[i]))
			changed = true
		} else {
			open = append(open, r.Open[i])
		}
	}
	r.Open = open
	if changed {
		Save(c.cache("roll", dir), r)
	}
	return r.Children
}

// list sorts a folder's transcripts into the settled and the open, and reports whether that is worth saving.
func (r *roll) list(dir string) (changed bool) {
	info, err := os.Stat(dir)
	if err != nil || home.StampOf(info) == r.Folder {
		return false
	}
	settled := make(map[uint64]bool, len(r.Settled)/sumSize)
	for sums := r.Settled; len(sums) >= sumSize; sums = sums[sumSize:] {
		settled[binary.LittleEndian.Uint64(sums)] = true
	}
	*r = roll{Children: r.Children}
	for _, name := range transcriptsIn(dir) {
		if sum := sumOf(name); settled[sum] {
			r.Settled = binary.LittleEndian.AppendUint64(r.Settled, sum)
		} else {
			r.Open = append(r.Open, name)
		}
	}
	const coarsestClock = 2 * time.Second
	if time.Since(info.ModTime()) > coarsestClock {
		r.Folder = home.StampOf(info)
	}
	return r.Folder != core.FileStamp{}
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
