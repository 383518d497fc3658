package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"waterbear/core"
)

// maxPatch bounds the text of a whole diff, and what is read of the files that git does not track.
const maxPatch = 4 << 20

// Count adds the size of its changes to a checkout. One that git cannot read has none.
func (g Git) Count(ctx context.Context, c core.Checkout) core.Checkout {
	files, _ := g.changes(ctx, c.Root, false)
	c.Files = len(files)
	for _, f := range files {
		c.Added += f.Added
		c.Removed += f.Removed
	}
	return c
}

// Diff lists the files that differ from the last commit, with their changes.
func (g Git) Diff(ctx context.Context, folder string) ([]core.FileChange, error) {
	root := Find(folder).Root
	if root == "" {
		return nil, errors.New("its folder is not in a git repository")
	}
	return g.changes(ctx, root, true)
}

func (g Git) changes(ctx context.Context, root string, patches bool) ([]core.FileChange, error) {
	base := "HEAD"
	counts, err := g.run(ctx, root, diffIndex(base, "--numstat", "-z")...)
	if err != nil { // before the first commit, all is new
		empty, _ := g.run(ctx, root, "hash-object", "-t", "tree", os.DevNull)
		base = strings.TrimSpace(empty)
		counts, err = g.run(ctx, root, diffIndex(base, "--numstat", "-z")...)
	}
	if err != nil {
		return nil, err
	}
	files := parseCounts(counts)
	if patches {
		err = g.addPatches(ctx, root, base, files)
	}
	untracked, unlisted := g.run(ctx, root, "ls-files", "--others", "--exclude-standard", "-z")
	room := maxPatch
	for path := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		file := newFile(root, path, room)
		room -= len(file.Patch)
		files = append(files, file)
	}
	return files, errors.Join(err, unlisted)
}

// diffIndex is the plumbing command, which neither writes the index nor runs a person's diff programs.
func diffIndex(base string, options ...string) []string {
	return slices.Concat([]string{"diff-index", "--no-renames"}, options, []string{base, "--"})
}

func parseCounts(numstat string) (files []core.FileChange) {
	for entry := range strings.SplitSeq(numstat, "\x00") {
		if f := strings.SplitN(entry, "\t", 3); len(f) == 3 {
			added, _ := strconv.Atoi(f[0])
			removed, _ := strconv.Atoi(f[1])
			files = append(files, core.FileChange{Path: f[2], Added: added, Removed: removed, Binary: f[0] == "-"})
		}
	}
	return files
}

func (g Git) addPatches(ctx context.Context, root, base string, files []core.FileChange) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := g.command(ctx, root, diffIndex(base, "--patch")...)
	out, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(out, maxPatch))
	stop()
	_ = cmd.Wait() // it is killed if it has more to say
	patches := map[string]string{}
	last := ""
	for part := range strings.SplitSeq("\n"+string(text), "\ndiff --git ") {
		head, _, _ := strings.Cut(part, "\n")
		last = pathIn(head)
		if at := strings.Index(part, "\n@@"); at >= 0 {
			patches[last] += part[at+1:] + "\n"
		}
	}
	for i := range files {
		f := &files[i]
		f.Patch = strings.TrimRight(patches[f.Path], "\n")
		reached := f.Patch != "" && f.Path != last
		f.Cut = len(text) == maxPatch && !reached && !f.Binary
	}
	return err
}

// pathIn reads "a/PATH b/PATH", whose halves are equally long and may be quoted.
func pathIn(head string) string {
	half := head[:len(head)/2]
	if plain, err := strconv.Unquote(half); err == nil {
		half = plain
	}
	return strings.TrimPrefix(half, "a/")
}

// newFile describes a file that git does not track, as if it had been added.
func newFile(root, path string, room int) core.FileChange {
	f := core.FileChange{Path: path, New: true}
	info, err := os.Lstat(filepath.Join(root, path))
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return f
	}
	f.Cut = info.Size() > int64(room)
	if f.Cut {
		return f
	}
	text, _ := os.ReadFile(filepath.Join(root, path)) // one that cannot be read is listed by name
	f.Binary = bytes.IndexByte(text, 0) >= 0
	if !f.Binary {
		f.Patch = "+" + strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n+")
		f.Added = strings.Count(f.Patch, "\n") + 1
	}
	return f
}

// Revision is the state of the checkout that a folder is in.
func (g Git) Revision(ctx context.Context, folder string) core.Revision {
	found := Find(folder)
	if found.Root == "" {
		return core.Revision{}
	}
	commit, _ := g.run(ctx, found.Root, "rev-parse", "--verify", "HEAD") // there may be none yet
	return core.Revision{Commit: strings.TrimSpace(commit), Uncommitted: g.Count(ctx, found.Checkout).Files}
}
