// Package skill installs the instructions that teach an agent to use waterbear.
package skill

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// Text is SKILL.md.
//
//go:embed SKILL.md
var Text []byte

const signature = "<!-- Written by `waterbear skill`."

// Install writes the skill, unless one that waterbear did not write is in its place.
func Install(dir claude.Dir) (path string, changed bool, err error) {
	path = dir.Path("skills", "waterbear", "SKILL.md")
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return path, false, err
	case bytes.Equal(old, Text):
		return path, false, nil
	case !bytes.Contains(old, []byte(signature)):
		return path, false, fmt.Errorf("%s was not written by this waterbear, so it was left alone. Move it away, and run this again", path)
	}
	return path, true, home.Write(path, Text)
}
