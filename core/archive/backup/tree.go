package backup

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// Tree is what is on disk now.
type Tree struct {
	Files []File
	// Folders are worth watching for changes.
	Folders []string
	Skipped []Skipped

	dir claude.Dir
	// servers is the content of serversPath, or serversErr why it is not known.
	servers    []byte
	serversErr error
}

// scanner walks one tree.
type scanner struct {
	Tree
	// real is Claude Code's folder without links, and state is waterbear's own.
	real, state string
}

// place is where a walk is.
type place struct {
	// name is the path in Claude Code's folder, and prefix has a linkedMarker for each link on the way.
	name, prefix string
	// through lists the folders that those links lead to.
	through []string
	budget  *budget
}

type budget struct{ files, bytes int64 }

func (b *budget) spent() bool {
	if b == nil {
		return false
	}
	return b.files > maxLinkedFiles || b.bytes > maxLinkedBytes
}

// Scan lists everything in Claude Code's folder that is worth keeping, without reading it.
func (r Repo) Scan() Tree {
	s := scanner{dir: r.Claude}
	s.real, _ = filepath.EvalSymlinks(string(r.Claude))
	s.state, _ = filepath.EvalSymlinks(r.Home.State)
	s.folder(place{name: "."})
	s.servers, s.serversErr = claude.Servers(r.stateFile())
	if s.servers != nil || s.serversErr != nil {
		s.Files = append(s.Files, File{Path: serversPath, Mode: plainMode})
	}
	slices.SortFunc(s.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return s.Tree
}

func (s *scanner) skip(name string, why Why) {
	// A line for each transcript would hide the rest.
	if top, _, _ := strings.Cut(name, "/"); why == OwnData && top != "plugins" {
		name = top
	}
	if skipped := (Skipped{name, why}); len(s.Skipped) == 0 || s.Skipped[len(s.Skipped)-1] != skipped {
		s.Skipped = append(s.Skipped, skipped)
	}
}

func (s *scanner) folder(at place) {
	if matchesAny([]string{"projects/*"}, at.name) { // it can hold thousands of transcripts
		s.skip(at.name, OwnData)
		at.name += "/memory"
		s.entry(at)
		return
	}
	entries, err := os.ReadDir(s.dir.Path(at.name))
	marker := File{Path: at.prefix + path.Join(at.name, emptyMarker), Mode: plainMode}
	switch {
	case os.IsNotExist(err):
	case err != nil:
		s.skip(at.name, Unreadable)
		return
	case slices.ContainsFunc(entries, marksCache) && at.name != ".":
		s.skip(at.name, Cache)
		return
	case len(entries) == 0 && at.name != ".":
		s.Files = append(s.Files, marker)
	}
	if !strings.Contains(at.name+"/", ".git/") {
		s.Folders = append(s.Folders, s.dir.Path(at.name))
	}
	for _, entry := range entries {
		next := at
		next.name = path.Join(at.name, entry.Name())
		s.entry(next)
	}
}

func marksCache(e fs.DirEntry) bool { return e.Name() == "CACHEDIR.TAG" || e.Name() == "pyvenv.cfg" }

func (s *scanner) entry(at place) {
	if at.budget.spent() {
		return
	}
	if why := skips(at.name); why != "" {
		s.skip(at.name, why)
		return
	}
	info, err := os.Lstat(s.dir.Path(at.name))
	switch {
	case err != nil:
	case at.budget != nil && info.Name() == ".git":
		s.skip(at.name, LinkedGit)
	case info.Mode()&fs.ModeSymlink != 0:
		s.Files = append(s.Files, File{Path: at.prefix + at.name, Mode: linkMode, size: info.Size(), modified: info.ModTime()})
		s.follow(at)
	default:
		s.add(at, info)
	}
}

func (s *scanner) add(at place, info fs.FileInfo) {
	if at.budget != nil {
		at.budget.files++
		at.budget.bytes += min(info.Size(), maxFile)
	}
	switch {
	case info.IsDir():
		s.folder(at)
	case !info.Mode().IsRegular():
	case info.Size() > maxFile:
		s.skip(at.name, TooBig)
	default:
		s.Files = append(s.Files, File{Path: at.prefix + at.name, Mode: modeOf(info), size: info.Size(), modified: info.ModTime()})
	}
}

func modeOf(info fs.FileInfo) string {
	if info.Mode()&0o100 != 0 {
		return execMode
	}
	return plainMode
}

// follow adds what is behind a link that leads out of the folder: all of it or, past the limit, none.
func (s *scanner) follow(at place) {
	target, err := filepath.EvalSymlinks(s.dir.Path(at.name))
	info, unknown := os.Stat(target)
	holds := func(folder string) bool { return folder != "" && under(folder, strings.TrimSuffix(target, "/")) }
	switch {
	case err != nil || unknown != nil || under(target, s.real):
		return
	case skips(filepath.Base(target)) == Credential:
		s.skip(at.name, Credential)
		return
	case holds(s.real) || holds(s.state) || slices.ContainsFunc(at.through, holds):
		s.skip(at.name, LoopedLink)
		return
	}
	at.prefix += linkedMarker + "/"
	at.through = append(slices.Clone(at.through), target)
	if at.budget != nil {
		s.add(at, info)
		return
	}
	before := s.Tree
	at.budget = &budget{}
	s.add(at, info)
	if at.budget.spent() {
		s.Tree = before
		s.skip(at.name, HugeLink)
	} else if !info.IsDir() {
		s.Folders = append(s.Folders, target)
	}
}

// Stamp changes when any file does.
func (t Tree) Stamp() string {
	var all strings.Builder
	all.Write(t.servers)
	for _, f := range t.Files {
		fmt.Fprintln(&all, f.Path, f.Mode, f.size, f.modified.UnixNano())
	}
	return home.Tag(all.String())
}

// hides reports whether a file may still be there, though it was not looked at.
func (t Tree) hides(f File) bool {
	return slices.ContainsFunc(t.Skipped, func(s Skipped) bool { return !s.Expected() && under(f.Name(), s.Path) })
}

func (t Tree) read(f File) ([]byte, error) {
	switch {
	case f.Path == serversPath:
		return t.servers, t.serversErr
	case path.Base(f.Path) == emptyMarker:
		return nil, nil
	case f.Mode == linkMode:
		target, err := os.Readlink(t.dir.Path(f.Name()))
		return []byte(target), err
	}
	return os.ReadFile(t.dir.Path(f.Name()))
}
