package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"waterbear/core"
)

// longestPrompt bounds the prompt of a wake-up, which is kept in the record.
const longestPrompt = 16 << 10

func jobKind(name string) core.JobKind {
	switch name {
	case "shell", "monitor":
		return core.JobCommand
	case "subagent":
		return core.JobSubagent
	case "teammate":
		return core.JobTeammate
	}
	return core.JobOther
}

func running(kind core.JobKind, about gjson.Result) core.Job {
	text := about.Get("description").Str
	if command := about.Get("command").Str; text != "" && command != "" && command != text {
		text += " (" + command + ")"
	}
	return core.Job{Kind: kind, Text: core.Excerpt(cmp.Or(text, about.Get("command").Str), 200)}
}

func timed(kind core.JobKind, prompt string, due gjson.Result) core.Job {
	prompt = strings.ToValidUTF8(prompt[:min(len(prompt), longestPrompt)], "")
	return core.Job{Kind: kind, Text: prompt, Due: time.UnixMilli(due.Int()).UTC()}
}

// workIn reads the lists in the hook that ends a turn. A failed turn has none.
func workIn(p gjson.Result) (work core.Work, listed bool) {
	tasks := p.Get("background_tasks")
	for _, task := range tasks.Array() {
		if !slices.Contains([]string{"completed", "failed", "killed", "stopped"}, task.Get("status").Str) {
			work = append(work, running(jobKind(task.Get("type").Str), task))
		}
	}
	for _, cron := range p.Get("session_crons").Array() {
		kind := core.JobScheduled
		if cron.Get("loop").Bool() && !cron.Get("recurring").Bool() {
			kind = core.JobWakeUp
		}
		work = append(work, timed(kind, cron.Get("prompt").Str, cron.Get("next_fire_at")))
	}
	return work, tasks.Exists()
}

// workBegun reads what a tool call has left going, which a death later in the turn would lose.
func workBegun(p gjson.Result) core.Work {
	input := p.Get("tool_input")
	result := p.Get("tool_response")
	var job core.Job
	switch tool := p.Get("tool_name").Str; {
	case tool == "Bash" && result.Get("backgroundTaskId").Exists(), tool == "Monitor":
		job = running(core.JobCommand, input)
	case tool == "Agent" && result.Get("status").Str == "async_launched":
		job = running(core.JobSubagent, input)
	case tool == "Agent" && result.Get("status").Str == "teammate_spawned":
		job = running(core.JobTeammate, input)
	case tool == "ScheduleWakeup" && result.Get("scheduledFor").Int() > 0:
		job = timed(core.JobWakeUp, input.Get("prompt").Str, result.Get("scheduledFor"))
	case tool == "ScheduleWakeup" && input.Get("stop").Bool():
		job = core.Job{Kind: core.JobWakeUp}
	default:
		return nil
	}
	return core.Work{job}
}

// ToolShell reports whether a command line is that of the shell which Claude Code starts for a command.
func ToolShell(args []string) bool {
	line := strings.Join(args, " ")
	return strings.Contains(line, "/shell-snapshots/snapshot-") || strings.Contains(line, "pwd -P >|")
}
