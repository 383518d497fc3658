package catalog

import (
	"bytes"
	"encoding/gob"
	"os"

	"waterbear/core/machine/home"
)

// cacheVersion goes up whenever a cached value would be worked out differently.
const cacheVersion = "v2"

// CachePath is the file for what is remembered of something.
func CachePath(h home.Home, what, key string) string {
	return h.Path("cache", cacheVersion, what+"-"+home.Tag(key))
}

func (c Catalog) cache(what, key string) string { return CachePath(c.Home, what, key) }

// Load returns the zero value for a cache that is missing or damaged.
func Load[T any](path string) (value T) {
	data, err := os.ReadFile(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return *new(T)
	}
	return value
}

// Save does without a cache that cannot be written.
func Save[T any](path string, value T) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		_ = home.WriteQuickly(path, data.Bytes())
	}
}
