package core

import (
	"path/filepath"
	"strings"
)

// Expand makes a path absolute, with ~ as the user's home and other paths relative to base.
func Expand(path, home, base string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Abbreviate writes the home folder in a path as ~.
func Abbreviate(path, home string) string {
	rest, ok := strings.CutPrefix(path, home)
	wholeName := rest == "" || rest[0] == '/'
	if ok && home != "" && wholeName {
		return "~" + rest
	}
	return path
}
