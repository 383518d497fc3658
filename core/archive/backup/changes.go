package backup

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"waterbear/core"
)

// Change is one difference between two snapshots.
type Change struct {
	Path string `json:"path"`
	What string `json:"change"`
}

// The kinds of change.
const (
	Added   = "added"
	Changed = "changed"
	Removed = "removed"
)

// record commits the tree, unless nothing has changed. It names the files that it cannot read.
func (r Repo) record(ctx context.Context, t Tree) (changes []Change, unread []Skipped, err error) {
	parent := r.head(ctx, localBranch)
	gone, err := r.files(ctx, parent)
	if err != nil {
		return nil, nil, err
	}
	var e edits
	count := 0
	note := func(f File, what string) {
		if !f.internal() {
			changes = append(changes, Change{f.Name(), what})
		}
	}
	for _, f := range t.Files {
		content, err := t.read(f)
		if os.IsNotExist(err) {
			continue
		}
		old, existed := gone[f.Path]
		delete(gone, f.Path)
		if err != nil { // unreadable is not deleted
			unread = append(unread, Skipped{f.Name(), Unreadable})
			continue
		}
		if !f.internal() {
			count++
		}
		if old.Blob != blobID(content) || old.Mode != f.Mode {
			note(f, map[bool]string{true: Changed, false: Added}[existed])
			e.write(stored(f.Path), f.Mode, content)
		}
	}
	for _, f := range gone {
		if !t.hides(f) {
			note(f, Removed)
			e.remove(stored(f.Path))
		}
	}
	nothingYet := parent == "" && count == 0
	if e.empty() || nothingYet {
		return nil, unread, nil
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	changes = slices.Compact(changes)
	return changes, unread, r.commit(ctx, localBranch, parent, fmt.Sprintf("%s: %s", core.Count(count, "file"), Summarize(changes)), &e)
}

// Summarize words a list of changes.
func Summarize(changes []Change) string {
	if len(changes) == 0 {
		return "only folders or a clone's own history changed"
	}
	text := changes[0].What + " " + core.Line(changes[0].Path)
	if len(changes) > 1 {
		text += ", and " + core.Count(len(changes)-1, "other change")
	}
	return text
}
