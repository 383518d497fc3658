package claude

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// ComposerKeys reads the user's key bindings, which Claude Code follows as they change.
func (d Dir) ComposerKeys() core.ComposerKeys {
	file := d.Path("keybindings.json")
	text, _ := home.ReadText(file)
	keys := composerKeys(text)
	keys.File = file
	return keys
}

const (
	submit = "chat:submit"
	stash  = "chat:stash"
)

func composerKeys(file []byte) core.ComposerKeys {
	enter := encodeChord("enter")
	queue := encodeChord("ctrl+x enter")
	keys := []string{enter, encodeChord("ctrl+s")}
	actions := map[string]string{enter: submit, encodeChord("ctrl+s"): stash, queue: submit}
	for _, block := range gjson.GetBytes(file, `bindings.#(context=="Chat")#.bindings`).Array() {
		block.ForEach(func(chord, action gjson.Result) bool {
			key := encodeChord(chord.Str)
			// An Enter that is bound to nothing still submits.
			stillSubmits := key == enter && action.Str == ""
			if key != "" && !stillSubmits {
				keys = append(keys, key)
				actions[key] = action.Str
			}
			return true
		})
	}
	find := func(action string) string {
		for _, key := range append(keys, queue) {
			if actions[key] == action {
				return key
			}
		}
		return ""
	}
	return core.ComposerKeys{Submit: find(submit), Stash: find(stash)}
}

// encodeChord returns the bytes of keystrokes such as "ctrl+x enter", or "" if one cannot be typed.
func encodeChord(chord string) string {
	var typed strings.Builder
	for stroke := range strings.FieldsSeq(chord) {
		key := encodeStroke(stroke)
		if key == "" {
			return ""
		}
		typed.WriteString(key)
	}
	return typed.String()
}

// Modifier bits, as the kitty keyboard protocol numbers them.
const (
	shift = 1 << iota
	alt
	ctrl
	super
)

var modifiers = map[string]int{
	"shift": shift, "alt": alt, "opt": alt, "option": alt, "meta": alt, "ctrl": ctrl, "control": ctrl,
	"cmd": super, "command": super, "super": super, "win": super,
}

var namedKeys = map[string]rune{"enter": '\r', "return": '\r', "tab": '\t', "space": ' '}

// encodeStroke uses the kitty keyboard protocol, which Claude Code reads in any terminal.
func encodeStroke(stroke string) string {
	parts := strings.Split(stroke, "+")
	name := parts[len(parts)-1]
	held := 0
	for _, part := range parts[:len(parts)-1] {
		held |= modifiers[strings.ToLower(part)]
	}
	code, named := namedKeys[strings.ToLower(name)]
	if !named && utf8.RuneCountInString(name) != 1 {
		return ""
	} else if !named {
		code, _ = utf8.DecodeRuneInString(name)
	}
	switch {
	case held == 0:
		return string(code)
	case held == ctrl && unicode.ToLower(code) == 'j': // always a new line
		return ""
	}
	return fmt.Sprintf("\x1b[%d;%du", unicode.ToLower(code), held+1)
}
