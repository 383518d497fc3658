package tmux

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// unescaped undoes the escapes that tmux adds to the name of a session or a window. Given back as
// it was printed, a name would gain more of them each time.
func unescaped(printed string) string {
	var name strings.Builder
	for printed != "" {
		r, isRune, rest, err := strconv.UnquoteChar(printed, 0)
		if err != nil { // as in \$
			_, size := utf8.DecodeRuneInString(printed)
			printed = printed[size:]
			continue
		}
		if isRune {
			name.WriteRune(r)
		} else {
			name.WriteByte(byte(r))
		}
		printed = rest
	}
	return name.String()
}

// plainName reports whether a name is stored as it is given, and so can be a target.
func plainName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

var escapedVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(\$[A-Za-z_{])`) })

// asStored undoes the backslash that tmux 3.4 alone prints before anything like a variable, even in a path.
func asStored(printed, version string) string {
	if !strings.HasPrefix(version, "3.4") || !strings.Contains(printed, `\$`) {
		return printed
	}
	return escapedVariable().ReplaceAllString(printed, "$1")
}
