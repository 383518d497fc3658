package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/machine/proc"
	"waterbear/e2e/rig"
)

// process waits for a command to write its pid to a file in the home folder.
func (m *machine) process(name string) core.Process {
	m.t.Helper()
	m.until(name+" to start", func() bool { return strings.HasSuffix(m.read(name), "\n") })
	p := must(proc.Stat(must(strconv.Atoi(strings.TrimSpace(m.read(name)))))).Process
	m.t.Cleanup(func() { _ = proc.Signal(p, syscall.SIGKILL) })
	return p
}

func (m *machine) withJobs() {
	m.write("job", "#!/bin/sh\ntrap '' TERM; echo $$ >~/$1; exec sleep 1000\n")
	m.wb(append([]string{"install", "max", "--"}, allowed...)...)
}

func (m *machine) background(name string) core.Process {
	m.t.Helper()
	m.wb("send", "max", fmt.Sprintf(`TOOL Bash {"command":"sh ~/job %s","run_in_background":true}`, name), "--wait")
	return m.process(name)
}

func TestADeadBodysCommandsEndAndTheNextIsTold(t *testing.T) {
	m := withClaude(t)
	m.withJobs()
	m.wb("send", "max", "BASH nohup sh ~/job detached >/dev/null 2>&1 &", "--wait")
	detached := m.process("detached")
	background := m.background("background")
	m.has(m.wb("show", "max"), "command: sh ~/job background")
	m.has(m.wb("restart", "max", "--when-idle"), "background work")
	m.say("max", "BASH sh ~/job foreground")
	foreground := m.process("foreground")
	m.crash("max")
	equal(m, "a command runs on", proc.Alive(background) || proc.Alive(foreground), false)
	told := m.heard("sh ~/job background. Start again")
	m.has(told.Prompt, "middle of the last turn")
	args, _, _ := proc.Command(int(m.ready("max").PID))
	m.lacks(strings.Join(args, " "), "job background")

	again := m.background("again")
	m.has(m.wb("stop", "max"), "is stopped")
	equal(m, "a command outlives a stop", proc.Alive(again), false)
	equal(m, "what was detached runs", proc.Alive(detached), true)
	m.has(m.wb("converge", "--dry-run")+m.wb("logs", "max"), "left running")
}

func TestALostQuestionIsToldToBoth(t *testing.T) {
	m := withClaude(t)
	alerts := m.alerts("")
	m.install("max", "PLUM")
	m.wb("send", "max", "BASH touch made")
	v := m.state("max", core.Blocked)
	m.tmux("kill-server")
	m.has(m.heard("nothing was approved").Prompt, "touch made")
	m.has(string(m.reborn(v).Lost), "touch made")
	m.until("the alert", func() bool { return strings.Contains(fmt.Sprint(alerts()), "it lost") })
	equal(m, "the command ran", m.exists("proj/made"), false)
}

func TestAWakeUpOutlivesItsBodyUnlessCancelled(t *testing.T) {
	m := newMachine(t, jumpy, realClaude)
	m.install("max", "PLUM")
	schedule := func() {
		m.wb("send", "max", `TOOL ScheduleWakeup {"delaySeconds":600,"prompt":"TOCK","reason":"poll"}`, "--wait")
		equal(m, "work", m.view("max").Work, "1 wake-up")
	}
	schedule()
	m.tmux("send-keys", "-t", "max", "Escape")
	m.shows("max", "wakeup cancelled")
	m.await("max", "to have none", func(v core.AgentView) bool {
		m.Run("waterbear", "converge", "max")
		return v.Work == ""
	})
	schedule()
	m.crash("max")
	m.heard("will still be sent")
	equal(m, "work", m.ready("max").Work, "1 wake-up")
	m.jump(12 * time.Minute)
	m.heard("Its prompt: TOCK")
}

func TestChoicesOutliveTheBodyUntilAFlagIsGiven(t *testing.T) {
	m := withClaude(t)
	m.write("library/a", "SLOE")
	m.wb("install", "max", "--", "--permission-mode", "manual", "--model", "opus")
	m.until("the status line", func() bool { return m.view("max").Effort != "" })
	m.wb("send", "max", "/model haiku", "--command")
	m.await("max", "to switch", func(v core.AgentView) bool { return strings.Contains(string(v.Model), "haiku") })
	m.wb("send", "max", "/effort max", "--command")
	m.await("max", "to try harder", func(v core.AgentView) bool { return v.Effort == "max" })
	m.wb("send", "max", "/add-dir "+m.Path("library"), "--command")
	m.choose("❯ No", "Down", "❯ Yes, add it")
	m.choose("❯ Yes, add it", "Enter", "Yes, for this session")
	m.choose("Yes, for this session", "Enter", "as a working directory")
	m.until("the folder to be stored", func() bool { return len(m.record("max").Choices.Folders) == 1 })
	m.check(os.Remove(m.Path(".claude/settings.json"))) // where /model left a default

	m.PowerCut()
	m.wb("start", "max")
	m.has(m.wb("send", "max", `TOOL Read {"file_path":"`+m.Path("library/a")+`"}`, "--wait"), "finished")
	m.until("the status line", func() bool { return m.record("max").Run.Body.Settings.Effort.Now != "" })
	v := m.view("max")
	m.has(string(v.Model)+string(v.Effort), "haiku", "max")
	m.wb("install", "max", "--", "--permission-mode", "manual", "--model", "opus")
	m.reborn(v)
	m.await("max", "to switch back", func(v core.AgentView) bool { return strings.Contains(string(v.Model), "opus") && v.Effort == "max" })
}

// choose presses a key in a dialog, which ignores keys while it is new, until it has had its effect.
func (m *machine) choose(before, key, after string) {
	m.t.Helper()
	m.shows("max", before)
	var pressed time.Time
	m.until(after, func() bool {
		screen := m.screen("max")
		if !strings.Contains(screen, after) && strings.Contains(screen, before) && time.Since(pressed) > 2*time.Second {
			m.tmux("send-keys", "-t", "max", key)
			pressed = time.Now()
		}
		return strings.Contains(screen, after)
	})
}

func TestATeammateHasItsLeadsLoginAndEndsWithIt(t *testing.T) {
	m := withClaude(t)
	m.write(".claude/settings.json", `{"env":{"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS":"1"},"teammateMode":"tmux"}`)
	v := m.install("max", "PLUM")
	m.wb("send", "max", `TOOL Agent {"description":"helper","prompt":"look around","name":"scout","team_name":"crew","subagent_type":"general-purpose"}`)
	m.heard(`teammate_id="team-lead"`)
	m.await("max", "to list it", func(v core.AgentView) bool { return v.Work == "1 teammate" })
	m.lacks(m.tmux("show-environment", "-g")+m.tmux("show-environment", "-t", "max")+m.tmux("list-panes", "-aF", "#{pane_start_command}"), rig.Key)
	teammate := must(proc.Stat(decode[int](m.tmux("display-message", "-p", "-t", "max.1", "#{pane_pid}"))))
	m.kill(v.PID)
	m.heard("teammate: helper")
	equal(m, "the teammate runs on", proc.Alive(teammate.Process), false)
}
