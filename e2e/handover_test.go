package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/proc"
)

const desktop = "CLAUDE_CODE_ENTRYPOINT=claude-desktop"

// chat starts a Claude Code that may run commands, and tells it a word.
func (m *machine) chat(name, word string, before []string, args ...string) core.Session {
	m.t.Helper()
	s := m.session(name, slices.Concat(before, []string{"claude"}, args, allowed)...)
	m.tell(name, s.Conversation, "remember the word "+word)
	return s
}

func (m *machine) tell(target, conversation, text string) {
	m.t.Helper()
	m.say(target, text)
	m.written(conversation, "Reply to: "+text)
}

func (m *machine) card(name string) core.TwinCard {
	return decode[[]core.TwinCard](m.wb("doctor", name, "--twins", "--json"))[0]
}

func TestWaterbearYourself(t *testing.T) {
	m := withClaude(t)
	caller := m.chat("mine", "PLUM", nil, "--name", "Max at work", "--effort", "low")
	out := m.bash("mine", "waterbear install max")
	m.has(out, "status 0", caller.Conversation, "When the present turn is over", "waterbear attach max")
	m.lacks(out, "FRESH")
	v := m.ready("max")
	equal(m, "the caller lives", proc.Alive(caller.Process), false)
	equal(m, "conversation", string(v.SessionID), caller.Conversation)
	m.has(strings.Join(m.args(v), " "), "--remote-control=Max at work", "--effort low", "--permission-mode manual", "--allowedTools Bash")
	m.has(m.memory("max"), "PLUM", "The tool has finished")

	m.has(m.bash("max", "waterbear install"), "nothing was restarted", "status 0")
	m.has(m.bash("max", "waterbear install other --pin"), "max is already this conversation's agent", "status 1")
	m.has(m.bash("max", "waterbear uninstall max --stop"), "--self", "status 2")
	m.has(m.bash("max", "waterbear install max -- --permission-mode auto"), "wider", "status 1")
	m.has(m.bash("max", "waterbear install helper"), "FRESH", "status 0")
	m.lacks(strings.Join(m.args(m.view("helper")), " "), "--effort")
	equal(m, "the helper's mode", m.view("helper").Mode, "manual")
	equal(m, "body", m.view("max").PID, v.PID)

	m.has(m.bash("max", "waterbear install max --title Renamed"), "restarts once it is idle", "status 0")
	m.reborn(v)
	m.has(m.memory("max"), "PLUM")
}

func TestDeferLeavesTheCallerAloneAndAHolderIsNamed(t *testing.T) {
	m := withClaude(t)
	caller := m.chat("mine", "PLUM", nil)
	m.has(m.bash("mine", "waterbear install max --dir ~"), "never moves it", m.Proj, "status 1")
	m.has(m.bash("mine", "waterbear install max --defer"), "left alone", "status 0")
	equal(m, "state", m.view("max").State, core.Stopped)
	m.has(m.wb("start", "max"), fmt.Sprint("process ", caller.Process.PID, " holds this conversation"))
	equal(m, "the caller lives", proc.Alive(caller.Process), true)
	m.say("mine", "/exit")
	m.has(m.memory("max"), "PLUM")
}

func TestAnotherWindowRepairsButNeverSwaps(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	other := m.chat("mine", "FIG", nil)
	m.has(m.bash("mine", "waterbear install max"), "keeps its own conversation", "status 0")
	m.has(m.bash("mine", "waterbear install fresh --no-pin"), "FRESH", "status 0")
	equal(m, "pin", m.view("max").SessionID, v.SessionID)
	// A shell that only inherited the variables is not the session.
	m.has(m.run("CLAUDE_CODE_SESSION_ID="+other.Conversation, fmt.Sprint("CLAUDE_PID=", other.Process.PID), "waterbear", "install", "leak"), "was not pinned")
	m.has(m.bash("mine", "waterbear install max --pin"), "status 0")
	m.reborn(v)
	m.has(m.memory("max"), "FIG")
}

func TestDesktopCallerIsATwinAndTheBodyCatchesUp(t *testing.T) {
	m := withClaude(t)
	twin := m.chat("app", "PLUM", []string{desktop})
	m.write("Library/Application Support/Claude/claude-code-sessions/a/o/local_1.json",
		`{"sessionId":"local_1","cliSessionId":"`+twin.Conversation+`","title":"Fruit talk","worktreePath":"`+m.Proj+`"}`)
	// What Desktop injected is not taken, so the mock's address has to be given again.
	m.has(m.bash("app", "waterbear install max --env ANTHROPIC_API_KEY --env ANTHROPIC_BASE_URL --env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"),
		"is retired", "Fruit talk", "worktree", "status 0")
	v := m.ready("max")
	equal(m, "the twin lives", proc.Alive(twin.Process), true)
	card := m.card("max")
	equal(m, "card", fmt.Sprint(card.Origin, " ", card.Twin, " ", card.FirstMessage, " ", card.LastForeignWrite.IsZero()), "desktop live remember the word PLUM false")

	m.tell("app", twin.Conversation, "and also FIG")
	m.reborn(v)
	m.has(m.memory("max"), "PLUM", "and also FIG")
	m.has(m.wb("logs", "max"), "another process added turns")
}

func TestDivergenceLosesNothingSilently(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	id := string(v.SessionID)
	m.session("app", desktop, "claude", "--resume", id)
	m.tell("max", id, "only the body heard KIWI")
	m.tell("app", id, "only the twin heard FIG")
	m.await("max", "to have diverged", func(v core.AgentView) bool { return v.Diverged })
	m.fails(1, "both added turns", "doctor")
	equal(m, "body", m.view("max").PID, v.PID)
	m.has(m.wb("converge", "max"), "diverged")
	m.reborn(v)
	_, file, _ := strings.Cut(m.heard("went on in two places").Prompt, "read it: ")
	m.has(m.read(file), "only the twin heard FIG", "Reply to: only the twin heard FIG", "only the body heard KIWI")
	equal(m, "diverged", m.card("max").Diverged, false)
}

func TestSecondTerminalMakesItBehindButIsNoTwin(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	second := m.session("second", "claude", "--resume", string(v.SessionID))
	m.tell("second", second.Conversation, "and also FIG")
	m.await("max", "to be behind", func(v core.AgentView) bool { return v.Behind })
	m.has(m.wb("converge", "max"), fmt.Sprint("process ", second.Process.PID))
	equal(m, "twin", m.card("max").Twin, core.TwinNone)
	equal(m, "body", m.view("max").PID, v.PID)
	m.say("second", "/exit")
	m.reborn(v)
	m.has(m.memory("max"), "and also FIG")
}

func TestForkAndMentionNeverMoveThePin(t *testing.T) {
	m := withClaude(t)
	v := m.install("max", "PLUM")
	id := string(v.SessionID)
	m.wb("send", "max", "/compact", "--command")
	m.written(id, "isCompactSummary")
	m.run("claude", "-p", "--resume", id, "--fork-session", "a fork")
	m.run("CLAUDE_CODE_ENTRYPOINT=claude-vscode", "claude", "-p", "look at "+id+", and read the full transcript at: "+m.transcript(id))
	m.ready("max")
	m.has(m.wb("install", "max"), "nothing was needed")
	equal(m, "pin", m.crash("max").SessionID, v.SessionID)
	relations := map[core.Text]int{}
	for _, c := range decode[[]core.Conversation](m.wb("conversations", "--json")) {
		relations[c.Relation+c.Parent]++
	}
	equal(m, "relations", fmt.Sprint(relations), fmt.Sprint(map[core.Text]int{"": 2, "fork" + v.SessionID: 1}))
}

func TestContinuationIsFollowedUnlessToldNot(t *testing.T) {
	m := withStandin(t)
	old := m.install("old", "PLUM").SessionID
	next := m.install("next", "FIG").SessionID
	m.wb("uninstall", "next", "--stop", "--forget")
	m.append(m.transcript(string(old)), `{"type":"continued-in","continuedInSessionId":"`+string(next)+`"}`+"\n")
	m.has(m.wb("install", "old", "--no-chain"), "needed no restart")
	m.has(m.wb("install", "old", "--no-chain=false"), "was continued as "+string(next))
	m.has(strings.Join(m.args(m.ready("old")), " "), string(next))
	m.wb("install", "old", "--session", string(old))
	equal(m, "the pin that was chosen", m.crash("old").SessionID, old)
}

func TestBashWaterbearAgentIsTakenOver(t *testing.T) {
	m := withClaude(t)
	launchctl := m.launchctl()
	body := m.session("max", "claude", "--remote-control", "Old Max", "--permission-mode", "manual")
	m.tell("max", body.Conversation, "remember the word PLUM")
	const label = "com.user.claude-rc.max"
	plist := m.Path("Library/LaunchAgents/" + label + ".plist")
	m.write(plist, fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict><key>Label</key><string>%s</string>
<key>ProgramArguments</key><array><string>/bin/sleep</string><string>60</string></array>
<key>EnvironmentVariables</key><dict><key>CLAUDE_RC_TITLE</key><string>Old Max</string><key>CLAUDE_RC_DIR</key><string>%s</string>
<key>CLAUDE_RC_RESUME</key><string>1</string><key>CLAUDE_RC_DOORBELL</key><string>%s/bell</string></dict></dict></plist>`, label, m.Proj, m.Home))
	m.run("launchctl", "bootstrap", fmt.Sprint("gui/", os.Getuid()), plist)
	m.write(".claude/rc-session-max.consumed", body.Conversation+"\n")
	m.write("bell", "delivered before\nstill waiting\n")
	m.write("bell.offset", "17")

	m.has(m.wb("doctor"), "waterbear install max")
	m.has(m.wb("install", "max"), "taken over")
	m.has(launchctl(), "bootout")
	equal(m, "the old plist", m.exists(plist), false)
	rung := m.heard("[doorbell] still waiting")
	m.has(rung.History, "PLUM")
	m.lacks(rung.History, "delivered before")
	equal(m, "title", m.view("max").Title, "Old Max")
	equal(m, "sessions", m.tmux("list-sessions", "-F", "#S"), "max")
	m.lacks(m.wb("doctor"), "bash waterbear")
}

func TestAnotherConversationNeverInheritsAWiderMode(t *testing.T) {
	m := withClaude(t)
	m.wb("install", "max", "--wake", "hello there", "--", "--permission-mode", "auto")
	v := m.state("max", core.Done)
	m.chat("mine", "FIG", nil)
	m.bash("mine", "waterbear install max --pin")
	m.has(strings.Join(m.args(m.reborn(v)), " "), "--permission-mode manual")

	silent := m.session("silent", "claude", "--permission-mode", "plan")
	m.run(fmt.Sprint("CLAUDE_PID=", silent.Process.PID), "waterbear", "install", "quiet", "--pin")
	m.has(strings.Join(m.args(m.ready("quiet")), " "), "--permission-mode plan")
}

func TestHandoverThatIsCalledOffLeavesTheCallerAlone(t *testing.T) {
	m := withClaude(t)
	caller := m.chat("mine", "PLUM", nil)
	m.has(m.bash("mine", "waterbear install max --here && waterbear stop max && waterbear uninstall max"), "status 0")
	m.wb("uninstall", "max", "--forget")
	m.tell("mine", caller.Conversation, "are you still here")

	m.tmux("send-keys", "-t", "mine", "-l", "/clear ")
	m.shows("mine", "❯\u00a0/clear")
	m.run(fmt.Sprint("CLAUDE_PID=", caller.Process.PID), "waterbear", "install", "max", "--pin", "--here")
	m.tmux("send-keys", "-t", "mine", "Enter")
	m.has(m.memory("max"), "PLUM")
	equal(m, "the caller lives", proc.Alive(caller.Process), true)
}
