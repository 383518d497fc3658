// Package mock is a loopback stand-in for the model APIs, so that real agents run with no account.
//
// The newest prompt picks the reply. Anything that is not one of these is echoed:
//
//	BASH command   call the shell tool
//	TOOL name {…}  call any tool with this input
//	ASK            ask the user a question
//	HOLD           begin a reply, and finish it after Release
//	ERR code       fail with this HTTP status
package mock

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"waterbear/core/codec"

	"github.com/tidwall/gjson"
)

// Request is one turn's call to the model. Side calls, such as for a title, are not kept.
type Request struct {
	Time           time.Time
	Session, Model string
	// Prompt is empty when the call only carries a tool's result.
	Prompt string
	// History is the JSON of every message.
	History string
}

// Reply is what the model does next.
type Reply struct {
	Text        string
	Tool, Input string
	Hold        bool
	Status      int
	Context     int
}

// API is a running mock.
type API struct {
	*httptest.Server
	// Script may take over a prompt, for a demonstration that should read naturally.
	Script func(prompt string) (Reply, bool)

	cloud *Cloud

	mu       sync.Mutex
	requests []Request
	released chan struct{}
}

// Start listens on a free loopback port.
func Start() *API {
	a := &API{released: make(chan struct{})}
	a.Server = httptest.NewServer(http.HandlerFunc(a.serve))
	return a
}

// Stop closes the mock, and any reply that it is holding.
func (a *API) Stop() {
	a.CloseClientConnections()
	a.Close()
}

// Requests returns what has arrived so far.
func (a *API) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

// Release finishes the replies that are being held.
func (a *API) Release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.released)
	a.released = make(chan struct{})
}

// modelHeader carries a request's model to where it is logged.
const modelHeader = "Mock-Model"

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(raw)
	r.Header.Set(modelHeader, body.Get("model").Str)
	path := r.URL.Path
	switch {
	case r.Method == http.MethodConnect && a.cloud != nil:
		a.cloud.tunnel(w, r)
	case r.Method == http.MethodConnect: // it is also the proxy, so that nothing leaves the machine
		w.WriteHeader(http.StatusForbidden)
	case r.Method == http.MethodHead:
	case strings.HasSuffix(path, "/messages"):
		a.messages(w, r, body)
	case strings.HasSuffix(path, "/responses"):
		a.responses(w, r, body)
	case strings.HasSuffix(path, "/chat/completions"):
		a.chat(w, r, body)
	case strings.HasSuffix(path, "enerateContent"):
		a.gemini(w, r, body)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// newest finds the last thing that the user said since the model last spoke.
func newest(messages gjson.Result) string {
	for _, m := range slices.Backward(messages.Array()) {
		if role := m.Get("role").Str; role == "system" || role == "developer" {
			continue
		} else if role != "user" {
			return ""
		}
		if content := m.Get("content"); content.Type == gjson.String {
			return content.Str
		}
		for _, text := range slices.Backward(append(m.Get("content.#.text").Array(), m.Get("parts.#.text").Array()...)) {
			if !strings.HasPrefix(strings.TrimSpace(text.Str), "<system-reminder>") {
				return text.Str
			}
		}
	}
	return ""
}

// turn logs a call and decides its reply. wait returns when a held reply may finish.
func (a *API) turn(r *http.Request, session string, messages gjson.Result, side bool) (reply Reply, wait func()) {
	prompt := strings.TrimSpace(newest(messages))
	if _, after, stamped := strings.Cut(prompt, "</current_datetime>"); stamped { // as Copilot sends it
		prompt, _, _ = strings.Cut(strings.TrimSpace(after), "\n\n<")
	}
	if side || strings.Contains(prompt, "SUGGESTION MODE") {
		return Reply{Text: map[bool]string{true: `{"title":"Mock title"}`, false: "run the tests"}[side]}, func() {}
	}
	a.mu.Lock()
	a.requests = append(a.requests, Request{time.Now(), session, r.Header.Get(modelHeader), prompt, messages.Raw})
	released := a.released
	a.mu.Unlock()
	reply = a.decide(prompt)
	return reply, func() {
		if reply.Hold {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
	}
}

const question = `{"questions":[{"question":"Which database should we use?","header":"Database","multiSelect":false,
"options":[{"label":"SQLite","description":"One file"},{"label":"Postgres","description":"A server"}]}]}`

func (a *API) decide(prompt string) Reply {
	if a.Script != nil {
		if reply, ok := a.Script(prompt); ok {
			return reply
		}
	}
	switch word, rest, _ := strings.Cut(prompt, " "); {
	case prompt == "":
		return Reply{Text: "The tool has finished."}
	case word == "BASH":
		return Reply{Tool: "Bash", Input: fmt.Sprintf(`{"command":%s,"description":"Run it"}`, quote(rest))}
	case word == "TOOL":
		name, input, _ := strings.Cut(rest, " ")
		return Reply{Tool: name, Input: input}
	case word == "ASK":
		return Reply{Tool: "AskUserQuestion", Input: question}
	case word == "HOLD":
		return Reply{Text: "Held.", Hold: true}
	case word == "ERR":
		var status int
		_, _ = fmt.Sscan(rest, &status)
		return Reply{Status: status}
	case strings.Contains(prompt, "<summary>"):
		return Reply{Text: "<summary>A summary.</summary>"}
	}
	runes := []rune(prompt)
	return Reply{Text: "Reply to: " + string(runes[:min(len(runes), 80)])}
}

func quote(text string) string {
	quoted, _ := codec.Marshal(text)
	return string(quoted)
}

// emit writes one server-sent event, named after its type if it has one.
func emit(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if kind := gjson.Get(data, "type").Str; kind != "" {
		_, _ = fmt.Fprintf(w, "event: %s\n", kind)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", strings.ReplaceAll(data, "\n", ""))
	_ = http.NewResponseController(w).Flush()
}
