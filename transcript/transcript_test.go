package transcript

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const (
	own    = "11111111-1111-4111-8111-111111111111"
	parent = "22222222-2222-4222-8222-222222222222"
)

func open(t testing.TB, rows ...string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), own+".jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func row(kind, id, after, text, more string) string {
	return fmt.Sprintf(`{"parentUuid":%q,"message":{"id":"m%s","type":"message","content":%q},"type":%q,"uuid":%[2]q,"timestamp":"2027-01-02T12:00:00Z","cwd":"/proj","sessionId":%[5]q%s}`,
		after, id, text, kind, own, more)
}

func TestLinesAreTheSameInBothDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		for i, n := range rapid.SliceOf(rapid.SampledFrom([]int{1, 100, firstChunk/2 - 1, firstChunk - 1, firstChunk, chunk - 1, chunk + 1})).Draw(t, "lengths") {
			want = append(want, strings.Repeat(string(rune('a'+i%26)), n))
		}
		data := []byte(strings.Join(want, "\n") + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end"))
		var got []string
		visit := func(l *Line) bool {
			if !bytes.Equal(bytes.TrimSuffix(data[l.Start:l.End], []byte("\n")), l.Bytes()) || l.Whole != (data[l.End-1] == '\n') {
				t.Fatalf("wrong place: %d to %d", l.Start, l.End)
			}
			if len(l.Bytes()) > 0 {
				got = append(got, string(l.Bytes()))
			}
			return true
		}
		if end, _ := Forward(bytes.NewReader(data), 0, visit); !slices.Equal(got, want) || int(end) != bytes.LastIndexByte(data, '\n')+1 {
			t.Fatalf("forward: %d lines, to %d", len(got), end)
		}
		got = nil
		_ = Backward(bytes.NewReader(data), int64(len(data)), visit)
		slices.Reverse(got)
		if !slices.Equal(got, want) {
			t.Fatalf("backward: %d lines", len(got))
		}
	})
}

func TestMessIsOrdinary(t *testing.T) {
	p, err := open(t,
		"\ufeff"+`{"type":"from-the-future"}`, "garbage", `{"type":"user","uuid":"torn","message":{"content":"to`, "\x00\x00",
		row("user", "1", "", "<command-name>/model</command-name>", `,"entrypoint":"cli"`)+"\r",
		row("user", "2", "1", strings.Repeat("x", 20<<20), `,"isMeta":true`),
		row("user", "3", "2", "a side chain", `,"isSidechain":true`),
		row("user", "4", "2", "from a peer", `,"origin":{"kind":"peer"}`),
		row("user", "5", "4", " 最初の言葉 ", ""),
		`{"type":"custom-title","customTitle":"Old"}`, `{"type":"custom-title","customTitle":"New"}`, `{"type":"ai-title","aiTitle":"Made up"}`,
		`{"type":"relocated","relocatedCwd":"/moved"}`, `{"type":"assistant","mess`,
	).Fingerprint()
	if got := fmt.Sprint(p.FirstMessage, "|", p.Entrypoint, "|", p.Title, "|", p.Dir, "|", err); got != "最初の言葉|cli|New|/moved|<nil>" {
		t.Errorf("got %.100s", got)
	}
}

// endless is a file of one enormous line and a short one, which takes no memory of its own.
type endless struct{}

const endlessSize = 2*MaxLine + 3

func (endless) ReadAt(p []byte, at int64) (int, error) {
	n := min(len(p), int(endlessSize-at))
	clear(p[:n])
	for i, b := range []byte("\nx\n") {
		if j := endlessSize - 3 + int64(i) - at; j >= 0 && j < int64(n) {
			p[j] = b
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func TestALinePastTheLimitIsPassedOver(t *testing.T) {
	var sizes []int
	visit := func(l *Line) bool { sizes = append(sizes, len(l.Bytes())); return true }
	_, _ = Forward(endless{}, 0, visit)
	_ = Backward(endless{}, endlessSize, visit)
	if !slices.Equal(sizes, []int{1, 1}) {
		t.Errorf("got lines of %v", sizes)
	}
}

func TestEvidenceIsNeverAMention(t *testing.T) {
	pointer := "read the full transcript at: /p/" + parent + ".jsonl"
	for _, c := range []struct {
		name, want string
		rows       []string
	}{
		{"a plan", parent, []string{row("user", "1", "", "Implement the following plan:\n"+pointer, "")}},
		{"a rolled compaction", parent, []string{row("user", "1", "", pointer, `,"isCompactSummary":true`)}},
		{"a mention", "", []string{row("user", "1", "", pointer, "")}},
		{"a typed plan", "", []string{row("user", "1", "", "Implement the following plan:\n"+pointer, `,"promptSource":"typed"`)}},
		{"a later summary", "", []string{row("user", "1", "", "hello", ""), row("user", "2", "1", pointer, `,"isCompactSummary":true`)}},
		{"continued-in", parent, []string{row("user", "1", "", "hello", ""), `{"type":"continued-in","continuedInSessionId":"` + parent + `"}`}},
		{"continued-in, and then more", "", []string{`{"type":"continued-in","continuedInSessionId":"` + parent + `"}`, row("user", "1", "", "hello", "")}},
	} {
		if p, _ := open(t, c.rows...).Fingerprint(); p.Evidence.HandedFrom+p.Evidence.ContinuedIn != c.want {
			t.Errorf("%s: got %+v", c.name, p.Evidence)
		}
	}
}

func TestWritersAreFoundByKeyAndNotByText(t *testing.T) {
	var w Writers
	err := w.Update(open(t,
		row("user", "1", "", `"entrypoint":"claude-desktop"`, `,"entrypoint":"cli"`),
		row("user", "2", "1", "hi", `, "entrypoint": "sdk-cli"`), ""))
	if err != nil || len(w.List) != 1 || w.List[0].Entrypoint != "sdk-cli" {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestBranchesPartWhereTheirAncestriesMeet(t *testing.T) {
	f := open(t, row("user", "1", "", "both", ""), row("assistant", "2", "1", "shared", ""),
		row("user", "a", "2", "from A", ""), row("user", "b", "2", "from B", ""), row("assistant", "3", "b", "to B", ""), row("assistant", "4", "a", "to A", ""))
	if p, _ := f.Diverge("1", "b"); len(p.A) != 0 || len(p.B) != 2 {
		t.Errorf("an ancestor is only behind: %+v", p)
	}
	p, _ := f.Diverge("a", "b")
	a, b, _ := f.Branches(p)
	if len(a) != 2 || len(b) != 2 || a[1].Text != "to A" || b[1].Text != "to B" {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestResetTime(t *testing.T) {
	at := time.Date(2026, 7, 21, 23, 52, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"You've hit your limit · resets Jul 23 at 6pm (America/Los_Angeles)": "2026-07-24T01:00:00Z",
		"You've hit your session limit · resets 12:10am (Europe/Dublin)":     "2026-07-22T23:10:00Z",
		"You've hit your weekly limit · resets Mon 12:00am (UTC)":            "2026-07-27T00:00:00Z",
		"Claude AI usage limit reached|1784700000":                           "2026-07-22T06:00:00Z",
		"You've hit your monthly spend limit.":                               "0001-01-01T00:00:00Z",
	} {
		if got := ResetTime(text, at).UTC().Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(row("user", "1", "", "hello", `,"entrypoint":"sdk-cli"`) + "\n" + row("assistant", "2", "1", "resets 3pm", `,"error":"rate_limit"`) + "\n")
	f.Add(`{"entrypoint"` + "\n" + `{"entrypoint":"` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := open(t, text)
		var tail Tail
		end, err := file.Rows(0, func(r *Row) bool { tail.Add(r); return true })
		p, _ := file.Fingerprint()
		_, _ = file.Page(Range{})
		_, _ = file.LastAnswer()
		_, _ = file.Replies(0, func(Reply) {})
		divergence, _ := file.Diverge("1", "2")
		_, _, _ = file.Branches(divergence)
		_ = new(Writers).Update(file)
		if err != nil || end > file.Size || len(p.FirstMessage) > excerpt {
			t.Errorf("read to %d of %d: %v", end, file.Size, err)
		}
	})
}
