package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// Transcripts that other projects have published are not part of this one, so they are opt-in.
func TestPublishedTranscripts(t *testing.T) {
	samples := os.Getenv("WATERBEAR_TEST_TRANSCRIPTS")
	if samples == "" {
		t.Skip("WATERBEAR_TEST_TRANSCRIPTS names no folder")
	}
	table, err := os.ReadFile(filepath.Join(samples, "EXPECTED.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	c := Catalog{Home: home.Home{State: t.TempDir()}, Claude: claude.Dir(t.TempDir())}
	if err := os.CopyFS(c.Claude.Projects(), os.DirFS(samples)); err != nil {
		t.Fatal(err)
	}
	for _, pass := range []string{"cold", "cached"} {
		list := c.Conversations(nil, nil)
		for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
			want := strings.Split(line, "\t")
			i := slices.IndexFunc(list, func(c core.Conversation) bool {
				return c.SessionID == want[1] || strings.HasPrefix(c.SessionID, "agent-")
			})
			text, _ := os.ReadFile(filepath.Join(samples, want[0]))
			empty := !bytes.Contains(text, []byte(`"message"`))
			if hidden := empty || strings.HasPrefix(want[7], "sidechain"); hidden != (i < 0) {
				t.Errorf("%s: %s is listed: %t", pass, want[0], i >= 0)
			}
			if i < 0 {
				continue
			}
			found := list[i]
			born := "-"
			if !found.Born.IsZero() {
				born = found.Born.Format("2006-01-02T15:04:05.000Z")
			}
			first := []rune(cmp.Or(found.FirstMessage, "-"))
			got := []string{string(cmp.Or(found.Entrypoint, "-")), born, string(first[:min(len(first), 60)]), string(cmp.Or(found.Parent, "-")), string(cmp.Or(found.Relation, "none"))}
			if !slices.Equal(got, want[2:7]) {
				t.Errorf("%s: %s:\n got %q\nwant %q", pass, want[0], got, want[2:7])
			}
		}
	}
}

func TestCacheFollowsTheFileAndMayBeDamaged(t *testing.T) {
	c := Catalog{Home: home.Home{State: t.TempDir()}, Claude: claude.Dir(t.TempDir())}
	for _, text := range []string{"first", "second words", "second words"} {
		if err := home.Refresh(c.Claude.Transcript("/p", "id"), []byte(`{"type":"user","uuid":"1","message":{"content":"`+text+`"}}`)); err != nil {
			t.Fatal(err)
		}
		if list := c.Conversations(nil, nil); len(list) != 1 || string(list[0].FirstMessage) != text {
			t.Errorf("got %+v, want %q", list, text)
		}
		if caches, _ := filepath.Glob(c.Home.Path("cache", "*", "*")); text != "first" && os.Truncate(caches[0], 20) != nil {
			t.Fatal("the cache cannot be damaged")
		}
	}
}

func TestATipIsFoundThroughTheCache(t *testing.T) {
	c := Catalog{Home: home.Home{State: t.TempDir()}, Claude: claude.Dir(t.TempDir())}
	const parent = "11111111-1111-4111-8111-111111111111"
	path := c.Claude.Transcript("/p", parent)
	write := func(id, text string) {
		rows := fmt.Sprintf(`{"type":"user","uuid":"%s-1","timestamp":%q,"message":{"content":%q}}`+"\n"+`{"type":"assistant","uuid":"%[1]s-2","timestamp":%[2]q}`+"\n", id, time.Now().Format(time.RFC3339), text)
		if text == "" {
			rows = ""
		}
		still := time.Unix(1000, 0)
		if err := errors.Join(home.WriteQuickly(c.Claude.Transcript("/p", id), []byte(rows)), os.Chtimes(filepath.Dir(path), still, still)); err != nil {
			t.Fatal(err)
		}
	}
	write(parent, "hello")
	write("other", "hello")
	write("child", "")
	for _, want := range []string{"", "child", "child"} {
		if tip := c.Tip(path, core.Pin{ID: parent}, nil); tip.ID != want {
			t.Errorf("got %+v, want %q", tip, want)
		}
		write("child", "Implement the following plan:\nread the full transcript at: "+path)
	}
}

func TestTheCacheForgetsWhatIsDeleted(t *testing.T) {
	c := Catalog{Home: home.Home{State: t.TempDir()}, Claude: claude.Dir(t.TempDir())}
	for _, folder := range []string{"/kept", "/gone"} {
		if err := home.WriteQuickly(c.Claude.Transcript(folder, "id"), []byte(`{"type":"user","uuid":"1","message":{"content":"about `+folder+`"}}`)); err != nil {
			t.Fatal(err)
		}
	}
	c.Conversations(nil, nil)
	if err := os.RemoveAll(filepath.Dir(c.Claude.Transcript("/gone", "id"))); err != nil {
		t.Fatal(err)
	}
	Sweep(c.Home, c.Conversations(nil, nil))
	caches, _ := filepath.Glob(c.Home.Path("cache", "*", "*"))
	if left, _ := os.ReadFile(caches[0]); len(caches) != 1 || !bytes.Contains(left, []byte("about /kept")) {
		t.Errorf("left are %v", caches)
	}
}

func TestAnEditOfTheFirstWordsIsNotHiddenByTheCache(t *testing.T) {
	c := Catalog{Home: home.Home{State: t.TempDir()}}
	path := c.Home.Path("id.jsonl")
	reply := `{"type":"assistant","uuid":"2","message":{"content":"` + strings.Repeat("x", 300<<10) + `"}}` + "\n"
	for i, words := range []string{"my secret", "my XXXXXX"} {
		rows := `{"type":"user","uuid":"1","message":{"content":"` + words + `"}}` + "\n" + strings.Repeat(reply, i+1)
		if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := c.Origins(path).Head.FirstMessage; got != words {
			t.Errorf("got %q", got)
		}
	}
}
