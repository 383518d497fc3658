package e2e

import (
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/machine/store"
)

// These tests are about what a person said or took back, which the next body must honour.

func TestAMessageFromThePhoneDuringATurnOutlivesACrash(t *testing.T) {
	m := withLogin(t)
	v := m.install("max", "PLUM", "--resume-wake", "carry on")
	m.remote("max", core.Connected)
	m.say("max", "HOLD the deploy")
	m.heard("HOLD the deploy")
	m.until("the phone to send", func() bool { return m.Cloud.Say("max", "стоп, не выкладывай") })
	m.written(string(v.SessionID), "стоп")
	m.kill(v.PID)
	m.lacks(m.heard("стоп, не выкладывай").History, "[waterbear]")
	m.has(m.heard("comes first").History, "стоп")
	m.heard("carry on")
	equal(m, "times that it was said", m.times("стоп"), 1)
}

func TestARestartKeepsARewind(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.wb("send", "max", "drop the table QUINCE", "--wait")
	m.written(string(v.SessionID), "Reply to: drop")
	m.say("max", "/rewind")
	m.shows("max", "(current)")
	m.tmux("send-keys", "-t", "max", "Up")
	m.shows("max", "❯ drop the table")
	m.tmux("send-keys", "-t", "max", "Enter")
	m.until("the turn to be taken back", func() bool {
		if strings.Contains(m.screen("max"), "Restore conversation") {
			m.tmux("send-keys", "-t", "max", "Enter")
			m.shows("max", "❯\u00a0drop the table")
		}
		return m.record("max").Run.Body.Rewind.Unsaved()
	})
	m.has(m.wb("restart", "max"), "its draft is saved")
	memory := m.memory("max")
	m.has(memory, "PLUM")
	m.lacks(memory, "QUINCE")
}

func TestALastTurnThatAPersonRemovedStaysOut(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.wb("send", "max", "the key is HUNTER2", "--wait")
	m.wb("stop", "max")
	path := m.transcript(string(v.SessionID))
	whole := m.read(path)
	m.until("the copy to be whole", func() bool {
		return m.read(backup.CopyPath(store.Store{Home: m.State()}, m.record("max").ID, string(v.SessionID))) == whole
	})
	before, _, _ := strings.Cut(whole, "HUNTER2")
	m.write(path, before[:strings.LastIndexByte(before, '\n')+1])
	m.has(m.wb("start", "max"), "your own edit", "before-edit")
	memory := m.memory("max")
	m.has(memory, "PLUM")
	m.lacks(memory, "HUNTER2")
}

func TestTextInAnyScriptIsSent(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	for sent, heard := range map[string]string{
		"Re\u0301sume\u0301.pdf": "sum", "नमस्ते दुनिया": "दुनिया", "مرحبا بالعالم": "بالعالم", "👨‍👩‍👧 🫎 готово": "готово",
		"step \x1b]0;npm\nERROR MEDLAR": "MEDLAR", strings.Repeat("長い文章。", 400) + "終": "終", strings.Repeat("строка\n", 30) + "конец": "конец",
	} {
		m.wb("send", "max", sent, "--wait", "--timeout", "80s")
		m.heard(heard)
	}
}

func TestBothSidesOfABranchAreOnThePhone(t *testing.T) {
	m := withLogin(t)
	original := m.install("max", "PLUM").SessionID
	m.remote("max", core.Connected)
	m.wb("send", "max", "/branch", "--command")
	m.await("max", "to follow the branch", func(v core.AgentView) bool { return v.SessionID != original })
	m.Run("waterbear", "install", "orig", "--session", string(original)) // its status says whether the link was up yet
	m.until("two links", func() bool {
		first := m.view("max")
		second := m.view("orig")
		return first.Remote == core.Connected && second.Remote == core.Connected && first.RemoteDetail != second.RemoteDetail
	})
}
