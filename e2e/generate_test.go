package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"uuid"
)

// vocabulary has a few words of code and of JSON, and then as many made-up ones as a language has.
func vocabulary() []string {
	words := strings.Fields(`the a of to func return error nil test build \"quoted\" path/to/file.go 日本語 \n \n\t type message usage entrypoint 12345 {} []`)
	const consonants, vowels = "tnsrhldcmfpgwybvk", "eaoiu"
	for len(words) < 30000 {
		var word []byte
		for range 1 + rand.IntN(4) {
			word = append(word, consonants[min(rand.IntN(len(consonants)), rand.IntN(len(consonants)))], vowels[rand.IntN(len(vowels))])
			if rand.IntN(3) == 0 {
				word = append(word, consonants[rand.IntN(len(consonants))])
			}
		}
		words = append(words, string(word))
	}
	return words
}

// filler is JSON-escaped text, fresh at every run, whose words are as unevenly used as real ones.
var filler = sync.OnceValue(func() string {
	words := vocabulary()
	rank := rand.NewZipf(rand.New(rand.NewPCG(rand.Uint64(), 0)), 1.05, 3, uint64(len(words)-1))
	var text strings.Builder
	for text.Len() < 8<<20 {
		text.WriteString(words[rank.Uint64()] + " ")
	}
	return text.String()
})

func prose(most int) string {
	text := filler()[rand.IntN(len(filler())-most):][:rand.IntN(most)+1]
	from := strings.IndexByte(text, ' ')
	to := strings.LastIndexByte(text, ' ')
	return "some" + text[max(from, 0):max(to, 0)]
}

// shape is the kind of conversation to generate.
type shape string

const (
	chat shape = "short_turns"
	// twin has every tenth turn from Desktop.
	twin       shape = "twin"
	longTurn   shape = "one_long_turn"
	hugeRows   shape = "huge_rows"
	unprompted shape = "no_prompt"
	delegating shape = "many_subagents"
)

// writer writes rows as Claude Code does.
type writer struct {
	out                            *bufio.Writer
	written                        int
	id, folder, parent, entrypoint string
	at                             time.Time
	sidechain                      bool
}

func (w *writer) line(text string) { w.written += must(w.out.WriteString(text + "\n")) }

func (w *writer) row(fields string) {
	own := uuid.New().String()
	w.at = w.at.Add(300 * time.Millisecond)
	w.line(fmt.Sprintf(`{"parentUuid":%s,"isSidechain":%t,%s,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":%q,"cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`,
		cmp.Or(w.parent, "null"), w.sidechain, fields, own, w.at.UTC().Format("2006-01-02T15:04:05.000Z"), w.entrypoint, w.folder, w.id))
	w.parent = `"` + own + `"`
}

func (w *writer) reply(blocks ...string) {
	message := uuid.New().String()
	for _, block := range blocks {
		w.row(fmt.Sprintf(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-opus-5-6","content":[%s],"stop_reason":"end_turn","usage":{"input_tokens":%d,`+
			`"cache_creation_input_tokens":200,"cache_read_input_tokens":30000,"output_tokens":250,"service_tier":"standard"}},"requestId":"req_%[1]s","type":"assistant"`, message, block, 100))
	}
}

func (w *writer) call(result string) {
	w.reply(`{"type":"text","text":"`+prose(400)+`"}`, fmt.Sprintf(`{"type":"tool_use","id":"t","name":"Edit","input":{"file_path":"f%d.go","new_string":"%s"}}`, rand.IntN(30), prose(1500)))
	w.row(`"type":"user","message":{"role":"user","content":[{"tool_use_id":"t","type":"tool_result","content":"` + result + `"}]}`)
}

// turns writes prompts, replies in several rows, tool results of up to 40 KB or 8 MB, and bookkeeping.
func (w *writer) turns(size int, s shape) {
	for turn := 0; w.written < size; turn++ {
		w.entrypoint = map[bool]string{true: "claude-desktop", false: "cli"}[s == twin && turn%10 == 0]
		goesOn := s == longTurn && turn > 0
		if s != unprompted && !goesOn {
			w.row(`"type":"user","message":{"role":"user","content":"` + prose(300) + `"},"permissionMode":"default","origin":{"kind":"human"},"promptSource":"typed"`)
		}
		for range rand.IntN(4) {
			w.call(prose([]int{600, 4000, 40000}[rand.IntN(3)]))
		}
		if s == hugeRows {
			w.call(prose(8 << 20))
			continue
		}
		w.reply(`{"type":"text","text":"` + prose(2000) + `"}`)
		w.line(`{"type":"ai-title","aiTitle":"Work on ` + w.id[:4] + `","sessionId":"` + w.id + `"}`)
	}
}

func (m *machine) writeTurns(w writer, path string, size int, s shape) {
	m.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f := must(os.Create(path))
	w.out = bufio.NewWriterSize(f, 1<<18)
	w.turns(size, s)
	m.check(w.out.Flush())
	m.check(f.Close())
	m.check(os.Chtimes(path, w.at, w.at))
}

// generate writes a conversation of about this size.
func (m *machine) generate(folder string, size int, s shape) (id, path string) {
	w := writer{id: uuid.New().String(), folder: folder, at: time.Now().AddDate(0, 0, -1-rand.IntN(20))}
	path = m.claude().Transcript(folder, w.id)
	m.writeTurns(w, path, size, s)
	w.sidechain = true
	for i := 0; s == delegating && i < 1000; i++ {
		m.writeTurns(w, fmt.Sprintf("%s/subagents/agent-%d.jsonl", strings.TrimSuffix(path, ".jsonl"), i), 4<<10, longTurn)
	}
	return w.id, path
}
