package described

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
)

// PermissionFlags implements core.FlagKind.
func (k Kind) PermissionFlags(args []string) []string {
	flags, _ := k.splitArgs(args)
	return flags
}

// splitArgs separates the arguments that set permissions from the rest.
func (k Kind) splitArgs(args []string) (flags, rest []string) {
	for len(args) > 0 {
		n := k.flagLength(args)
		if n == 0 {
			rest = append(rest, args[0])
		}
		flags = append(flags, args[:n]...)
		args = args[max(n, 1):]
	}
	return flags, rest
}

// flagLength is how many words a permission flag at the start of args has, or 0.
func (k Kind) flagLength(args []string) int {
	matches := func(glob, word string) bool {
		if start, open := strings.CutSuffix(glob, "*"); open {
			return strings.HasPrefix(word, start)
		}
		return word == glob
	}
	for _, flag := range k.def.PermissionFlags {
		globs := strings.Fields(flag)
		if len(globs) <= len(args) && slices.EqualFunc(globs, args[:len(globs)], matches) {
			return len(globs)
		}
		if len(globs) == 2 && matches(globs[0]+"="+globs[1], args[0]) {
			return 1
		}
	}
	return 0
}

// addedTo gives the value of a variable that a kind sets, where the user may have set it too. JSON
// settings are added to the user's own, which keep every value: they may be what makes the agent ask.
func addedTo(own, ours string) string {
	if strings.TrimSpace(own) == "" || !gjson.Valid(ours) || !gjson.Parse(ours).IsObject() {
		return ours
	}
	merged := string(pretty.Spec([]byte(own))) // without comments and trailing commas
	if !gjson.Valid(merged) {
		return own // the program says what is wrong with it
	}
	for key, value := range gjson.Parse(ours).Map() {
		key = gjson.Escape(key)
		if !gjson.Get(merged, key).Exists() {
			merged, _ = sjson.SetRaw(merged, key, value.Raw) // the path is a plain key
		} else if gjson.Get(merged, key).IsArray() {
			for _, item := range value.Array() {
				merged, _ = sjson.SetRaw(merged, key+".-1", item.Raw)
			}
		}
	}
	return merged
}
