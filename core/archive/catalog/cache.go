package catalog

import (
	"bytes"
	"encoding/gob"
	"os"

	"waterbear/core/machine/home"
)

// cacheVersion goes up whenever a cached value would be worked out differently.
const cacheVersion = "v1"

func (c Catalog) cache(what, key string) string {
	return c.Home.Path("cache", cacheVersion, what+"-"+home.Tag(key))
}

// load returns the zero value for a cache that is missing or damaged.
func load[T any](path string) (value T) {
	data, err := os.ReadFile(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return *new(T)
	}
	return value
}

// save does without a cache that cannot be written.
func save[T any](path string, value T) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		_ = home.WriteQuickly(path, data.Bytes())
	}
}
