package claudecode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/core/codec"
	"waterbear/core/kind/claude"
	"waterbear/transcript"
)

// Routable reports whether the call starts a subagent or ends a turn, which routing may have an answer to.
func (c Call) Routable() bool {
	event := core.HookEvent(gjson.GetBytes(c.payload, "hook_event_name").Str)
	return event == claude.HookBeforeTool || event == core.HookStop
}

// Route answers the start of a subagent with its model, or returns nil. It decides nothing about permission.
func (c Call) Route(routes core.Routes) []byte {
	p := gjson.ParseBytes(c.payload)
	input := p.Get("tool_input")
	model := routes.ModelFor(cmp.Or(input.Get("subagent_type").Str, "general-purpose"))
	starts := p.Get("hook_event_name").Str == string(claude.HookBeforeTool) && slices.Contains(strings.Split(claude.AgentTools, "|"), p.Get("tool_name").Str)
	if !starts || model == "" || !input.IsObject() {
		return nil
	}
	routed, err := sjson.Set(input.Raw, "model", model)
	if err != nil {
		return nil
	}
	return []byte(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":` + routed + `}}`)
}

// Footer answers the end of a turn with a line that a person sees and the model does not, or returns nil.
func (c Call) Footer() []byte {
	h := c.Hook()
	if h.Event != core.HookStop {
		return nil
	}
	awaitAnswer(h)
	text := usage.Footer(h.Transcript)
	if text == "" {
		return nil
	}
	answer, _ := codec.Marshal(struct { // a string always encodes
		Text string `json:"systemMessage"`
	}{text})
	return answer
}

// awaitAnswer gives the last reply a moment to reach the transcript, which lags behind the hook.
func awaitAnswer(h core.Hook) {
	for deadline := time.Now().Add(500 * time.Millisecond); !answered(h) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

func answered(h core.Hook) (found bool) {
	f, err := transcript.Open(h.Transcript)
	if err != nil {
		return false
	}
	defer f.Close()
	_ = f.RowsBack(func(r *transcript.Row) bool {
		if !r.IsMessage() {
			return true
		}
		text := strings.TrimSpace(r.Text())
		found = r.Type == "assistant" && strings.HasSuffix(h.Text, text) && time.Since(r.Time()) < 10*time.Minute && len(r.Tools()) == 0
		return false
	})
	return found
}
