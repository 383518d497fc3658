package backup

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"waterbear/core/machine/home"
)

// through follows the links in a path, also one whose target is gone.
func through(name string) string {
	const mostLinks = 40
	done := "/"
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(done, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			done = next
			continue
		}
		links++
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			done = "/"
		}
	}
	return done
}

// destination is where a file is written: a link in its own place, and anything else through it.
func (r Repo) destination(f File) string {
	name := r.Claude.Path(f.Name())
	if f.Mode == linkMode || path.Base(name) == emptyMarker {
		return filepath.Join(through(filepath.Dir(name)), filepath.Base(name))
	}
	return through(name)
}

// write puts one file back. Unless it is trusted, no link may lead it out of Claude Code's folder.
func (r Repo) write(f File, content []byte, trusted bool) error {
	name := r.destination(f)
	inside := under(name, through(string(r.Claude)))
	allowed := inside || trusted
	if !filepath.IsLocal(f.Name()) || !allowed {
		return fmt.Errorf("%s was not restored, since it leads out of %s", f.Name(), r.Claude)
	}
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o700); err != nil || filepath.Base(name) == emptyMarker {
		return err
	}
	switch f.Mode {
	case linkMode:
		return renameio.Symlink(string(content), name)
	case execMode:
		return renameio.WriteFile(name, content, 0o700, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o700))
	}
	return home.WriteQuickly(name, content)
}
