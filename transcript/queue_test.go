package transcript

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// queueRows writes rows from words such as "enqueue:stop" and "user:stop", a second apart.
func queueRows(t *testing.T, words ...string) File {
	t.Helper()
	var text strings.Builder
	for i, word := range words {
		what, content, _ := strings.Cut(word, ":")
		row := fmt.Sprintf(`"type":"queue-operation","operation":%q,"content":%q`, what, content)
		switch what {
		case "absorb":
			row = fmt.Sprintf(`"type":"queue-operation","operation":"remove","reason":"absorbed_mid_turn","content":%q`, content)
		case "blank":
			row = `"type":"queue-operation","operation":"enqueue"`
		case "attach":
			row = fmt.Sprintf(`"type":"attachment","attachment":{"type":"queued_command","prompt":%q}`, content)
		case "user", "assistant":
			row = fmt.Sprintf(`"type":%q,"message":{"content":%q}`, what, content)
		}
		fmt.Fprintf(&text, "{%s,\"timestamp\":%q}\n", row, time.Unix(int64(i), 0).UTC().Format(time.RFC3339))
	}
	path := filepath.Join(t.TempDir(), "queue.jsonl")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestAQueuedMessageIsUnreadUntilTheConversationShowsIt(t *testing.T) {
	for rows, want := range map[string]string{
		"enqueue:стоп":                                        "стоп",
		"enqueue:a assistant:working enqueue:b":               "a b",
		"enqueue:stop dequeue":                                "stop",
		"enqueue:stop dequeue user:stop":                      "",
		"enqueue:stop absorb:stop":                            "stop",
		"enqueue:stop absorb:stop attach:stop":                "",
		"enqueue:stop dequeue user:rewritten assistant:yes":   "",
		"enqueue:go enqueue:g dequeue user:go":                "g",
		"enqueue:yes enqueue:yes dequeue user:yes":            "yes",
		"blank user:output":                                   "?",
		"blank dequeue user:stop":                             "",
		"enqueue:oops popAll:oops":                            "",
		"enqueue:/model dequeue":                              "",
		"enqueue:/clear":                                      "/clear",
		"enqueue:<task-notification>done enqueue:<div>broken": "<div>broken",
	} {
		unread, err := queueRows(t, strings.Fields("enqueue:earlier user:work "+rows)...).Unread(time.Unix(1, 0))
		var got []string
		for _, m := range unread {
			got = append(got, cmp.Or(m.Text, "?"))
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v", rows, got, err)
		}
	}
}
