package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/home"
)

const id = "3f2a9c1e-1111-4111-8111-111111111111"

type diary struct {
	*testing.T
	Journal
	path string
}

func newDiary(t *testing.T) *diary {
	j := Journal{Folder: t.TempDir(), Timeout: 60, Home: home.Home{State: t.TempDir()}, Env: core.Env{{Name: "PATH", Value: os.Getenv("PATH")}}}
	return &diary{t, j, filepath.Join(t.TempDir(), id+".jsonl")}
}

func (d *diary) put(path, text string) {
	if err := home.WriteQuickly(path, []byte(text)); err != nil {
		d.Fatal(err)
	}
}

func read(path string) string { text, _ := os.ReadFile(path); return string(text) }

// talk grows the conversation to so many requests, and writes its note.
func (d *diary) talk(requests int) ([]Entry, error) {
	rows := `{"type":"custom-title","customTitle":"請求書/の バグ"}` + "\n"
	for i := range requests {
		rows += fmt.Sprintf(`{"type":"user","uuid":"u%d","timestamp":"2027-01-02T12:00:00Z","message":{"content":"request %[1]d"}}
{"type":"assistant","message":{"content":[{"type":"text","text":"answer %[1]d <!-- /waterbear -->"},{"type":"tool_use","name":"Edit","input":{"file_path":"/a.go"}}]}}`+"\n", i)
	}
	d.put(d.path, rows)
	return d.Write(d.Context(), d.path)
}

func TestAResumedConversationUpdatesItsNoteAndKeepsTheUsersText(t *testing.T) {
	d := newDiary(t)
	if entries, _ := d.talk(4); len(entries) != 0 {
		t.Fatal("four messages got a note")
	}
	entries, err := d.talk(5)
	if err != nil || len(entries) != 1 || !strings.HasSuffix(entries[0].Note, "-請求書-の-バグ.md") {
		t.Fatalf("got %v, %v", entries, err)
	}
	edited := "mine above\n" + strings.Replace(read(entries[0].Note), "## Requests\n", "## Requests\nmine inside\n", 1) + "mine below\n"
	moved := filepath.Join(d.Folder, "archive", "renamed.md")
	d.put(moved, strings.ReplaceAll(edited, "\n", "\r\n"))
	_ = os.Remove(entries[0].Note)
	_, _ = d.talk(6)
	_, _ = d.talk(7)
	for text, want := range map[string]int{"mine above": 1, "mine inside": 1, "mine below": 1, "request 0": 1, "request 6": 1, "answer 6": 1, "answer 4": 0, "`/a.go`": 1} {
		if got := strings.Count(read(moved), text); got != want {
			t.Errorf("%q is there %d times:\n%s", text, got, read(moved))
		}
	}
	if index := read(filepath.Join(d.Folder, indexName)); strings.Count(index, id) != 1 {
		t.Errorf("the index is:\n%s", index)
	}
}

func TestWhatTheUserLoggedIsNotLoggedTwice(t *testing.T) {
	d := newDiary(t)
	d.put(filepath.Join(d.Folder, "log", "sessions.md"), "- fixed the invoices (session 3f2a9c1e)\n")
	if entries, err := d.talk(5); len(entries) != 0 || err != nil {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestSummaryIsOptionalAndLimitedInTime(t *testing.T) {
	d := newDiary(t)
	d.Command = []string{"sh", "-c", "grep -c '^- request'"}
	entries, _ := d.talk(5)
	if note := read(entries[0].Note); !strings.Contains(note, "## Summary\n\n5\n") {
		t.Errorf("got:\n%s", note)
	}
	d.Command = []string{"sleep", "600"}
	d.Timeout = 1
	if _, err := d.talk(6); err == nil || !strings.Contains(read(entries[0].Note), "request 5") {
		t.Errorf("got %v:\n%s", err, read(entries[0].Note))
	}
}

func TestASummaryThatFailedIsTriedAgain(t *testing.T) {
	d := newDiary(t)
	d.Command = []string{"sh", "-c", "echo not logged in; exit 1"}
	entries, err := d.talk(5)
	if err == nil || !strings.Contains(err.Error(), "not logged in") {
		t.Fatalf("got %v", err)
	}
	d.Command = []string{"echo", "in short"}
	if _, err := d.Write(d.Context(), d.path); err != nil || !strings.Contains(read(entries[0].Note), "in short") {
		t.Errorf("got %v:\n%s", err, read(entries[0].Note))
	}
}

func TestANoteFollowsAnEditButNotALoss(t *testing.T) {
	d := newDiary(t)
	entries, _ := d.talk(5)
	whole := read(d.path)
	for _, step := range []struct{ rows, has, lacks string }{
		{strings.ReplaceAll(whole, "request 2", "gone"), "- gone", "request 2"},
		{"", "request 4", "request 2"},
		{whole + whole[strings.Index(whole, "\n")+1:], "request 2", "gone"},
	} {
		d.put(d.path, step.rows)
		_, err := d.Write(d.Context(), d.path)
		if kept := read(entries[0].Note) + read(d.state(id)); err != nil || !strings.Contains(kept, step.has) || strings.Contains(kept, step.lacks) {
			t.Errorf("got %v:\n%s", err, kept)
		}
	}
}
