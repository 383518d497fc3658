package claude

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/transcript"
)

// MaxHook is how much of a hook's payload is read. The fields that matter come first.
const MaxHook = 4 << 20

// ParseHook keeps what waterbear needs of a hook's payload. Prompts are left out.
func ParseHook(payload []byte, env core.Env, now time.Time) core.Hook {
	pid, _ := strconv.Atoi(env.Get("CLAUDE_PID"))
	p := gjson.ParseBytes(payload)
	h := core.Hook{
		Event: core.HookEvent(p.Get("hook_event_name").Str), At: now, PID: pid,
		Conversation: p.Get("session_id").Str, PromptID: p.Get("prompt_id").Str,
		Transcript: p.Get("transcript_path").Str, Account: string(DirOf(env)),
	}
	if !p.Get("agent_id").Exists() { // a subagent can run in a mode of its own
		h.Mode = core.ParseMode(p.Get("permission_mode").Str)
		h.Window = p.Get("context_window.context_window_size").Int()
	}
	switch h.Event {
	case core.HookStart, core.HookEnd:
		h.Reason = cmp.Or(p.Get("source").Str, p.Get("reason").Str)
	case core.HookPrompt:
		prompt := p.Get("prompt").Str
		h.Ring = strings.Contains(prompt, core.RingPrefix)
		h.Notice = strings.HasPrefix(prompt, "<task-notification>")
		h.Opening = core.OpeningOf(prompt)
	case core.HookPermission:
		h.Text = transcript.ToolOf(p.Get("tool_name").Str, p.Get("tool_input")).String()
	case core.HookStop, core.HookFailure:
		h.Reason = p.Get("error").Str
		h.Text = strings.TrimSpace(p.Get("last_assistant_message").Str)
		h.Work, h.Listed = workIn(p)
	case core.HookTool:
		h.Work = workBegun(p)
	}
	return h
}

// ParseShown reads the settings in the status line's input.
func ParseShown(payload []byte) core.Shown {
	p := gjson.ParseBytes(payload)
	s := core.Shown{Model: p.Get("model.id").Str, Effort: p.Get("effort.level").Str}
	for _, dir := range p.Get("workspace.added_dirs").Array() {
		s.Folders = append(s.Folders, dir.Str)
	}
	for _, part := range []string{"input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"} {
		s.Tokens += p.Get("context_window.current_usage." + part).Int()
	}
	s.Quota = core.Quota{FiveHour: windowOf(p.Get("rate_limits.five_hour")), SevenDay: windowOf(p.Get("rate_limits.seven_day"))}
	return s
}

func windowOf(w gjson.Result) core.Window {
	resets := w.Get("resets_at").Int()
	if resets <= 0 {
		return core.Window{}
	}
	return core.Window{Used: int(w.Get("used_percentage").Float()), Resets: core.At(time.Unix(resets, 0))}
}

// HookTranscript returns the transcript that a hook's payload names.
func HookTranscript(payload []byte) string { return gjson.GetBytes(payload, "transcript_path").Str }

// ProjectOf returns the folder whose settings apply, from the status line's input.
func ProjectOf(payload []byte) string { return gjson.GetBytes(payload, "workspace.project_dir").Str }
