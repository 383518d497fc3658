package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/machine/store"
)

func TestEditStandsAndTheCopyFollowsIt(t *testing.T) {
	m := withClaude(t)
	id := string(m.install("max", "HUNTER2").SessionID)
	m.memory("max")
	m.wb("stop", "max")
	m.copied("max", "probe")
	path := m.transcript(id)
	m.check(os.WriteFile(path, []byte(strings.ReplaceAll(m.read(path), "HUNTER2", "XXXXXXX")), 0o600))
	m.copied("max", "XXXXXXX")
	m.until("the copy to lose it", func() bool {
		return !strings.Contains(m.read(backup.CopyPath(store.Store{Home: m.State()}, m.record("max").ID, id)), "HUNTER2")
	})
	m.check(os.Remove(path))
	m.wb("start", "max")
	memory := m.memory("max")
	m.has(memory, "XXXXXXX")
	m.lacks(memory, "HUNTER2")
}

func TestDryRunSaysThatADeletedTranscriptWouldBeRestored(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	m.copied("max", "Reply to:")
	m.PowerCut()
	m.check(os.Remove(m.transcript(string(v.SessionID))))
	m.has(m.wb("converge", "--dry-run"), "Would restore the transcript")
	m.wb("converge")
	m.written(string(v.SessionID), "PLUM")
}

func TestWrapperScriptChoosesTheAccountFolder(t *testing.T) {
	for name, settings := range map[string]string{"hooks": "{}", "no hooks": `{"disableAllHooks":true}`} {
		t.Run(name, func(t *testing.T) {
			m := withClaude(t)
			m.write("work/.claude.json", m.read(".claude.json"))
			m.write("work/settings.json", settings)
			m.write("wrapper", "#!/bin/sh\nCLAUDE_CONFIG_DIR=~/work "+must(realClaude())+" \"$@\"\n")
			m.check(os.Chmod(m.Path("wrapper"), 0o700))
			m.check(m.Link("claude", m.Path("wrapper")))
			m.wb("install", "max")
			m.has(m.wb("send", "max", "PLUM", "--wait"), "Reply to: PLUM")
			m.copied("max", "Reply to: PLUM")
			m.crash("max")
			m.has(m.memory("max"), "PLUM")
		})
	}
}

func TestConversationThatIsNotSavedIsFlaggedAndNeverComesBackBlank(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	m.wb("install", "max", "--env", "CLAUDE_CODE_SKIP_PROMPT_HISTORY=1", "--wake", "hello there")
	v := m.await("max", "to be flagged", func(v core.AgentView) bool { return v.Unsaved })
	m.until("an alert", func() bool { return len(alerts()) > 0 })
	m.fails(1, "not saving", "doctor")
	m.has(m.wb("restart", "max", "--when-idle"), "once its conversation is being saved")
	m.kill(v.PID)
	equal(m, "pin", m.state("max", core.Broken).SessionID, v.SessionID)
}

func TestPinAndModeOutliveAFullDiskAndAPowerCut(t *testing.T) {
	m := withClaude(t)
	old := m.installIn(core.ModeAuto)
	free := m.fillDisk()
	m.say("max", "/clear")
	cleared := m.await("max", "to move", func(v core.AgentView) bool { return v.SessionID != old.SessionID })
	equal(m, "answer", m.wb("send", "max", "now remember FIG", "--wait", "--timeout", "80s"), "Reply to: now remember FIG\n")
	m.written(string(cleared.SessionID), "Reply to: now")
	equal(m, "the body, whose turn is its own", m.view("max").PID, old.PID)
	m.crash("max")
	m.shiftTab("max")
	m.until("the mode to be noted", func() bool { return m.record("max").Permission.Mode == core.ModeManual })
	free(m.PowerCut)
	m.has(m.memory("max"), "FIG")
	equal(m, "mode", m.footer("max"), core.ModeManual)
}

func TestAClearOnAFullDiskIsFollowedWithNoGuard(t *testing.T) {
	m := withClaude(t)
	old := m.install("max", "PLUM")
	m.wb("guard", "stop")
	// With a file size limit of nothing, a hook's every write fails as it does on a full disk.
	m.check(os.WriteFile(m.Path("cramped"), []byte("#!/bin/sh\ntrap '' XFSZ; ulimit -f 0; exec '"+must(waterbear())+"' \"$@\"\n"), 0o700))
	m.check(m.Link("waterbear", m.Path("cramped")))
	m.say("max", "/clear")
	m.until("a new conversation", func() bool {
		sessions := m.claude().SessionsExcept(nil).Value
		return len(sessions) == 1 && sessions[0].Conversation != string(old.SessionID)
	})
	m.say("max", "now remember FIG")
	m.written(m.claude().SessionsExcept(nil).Value[0].Conversation, "Reply to: now")
	m.PowerCut()
	m.check(os.RemoveAll(m.claude().Registry()))
	m.check(m.Link("waterbear", must(waterbear())))
	m.wb("guard", "start")
	m.has(m.memory("max"), "FIG")
}

func TestMissedHooksMakeNoForeignTurnAndNoOldAnswer(t *testing.T) {
	m := withClaude(t)
	m.check(os.Link(must(waterbear()), m.Path("waterbear")))
	v := m.install("max", "PLUM")
	m.check(os.Remove(m.Bin("waterbear"))) // every hook now fails
	for _, word := range []string{"FIG", "SLOE"} {
		equal(m, "answer", m.run(m.Path("waterbear"), "send", "max", word, "--wait"), "Reply to: "+word+"\n")
	}
	m.check(m.Link("waterbear", must(waterbear())))
	m.memory("max")
	m.has(m.wb("converge"), "nothing was needed")
	equal(m, "body", m.view("max").PID, v.PID)
}

func TestTwoStateFoldersNeverShareAConversation(t *testing.T) {
	m := withStandin(t)
	v := m.install("max", "PLUM")
	other := "WATERBEAR_HOME=" + m.Path("other")
	m.write("other/config.toml", m.read(m.State().Config))
	t.Cleanup(func() { m.Run(other, "waterbear", "guard", "stop") })
	m.has(m.Run(other, "waterbear", "install", "two", "--session", string(v.SessionID)).Err, "max, of the state folder")

	m.write("other/agents/max.json", m.read(m.State().Path("agents", "max.json"))) // a copied state folder
	m.run(other, "waterbear", "guard", "start")
	for range 3 {
		sessions := m.claude().SessionsExcept(nil).Value
		m.kill(core.Number(sessions[0].Process.PID))
		m.until("a body to be back", func() bool {
			m.Run("waterbear", "start", "max")
			now := m.claude().SessionsExcept(nil).Value
			return len(now) > 0 && now[0].Process != sessions[0].Process
		})
	}
	m.lacks(m.read("standin.log"), "DOUBLE")
}

func TestRestartWaitsForAStashedDraftOrSavesEveryDraft(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.tmux("send-keys", "-t", "max", "-l", "put aside")
	m.shows("max", "put aside")
	m.tmux("send-keys", "-t", "max", "C-s")
	m.shows("max", "draft stashed")
	equal(m, "answer", m.wb("send", "max", "past the stash", "--wait"), "Reply to: past the stash\n")
	m.shows("max", "draft stashed")
	m.has(m.wb("restart", "max", "--when-idle"), "once its draft")

	var long []string
	for i := range 60 {
		long = append(long, fmt.Sprint("line ", i))
		m.tmux("send-keys", "-t", "max", long[i], ";", "send-keys", "-t", "max", "C-j")
		m.shows("max", long[i])
	}
	equal(m, "body", m.view("max").PID, v.PID)
	said := m.wb("restart", "max")
	file := string(m.reborn(v).Draft)
	m.has(said, "saved in "+file)
	equal(m, "the drafts", m.read(file), strings.Join(long, "\n")+"\n\nput aside\n")
	m.lacks(m.memory("max"), "put aside")
}
