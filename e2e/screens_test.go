package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waterbear/core"
)

var screensTo = flag.String("record-screens", "", "the folder in which TestScreens saves what it sees")

// TestScreens takes the real Claude Code through the screens that waterbear must tell apart.
// Each waits for the program's own words, so a fixture does not depend on the reader that it tests.
func TestScreens(t *testing.T) {
	m := withClaude(t)
	see := func(target, name, words string, want core.Composer) {
		m.t.Helper()
		m.shows(target, words)
		m.until(name+" to be read", func() bool { return m.composer(target).Composer == want })
		if *screensTo != "" {
			text := strings.ReplaceAll(m.run("tmux", "-u", "capture-pane", "-pe", "-t", target), m.Root, "/tmp/example")
			m.check(os.WriteFile(filepath.Join(*screensTo, name+".ansi"), []byte(text), 0o644))
		}
	}
	press := func(key string) { m.tmux("send-keys", "-t", "max", key) }
	m.install("max", "PLUM")
	see("max", "empty-manual", "manual mode on", core.EmptyComposer)
	m.tmux("send-keys", "-t", "max", "-l", "half a thought")
	see("max", "draft-typed", "half a thought", core.Draft)
	press("C-s")
	see("max", "stashed", "stashed", core.EmptyComposer)
	press("C-s")
	m.shows("max", "half a thought")
	press("C-u")
	m.say("max", "HOLD")
	m.heard("HOLD")
	see("max", "working", "esc to interrupt", core.EmptyComposer)
	m.API.Release()
	m.ready("max")
	m.say("max", "BASH touch made")
	see("max", "dialog-permission", "1. Yes", core.NoComposer)
	press("Escape")
	m.ready("max")
	m.say("max", "ASK")
	see("max", "dialog-question", "Type something", core.NoComposer)
	press("Escape")
	m.ready("max")
	press("BTab")
	see("max", "empty-acceptEdits", "accept edits on", core.EmptyComposer)
	press("BTab")
	see("max", "empty-plan", "plan mode on", core.EmptyComposer)
	press("C-o")
	see("max", "covered", "detailed transcript", core.NoComposer)
	m.write("untrusted/file", "")
	m.Run("waterbear", "install", "new", "--dir", "~/untrusted")
	see("new", "start-up", "trust this folder", core.NoComposer)
}
