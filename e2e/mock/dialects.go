package mock

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// messages speaks Anthropic's Messages API.
func (a *API) messages(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	reply, wait := a.turn(r, r.Header.Get("X-Claude-Code-Session-Id"), body.Get("messages"), body.Get("tools.#").Int() == 0)
	w.Header().Set("Request-Id", "req_"+rand.Text())
	if reply.Status != 0 {
		w.Header().Set("X-Should-Retry", "false")
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(reply.Status)
		kind := map[int]string{401: "authentication_error", 429: "rate_limit_error"}[reply.Status]
		_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":"mock failure"}}`, cmp.Or(kind, "api_error"))
		return
	}
	message := fmt.Sprintf(`"id":"msg_%s","type":"message","role":"assistant","model":%s,
"usage":{"input_tokens":100,"cache_creation_input_tokens":200,"cache_creation":{"ephemeral_5m_input_tokens":200},"cache_read_input_tokens":%d,"output_tokens":1}`, rand.Text(), body.Get("model").Raw, cmp.Or(reply.Context, 3000))
	if !body.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{%s,"content":[{"type":"text","text":"ok"}],"stop_reason":"end_turn"}`, message)
		return
	}
	emit(w, `{"type":"message_start","message":{`+message+`,"content":[],"stop_reason":null}}`)
	index := 0
	stop := "end_turn"
	block := func(start, delta string) {
		emit(w, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start))
		emit(w, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta))
		emit(w, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
		index++
	}
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(reply.Text)+`}`)
	}
	wait()
	if reply.Tool != "" {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), reply.Tool), `{"type":"input_json_delta","partial_json":`+quote(reply.Input)+`}`)
	}
	emit(w, `{"type":"message_delta","delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":25}}`)
	emit(w, `{"type":"message_stop"}`)
}

// responses speaks OpenAI's Responses API, as Codex uses it.
func (a *API) responses(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	input := body.Get("input")
	reply, wait := a.turn(r, r.Header.Get("Thread-Id"), input, strings.Contains(newest(input), "task title"))
	emit(w, `{"type":"response.created","response":{"id":"r"}}`)
	item := `{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":` + quote(reply.Text) + `}]}`
	wait()
	if reply.Tool != "" {
		call := `{"cmd":` + gjson.Get(reply.Input, "command").Raw + `,"sandbox_permissions":"require_escalated","justification":"A test"}`
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"exec_command","arguments":%s}`, rand.Text(), quote(call))
	}
	emit(w, `{"type":"response.output_item.done","item":`+item+`}`)
	emit(w, `{"type":"response.completed","response":{"id":"r"}}`)
}

// chat speaks OpenAI's Chat Completions API.
func (a *API) chat(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	reply, wait := a.turn(r, "", body.Get("messages"), body.Get("tools.#").Int() == 0)
	delta := `{"role":"assistant","content":` + quote(reply.Text) + `}`
	finish := "stop"
	wait()
	if reply.Tool != "" {
		delta = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":"bash","arguments":%s}}]}`, rand.Text(), quote(reply.Input))
		finish = "tool_calls"
	}
	const head = `{"id":"c","object":"chat.completion.chunk","created":1,"model":"mock","choices":[{"index":0,"delta":`
	emit(w, head+delta+`}]}`)
	emit(w, head+`{},"finish_reason":"`+finish+`"}],"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15}}`)
	emit(w, "[DONE]")
}

// gemini speaks Google's generateContent API.
func (a *API) gemini(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	streaming := strings.Contains(r.URL.Path, "stream")
	reply, wait := a.turn(r, "", body.Get("contents"), !streaming)
	part := `{"text":` + quote(reply.Text) + `}`
	wait()
	if reply.Tool != "" {
		part = `{"functionCall":{"name":"run_shell_command","args":` + reply.Input + `}}`
	}
	answer := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],"usageMetadata":{"totalTokenCount":15}}`
	if streaming {
		emit(w, answer)
	} else {
		_, _ = fmt.Fprint(w, answer)
	}
}
