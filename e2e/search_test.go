package e2e

import (
	"os"
	"strings"
	"testing"

	"waterbear/core/archive/backup"
	"waterbear/core/machine/store"
)

func TestSearchFindsWhatWasSaidAndBringsItBack(t *testing.T) {
	m, far, _ := withHost(t, realClaude)
	v := m.install("max", "PLUM")
	m.has(m.wb("conversations", "zanzibar"), "No conversation")
	m.wb("send", "max", "ship it to Zanzibar", "--wait")
	m.written(string(v.SessionID), "Reply to: ship it")
	m.has(m.wb("conversations", "ZANZIBAR", "plum"), string(v.SessionID), "ship it to **Zanzibar**")
	m.wb("stop", "max")
	m.until("our copy", func() bool {
		record := must(store.Store{Home: m.State()}.Load("max"))
		return strings.Contains(m.read(backup.CopyPath(store.Store{Home: m.State()}, record.ID, record.Pin.ID)), "Zanzibar")
	})
	m.wb("guard", "stop")
	m.check(os.Remove(m.transcript(string(v.SessionID))))
	m.has(m.wb("conversations", "zanzibar"), "deleted; our copy")

	past := far.install("old", "QUINCE").SessionID
	far.wb("uninstall", "old", "--stop", "--forget")
	far.wb("install", "other")
	d := m.dashboard()
	d.sees("far:other")
	d.press("F")
	d.enter("quince")
	d.sees("1 hit")
	d.press("Enter")
	d.sees("● Reply to: remember the word QUINCE")
	d.press("Enter", "Enter")
	equal(m, "conversation", far.ready("old").SessionID, past)
}
