package core

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Older reports whether both are release numbers and a comes before b.
func Older(a, b string) bool {
	a = "v" + strings.TrimPrefix(a, "v")
	b = "v" + strings.TrimPrefix(b, "v")
	return semver.IsValid(a) && semver.IsValid(b) && semver.Compare(a, b) < 0
}
