package e2e

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
)

var words = strings.Fields(`the a of to func return error nil test build \"quoted\" path/to/file.go 日本語 \n \n\t type message usage entrypoint 12345 {} []`)

// filler is JSON-escaped text, fresh at every run.
var filler = func() string {
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(words[rand.IntN(len(words))] + " ")
	}
	return text.String()
}()

func prose(most int) string {
	text := filler[rand.IntN(len(filler)-most):][:rand.IntN(most)+1]
	from := strings.IndexByte(text, ' ')
	to := strings.LastIndexByte(text, ' ')
	return "some" + text[max(from, 0):max(to, 0)]
}

// generate writes a conversation of about this size in the shape of Claude Code's: prompts, replies in
// several rows, tool results of up to 40 KB, and bookkeeping. Every tenth turn of a twin is Desktop's.
func (m *machine) generate(folder string, size int, twin bool) (id, path string) {
	id = uuid.NewString()
	path = m.claude().Transcript(folder, id)
	m.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f := must(os.Create(path))
	out := bufio.NewWriterSize(f, 1<<18)
	written := 0
	parent := "null"
	at := time.Now().AddDate(0, 0, -1-rand.IntN(20))
	entrypoint := "cli"
	line := func(text string) { written += must(out.WriteString(text + "\n")) }
	row := func(fields string) {
		own := uuid.NewString()
		at = at.Add(300 * time.Millisecond)
		line(fmt.Sprintf(`{"parentUuid":%s,"isSidechain":false,%s,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":%q,"cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`,
			parent, fields, own, at.UTC().Format("2006-01-02T15:04:05.000Z"), entrypoint, folder, id))
		parent = `"` + own + `"`
	}
	reply := func(blocks ...string) {
		message := uuid.NewString()
		for _, block := range blocks {
			row(fmt.Sprintf(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-opus-5-6","content":[%s],"stop_reason":"end_turn","usage":{"input_tokens":%d,`+
				`"cache_creation_input_tokens":200,"cache_read_input_tokens":30000,"output_tokens":250,"service_tier":"standard"}},"requestId":"req_%[1]s","type":"assistant"`, message, block, 100))
		}
	}
	for turn := 0; written < size; turn++ {
		entrypoint = map[bool]string{true: "claude-desktop", false: "cli"}[twin && turn%10 == 0]
		row(`"type":"user","message":{"role":"user","content":"` + prose(300) + `"},"permissionMode":"default","origin":{"kind":"human"},"promptSource":"typed"`)
		for range rand.IntN(4) {
			reply(`{"type":"text","text":"`+prose(400)+`"}`, fmt.Sprintf(`{"type":"tool_use","id":"t","name":"Edit","input":{"file_path":"f%d.go","new_string":"%s"}}`, rand.IntN(30), prose(1500)))
			row(`"type":"user","message":{"role":"user","content":[{"tool_use_id":"t","type":"tool_result","content":"` + prose([]int{600, 4000, 40000}[rand.IntN(3)]) + `"}]}`)
		}
		reply(`{"type":"text","text":"` + prose(2000) + `"}`)
		line(`{"type":"ai-title","aiTitle":"Work on ` + id[:4] + `","sessionId":"` + id + `"}`)
	}
	m.check(out.Flush())
	m.check(f.Close())
	m.check(os.Chtimes(path, at, at))
	return id, path
}
