package home

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// OwnCase spells an absolute path as the disk does, where that ignores case, as a Mac's does.
func OwnCase(root fs.FS, path string) string {
	found := "."
	for name := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		found = filepath.Join(found, ownName(root, found, name))
	}
	return filepath.Join("/", found)
}

func ownName(root fs.FS, dir, name string) string {
	for _, spelling := range []string{strings.ToLower(name), strings.ToUpper(name)} {
		if _, err := fs.Stat(root, filepath.Join(dir, spelling)); err != nil {
			return name
		}
	}
	entries, _ := fs.ReadDir(root, dir) // in a folder that cannot be listed, it stays as it was typed
	own := name
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		} else if strings.EqualFold(entry.Name(), name) {
			own = entry.Name()
		}
	}
	return own
}
