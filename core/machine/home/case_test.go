package home

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// caseless is a disk that ignores case, and keeps it.
type caseless struct{ files fstest.MapFS }

func (c caseless) Open(name string) (fs.File, error) {
	for own := range c.files {
		if len(own) >= len(name) && strings.EqualFold(own[:len(name)], name) {
			return c.files.Open(own[:len(name)])
		}
	}
	return c.files.Open(name)
}

func TestOwnCase(t *testing.T) {
	mac := caseless{fstest.MapFS{"Users/me/Éclair/MyApp/file": {}}}
	linux := fstest.MapFS{"app/file": {}, "APP/file": {}, "App/file": {}}
	for _, c := range []struct {
		disk        fs.FS
		typed, want string
	}{
		{mac, "/users/ME/éclair/myapp", "/Users/me/Éclair/MyApp"}, {mac, "/", "/"}, {linux, "/App", "/App"}, {linux, "/app", "/app"},
	} {
		if got := OwnCase(c.disk, c.typed); got != c.want {
			t.Errorf("%s: got %s", c.typed, got)
		}
	}
}
