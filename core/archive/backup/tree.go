package backup

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// authored is the allow list: what a person wrote, and the memory that Claude wrote for them.
var authored = strings.Fields(`*.md *.sh *.py *.js *.mjs settings.json settings.local.json keybindings.json
	rules skills commands agents hooks scripts bin output-styles workflows themes agent-memory projects/*/memory`)

// never are left out wherever they are.
var never = strings.Fields(`.credentials.json .claude.json node_modules __pycache__ .venv .DS_Store`)

// private are Claude Code's own folders, which not even a link leads into.
var private = strings.Fields(`. projects backups sessions file-history history.jsonl paste-cache shell-snapshots session-env debug cache plugins`)

// MaxFile is the largest file that is backed up.
const MaxFile = 20 << 20

// git's file modes.
const (
	plainMode = "100644"
	execMode  = "100755"
	linkMode  = "120000"
)

// emptyMarker stands for an empty folder, which git cannot hold and a clone needs.
const emptyMarker = "\x00"

// File is one file of a snapshot, by its path in Claude Code's folder.
type File struct {
	Path, Mode string
	// Blob is git's id of its content.
	Blob     string
	size     int64
	modified time.Time
}

// internal reports whether a file is part of a nested clone's own history, or a marker.
func (f File) internal() bool {
	return slices.Contains(strings.Split(f.Path, "/"), ".git") || path.Base(f.Path) == emptyMarker
}

// Tree is what is on disk now.
type Tree struct {
	dir   claude.Dir
	Files []File
	// Folders are worth watching for changes.
	Folders []string
	// TooBig are left out.
	TooBig []string
}

// Scan lists the authored files without reading them.
func Scan(dir claude.Dir) Tree {
	t := Tree{dir: dir, Folders: []string{string(dir)}}
	disk := os.DirFS(string(dir))
	var roots []string
	for _, pattern := range authored {
		found, _ := fs.Glob(disk, pattern)
		roots = append(roots, found...)
	}
	seen := map[string]bool{}
	for i := 0; i < len(roots); i++ {
		roots = append(roots, t.walk(roots[i], seen)...)
	}
	slices.SortFunc(t.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return t
}

// walk adds a path, and returns the targets of links that point elsewhere inside the folder.
func (t *Tree) walk(name string, seen map[string]bool) (targets []string) {
	info, err := os.Lstat(t.dir.Path(name))
	if err != nil || seen[name] || slices.Contains(never, path.Base(name)) {
		return nil
	}
	seen[name] = true
	f := File{Path: name, Mode: plainMode, size: info.Size(), modified: info.ModTime()}
	switch mode := info.Mode(); {
	case mode.IsDir():
		entries, _ := os.ReadDir(t.dir.Path(name))
		if len(entries) == 0 {
			t.Files = append(t.Files, File{Path: path.Join(name, emptyMarker), Mode: plainMode})
		}
		if !f.internal() {
			t.Folders = append(t.Folders, t.dir.Path(name))
		}
		for _, entry := range entries {
			targets = append(targets, t.walk(path.Join(name, entry.Name()), seen)...)
		}
		return targets
	case mode&fs.ModeSymlink != 0:
		f.Mode = linkMode
		targets = t.inside(name)
	case !mode.IsRegular():
		return nil
	case f.size > MaxFile:
		t.TooBig = append(t.TooBig, name)
		return nil
	case mode&0o100 != 0:
		f.Mode = execMode
	}
	t.Files = append(t.Files, f)
	return targets
}

func (t *Tree) inside(link string) []string {
	root, _ := filepath.EvalSymlinks(string(t.dir))
	target, _ := filepath.EvalSymlinks(t.dir.Path(link))
	name, err := filepath.Rel(root, target)
	if top, _, _ := strings.Cut(name, "/"); err != nil || !filepath.IsLocal(name) || slices.Contains(private, top) {
		return nil
	}
	return []string{name}
}

// Stamp changes when any file does.
func (t Tree) Stamp() string {
	var all strings.Builder
	for _, f := range t.Files {
		fmt.Fprintln(&all, f.Path, f.Mode, f.size, f.modified.UnixNano())
	}
	return home.Tag(all.String())
}

func (t Tree) read(f File) ([]byte, error) {
	switch {
	case path.Base(f.Path) == emptyMarker:
		return nil, nil
	case f.Mode == linkMode:
		target, err := os.Readlink(t.dir.Path(f.Path))
		return []byte(target), err
	}
	return os.ReadFile(t.dir.Path(f.Path))
}

// stored is a path as git holds it. git refuses .git in a tree, so that, the marker and any
// name that starts with % get a % in front.
func stored(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if strings.EqualFold(part, ".git") || strings.HasPrefix(part, "%") || part == emptyMarker {
			parts[i] = "%" + strings.TrimPrefix(part, emptyMarker)
		}
	}
	return strings.Join(parts, "/")
}

func unstored(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = strings.TrimPrefix(part, "%")
		if part == "%" {
			parts[i] = emptyMarker
		}
	}
	return strings.Join(parts, "/")
}
