package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"os"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// cacheVersion goes up whenever a cached value would be worked out differently.
const cacheVersion = "v3"

// CachePath is the file for what is remembered of something.
func CachePath(h home.Home, what, key string) string {
	return h.Path("cache", cacheVersion, what+"-"+home.Tag(key))
}

func (c Catalog) cache(what, key string) string { return CachePath(c.Home, what, key) }

// Load returns the zero value for a cache that is missing or damaged.
func Load[T any](path string) (value T) {
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T)
	}
	return value
}

// Save does without a cache that cannot be written.
func Save[T any](path string, value T) {
	if data, err := json.Marshal(value); err == nil {
		_ = home.WriteQuickly(path, data)
	}
}

// Place is how far a transcript has been read.
type Place struct {
	core.FileStamp
	// Seal identifies the first and last bytes that it had then.
	Seal uint32
}

// PlaceOf is the end of a transcript with this stamp.
func PlaceOf(f transcript.File, stamp core.FileStamp) Place { return Place{stamp, f.Seal(stamp.Size)} }

// GrewInto reports whether a transcript has only been added to since.
func (p Place) GrewInto(f transcript.File, now core.FileStamp) bool {
	return now.Inode == p.Inode && p.Size >= 0 && now.Size > p.Size && f.Seal(p.Size) == p.Seal
}

// Sweep removes what is remembered of any transcript but these, which can include its words.
func Sweep(h home.Home, listed []core.Conversation) {
	versions, _ := os.ReadDir(h.Path("cache"))
	for _, version := range versions {
		if version.Name() != cacheVersion {
			_ = os.RemoveAll(h.Path("cache", version.Name()))
		}
	}
	unknown := map[string][]string{}
	files, _ := os.ReadDir(h.Path("cache", cacheVersion))
	for _, file := range files {
		if what, tag, _ := strings.Cut(file.Name(), "-"); slices.Contains([]string{"folder", "origins", "tail", "roll", "usage"}, what) {
			unknown[tag] = append(unknown[tag], file.Name())
		}
	}
	for i := 0; i < len(listed) && len(unknown) > 0; i++ {
		path := listed[i].Path
		delete(unknown, home.Tag(path))
		delete(unknown, home.Tag(path[:strings.LastIndexByte(path, '/')]))
	}
	for _, name := range slices.Concat(slices.Collect(maps.Values(unknown))...) {
		_ = os.Remove(h.Path("cache", cacheVersion, name))
	}
}

// Holds reports whether what was read of a transcript is still there.
func (p Place) Holds(f transcript.File, now core.FileStamp) bool {
	return now == p.FileStamp || p.GrewInto(f, now)
}
