package home

import (
	"fmt"
	"io"
	"os"

	"waterbear/core"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextFile is the largest settings or Markdown file that is read.
const MaxTextFile = 4 << 20

// Text decodes what a person saved as UTF-8 without a byte order mark.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// ReadText reads a file as Text.
func ReadText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(Text(f), MaxTextFile+1))
	if len(text) > MaxTextFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", path, MaxTextFile>>20)
	}
	return text, err
}

// Expand makes a path absolute, with ~ as the user's home and other paths relative to base.
func (h Home) Expand(path, base string) string { return core.Expand(path, h.User, base) }
