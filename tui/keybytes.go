package tui

import (
	"fmt"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// The keys that a terminal sends as CSI 1;modifiers LETTER, and as CSI NUMBER;modifiers ~.
var (
	letterKeys = map[rune]string{tea.KeyUp: "A", tea.KeyDown: "B", tea.KeyRight: "C", tea.KeyLeft: "D", tea.KeyEnd: "F", tea.KeyHome: "H"}
	numberKeys = map[rune]int{
		tea.KeyInsert: 2, tea.KeyDelete: 3, tea.KeyPgUp: 5, tea.KeyPgDown: 6, tea.KeyF1: 11, tea.KeyF2: 12, tea.KeyF3: 13, tea.KeyF4: 14,
		tea.KeyF5: 15, tea.KeyF6: 17, tea.KeyF7: 18, tea.KeyF8: 19, tea.KeyF9: 20, tea.KeyF10: 21, tea.KeyF11: 23, tea.KeyF12: 24,
	}
)

// keyBytes is what an xterm sends for a key, or "" if it has no way to.
func keyBytes(k tea.Key) string {
	held := k.Mod & (tea.ModShift | tea.ModAlt | tea.ModCtrl)
	modifiers := ""
	if held != 0 {
		modifiers = fmt.Sprint(";", int(held)+1)
	}
	switch letter := letterKeys[k.Code]; {
	case letter != "" && held == 0:
		return "\x1b[" + letter
	case letter != "":
		return "\x1b[1" + modifiers + letter
	case numberKeys[k.Code] != 0:
		return fmt.Sprint("\x1b[", numberKeys[k.Code], modifiers, "~")
	case k.Code == tea.KeyTab && held == tea.ModShift:
		return "\x1b[Z"
	case k.Code == tea.KeyEnter && held == tea.ModShift:
		return "\n" // a new line, where Enter would submit
	case k.Mod.Contains(tea.ModSuper):
		return ""
	}
	plain := plainBytes(k)
	if plain != "" && held.Contains(tea.ModAlt) {
		return "\x1b" + plain
	}
	return plain
}

func plainBytes(k tea.Key) string {
	hasControl := k.Code == ' ' || unicode.ToUpper(k.Code)&^0x1f == '@'
	switch {
	case k.Text != "":
		return k.Text
	case k.Code == tea.KeyKpEnter:
		return "\r"
	case k.Code > unicode.MaxRune:
		return ""
	case k.Mod.Contains(tea.ModCtrl) && hasControl:
		return string(k.Code & 0x1f)
	case k.Mod.Contains(tea.ModCtrl) && !unicode.IsControl(k.Code):
		return "" // without its Ctrl, a digit would answer a dialog
	case k.Mod.Contains(tea.ModShift):
		return string(unicode.ToUpper(k.Code))
	}
	return string(k.Code)
}
