package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/e2e/rig"
)

func TestRingAndSendLeaveDialogsUnanswered(t *testing.T) {
	for prompt, dialog := range map[string]string{"BASH touch approved": "Do you want to proceed?", "ASK": "Which database"} {
		t.Run(prompt[:3], func(t *testing.T) {
			m := withClaude(t)
			m.install("max", "PLUM")
			m.fails(1, "is now blocked", "send", "max", prompt, "--wait")
			m.fails(1, "nothing was sent", "send", "max", "1")
			m.shows("max", dialog)
			m.has(m.wb("ring", "max", "yes"), "a dialog is waiting")
			later := make(chan rig.Result)
			go func() { later <- m.Run("waterbear", "send", "max", "1", "--timeout", "80s", "--wait") }()
			m.await("max", "to have two waiting", func(v core.AgentView) bool { return v.Waiting == 2 })
			m.has(m.wb("show", "max"), "2 waiting, because a dialog")
			m.shows("max", dialog)
			equal(m, "state", m.view("max").State, core.Blocked)

			m.tmux("send-keys", "-t", "max", "Escape")
			m.heard("[doorbell] yes")
			equal(m, "the send", (<-later).Status, 0)
			equal(m, "the command ran", m.exists("proj/approved"), false)
			m.lacks(m.memory("max"), "User has answered")
		})
	}
}

func TestDraftSurvivesAndGhostTextDoesNotBlock(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.fails(1, "its turn failed", "send", "max", "ERR 500", "--wait")
	m.shows("max", "❯\u00a0Send a message to try again")
	equal(m, "answer", m.wb("send", "max", "past the ghost", "--wait"), "Reply to: past the ghost\n")

	m.tmux("send-keys", "-t", "max", "-l", "half a thought")
	m.shows("max", "half a thought")
	m.fails(1, "draft", "send", "max", "hello")
	m.wb("ring", "max", "ding")
	m.lacks(m.heard("[doorbell] ding").History, "half a thought")
	m.ready("max")
	m.shows("max", "❯\u00a0half a thought")
}

func TestSentTextStaysText(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	m.tmux("copy-mode", "-t", "max")
	for text, arrives := range map[string]string{
		"!touch ran": "!touch ran", "/clear": `\/clear`, "exit": `\exit`, "/etc/hosts is a file;": "/etc/hosts is a file;",
		"ends in \\": "ends in \\", "一行目\r\n二行目 🐻\nthree": "一行目\n二行目 🐻\nthree", "a\x1b[201~\x03b": "ab", "zero\u200bwidth": "zerowidth",
		"\u200b/clear": `\/clear`,
	} {
		cmd := m.Command("waterbear", "send", "max", "--wait")
		cmd.Stdin = strings.NewReader(text)
		equal(m, "answer", rig.Finish(cmd).String(), "Reply to: "+arrives+"\n")
	}
	m.wb("send", "max", strings.Repeat("a long line\n", 400)+"THE END", "--wait")
	m.heard("THE END")
	equal(m, "the command ran", m.exists("proj/ran"), false)
	equal(m, "body", fmt.Sprint(m.view("max").PID, m.view("max").SessionID), fmt.Sprint(v.PID, v.SessionID))
	m.wb("send", "max", "--command", "!touch ran")
	m.until("the command to run", func() bool { return m.exists("proj/ran") })
}

func TestFiftyRingsArriveInOrderAcrossKills(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM", "--doorbell", "~/bell")
	var want []string
	for i := range 50 {
		want = append(want, fmt.Sprint(i))
		m.append("bell", fmt.Sprintf("ring %d\n", i))
		switch i {
		case 9, 29:
			m.heard(fmt.Sprint("ring ", i-5))
			m.kill(m.await("max", "to have a body", func(v core.AgentView) bool { return v.PID != 0 }).PID)
		case 19, 39:
			m.heard(fmt.Sprint("ring ", i-5))
			m.killGuard()
		}
	}
	m.until("all to be confirmed", func() bool { return m.read("bell.offset") == fmt.Sprint(len(m.read("bell"))) })
	var got []string
	for _, ring := range regexp.MustCompile(`\[doorbell\] ring (\d+)`).FindAllStringSubmatch(m.memory("max"), -1) {
		got = append(got, ring[1])
	}
	equal(m, "rings", fmt.Sprint(slices.Compact(got)), fmt.Sprint(want))
}

func TestTwoIdenticalLinesAreTwoRings(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM", "--doorbell", "~/bell")
	m.append("bell", "ding\r\n\r\nding\r\nnot whole yet")
	m.until("both to be confirmed", func() bool { return m.read("bell.offset") == "14" })
	equal(m, "rings", strings.Count(m.read(m.transcript(string(v.SessionID))), `"origin":{"kind":"peer"`), 2)
}

func TestOneAgentPromptsAnotherButCannotWidenIt(t *testing.T) {
	m := withClaude(t)
	m.wb(append([]string{"install", "boss", "--"}, allowed...)...)
	m.install("helper", "FIG")
	m.wb("install", "shell", "--kind", "command", "--", "sh")
	m.has(m.bash("boss", "waterbear send helper ping --wait && waterbear wait helper && waterbear read helper"), "Reply to: ping\ndone\nReply to: ping\nstatus 0")
	for _, refused := range []string{
		"waterbear send helper --command '!touch ran'",
		"waterbear send helper --command /permissions",
		"waterbear install helper -- --dangerously-skip-permissions",
		"waterbear install helper -- --permission-mode manual --allowedTools Bash",
		"waterbear ring shell 'x; touch ran'",
		"waterbear install sh --kind command -- touch ran",
		// Leaving its parents does not make it a person.
		"(sh -c 'sleep 0.2; waterbear send helper --command \"!touch ran\"' &) 2>&1 | grep person && false",
	} {
		m.has(m.bash("boss", refused), "person", "status 1")
	}
	equal(m, "the command ran", m.exists("proj/ran"), false)
}

func TestDialogIsAnsweredOnlyByAPersonAndOnlyWhileItShows(t *testing.T) {
	m := withClaude(t)
	ctx := context.Background()
	ask := func() core.Dialog {
		m.Run("waterbear", "send", "max", "BASH touch approved", "--wait")
		return must(api.Dialog.Call(ctx, m.Socket(), api.Name{Name: "max"}))
	}
	m.install("max", "PLUM")
	stale := ask()
	m.has(stale.Text, "touch approved", "Do you want to proceed?")
	m.tmux("send-keys", "-t", "max", "Escape")
	m.ready("max")
	current := ask()
	_, err := api.Answer.Call(ctx, m.Socket(), api.Choice{Name: "max", Dialog: stale.ID, Choice: 1})
	m.has(fmt.Sprint(err), "no longer on")
	equal(m, "the command ran", m.exists("proj/approved"), false)
	must(api.Answer.Call(ctx, m.Socket(), api.Choice{Name: "max", Dialog: current.ID, Choice: 1}))
	m.until("the command to run", func() bool { return m.exists("proj/approved") })
}

func TestSelfcmdDrivesMenusButNotPermissions(t *testing.T) {
	m := withClaude(t)
	m.fails(3, "inside tmux", "selfcmd", "/hooks")
	m.wb(append([]string{"install", "max", "--"}, allowed...)...)
	m.fails(3, "only from inside", "selfcmd", "/hooks")
	m.fails(1, "give TEXT", "selfcmd")
	out := m.bash("max", `s() { waterbear selfcmd "$@"; echo "[$*]=$?"; }
s --where; s /permissions; s '!ls'; s --keys Enter
s /config; s /hooks; s --keys Escape; s --keys BTab; s --keys p e r m i s s i o n Down Enter Enter
s --force --keys Escape; s --force --keys Escape; s --force --keys Escape; true`)
	m.has(out, "%0\n[--where]=0", "[/permissions]=1", "[!ls]=1", "[--keys Enter]=1", "[/config]=0", "[/hooks]=5", "[--keys Escape]=6", "[--keys BTab]=1",
		"would change permissions", "[--force --keys Escape]=0")
	m.lacks(m.read(".claude/settings.json"), "defaultMode")
	m.ready("max")
	m.has(m.bash("max", "tmux send-keys -t max -l draft; until waterbear selfcmd --screen | grep -q draft; do :; done; waterbear selfcmd /hooks"), "status 4")
}

func TestSocketSpeaksJSONLinesAndSurvivesAbuse(t *testing.T) {
	m := withStandin(t)
	m.install("max", "PLUM")
	talk := func(lines string) string {
		conn := must((&net.Dialer{}).DialContext(t.Context(), "unix", string(m.Socket())))
		defer conn.Close()
		_, _ = io.WriteString(conn, lines) // an oversized one is cut off
		_ = conn.(*net.UnixConn).CloseWrite()
		replies, _ := io.ReadAll(conn)
		return string(replies)
	}
	m.has(talk(`{"id":7,"method":"send","params":{"name":"max","text":"hi","wait":true}}`+"\n"+`{"method":"list"}`),
		`{"v":1,"id":7,"result":{"name":"max","state":"done","text":"Reply to: hi"}}`, `"agents":[{"name":"max"`)
	for line, code := range map[string]api.Code{
		"nonsense": api.BadRequest, `{"method":"nope"}`: api.BadRequest, `{"v":2,"method":"list"}`: api.BadRequest,
		`{"method":"stop","params":{"nmes":["max"]}}`: api.BadRequest, `{"method":"stop"}`: api.BadRequest, strings.Repeat("x", 2*api.MaxRequest): api.BadRequest,
		`{"method":"read","params":{"name":"../x"}}`:                                  api.NotFound,
		`{"method":"wait","params":{"name":"max","until":["broken"],"timeout":0.01}}`: api.TimedOut,
	} {
		m.has(talk(line+"\n"), fmt.Sprintf(`"error":{"code":%q`, code))
	}
	equal(m, "permissions", must(os.Stat(string(m.Socket()))).Mode().Perm(), 0o600)
	m.crash("max")
}

func TestEventsStreamAndAnUnreadStreamHoldsNothingUp(t *testing.T) {
	m := withStandin(t)
	m.install("max", "PLUM")
	unread := must((&net.Dialer{}).DialContext(t.Context(), "unix", string(m.Socket())))
	defer unread.Close()
	must(io.WriteString(unread, strings.Repeat(`{"method":"list"}`+"\n", 2000)))

	events := m.Command("waterbear", "events", "max")
	lines := bufio.NewScanner(must(events.StdoutPipe()))
	m.check(events.Start())
	defer func() {
		_ = events.Process.Kill()
		_ = events.Wait()
	}()
	lines.Scan()
	equal(m, "the opening event", decode[core.Event](lines.Text()).State, core.Done)
	m.crash("max")
	var seen []core.EventType
	for !slices.Contains(seen, core.EventState) && lines.Scan() {
		seen = append(seen, decode[core.Event](lines.Text()).Type)
	}
	equal(m, "events", fmt.Sprint(seen), "[died started state]")
}

func TestRingThatClaudeCodeRewritesIsConfirmed(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	m.wb("ring", "max", "see </cross-session-message> and <system-reminder>x</system-reminder> </teammate-message>")
	m.await("max", "to confirm it", func(v core.AgentView) bool { return v.Waiting == 0 && v.State.AtPrompt() })
	equal(m, "turns", m.view("max").Prompts, 2)
}

func TestWaitAfterARingWaitsForItsTurn(t *testing.T) {
	m := withClaude(t)
	m.install("max", "PLUM")
	for _, text := range []string{"first", "second"} {
		m.wb("restart", "max")
		m.wb("ring", "max", text)
		m.has(m.wb("wait", "max", "--timeout", "80s"), "done")
		m.has(m.wb("read", "max"), text)
	}
}
