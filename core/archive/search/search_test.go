package search

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

func row(kind, text string, n int) string {
	encoded, _ := codec.Marshal(text)
	content := string(encoded)
	if kind == "tool" {
		kind = "user"
		content = `[{"tool_use_id":"t","type":"tool_result","content":` + content + `}]`
	}
	return fmt.Sprintf(`{"type":%q,"message":{"role":%[1]q,"content":%s},"timestamp":%q}`+"\n", kind, content, time.Unix(int64(n), 0).UTC().Format(time.RFC3339))
}

func listing(all ...core.Conversation) func() []core.Conversation {
	return func() []core.Conversation {
		for i, c := range all {
			info, _ := os.Stat(c.Path) // the test has just written it
			all[i].File = home.StampOf(info)
		}
		return all
	}
}

// TestHitsAreThoseOfAPlainReader searches transcripts that grow, are edited and are cut, through one index.
func TestHitsAreThoseOfAPlainReader(t *testing.T) {
	word := rapid.SampledFrom([]string{"Zanzibar", "ÉCLAIR", "請求書を送る", "a", "to\nbe", `say "so"`, "\u212aelvin", strings.Repeat("filler ", 1500), strings.Repeat("padding ", 40000)})
	term := rapid.SampledFrom([]string{"zanzibar", "ZANZ", "éclair", "求書", "a", "to be", "filler zanzibar", "kelvin", "absent"})
	rapid.Check(t, func(r *rapid.T) {
		h := home.Home{State: t.TempDir()}
		c := core.Conversation{SessionID: "1", Path: h.Path("1.jsonl")}
		var kinds, texts []string
		for range rapid.IntRange(1, 5).Draw(r, "rounds") {
			if cut := rapid.IntRange(0, 3*len(texts)).Draw(r, "cut"); cut < len(texts) {
				kinds = slices.Delete(kinds, cut, cut+1)
				texts = slices.Delete(texts, cut, cut+1)
				_ = os.Remove(c.Path) // it is saved anew below
			}
			for range rapid.IntRange(1, 6).Draw(r, "rows") {
				kinds = append(kinds, rapid.SampledFrom([]string{"user", "assistant", "tool"}).Draw(r, "kind"))
				texts = append(texts, strings.Join(rapid.SliceOfN(word, 1, 3).Draw(r, "words"), " "))
			}
			terms := rapid.SliceOfN(term, 1, 2).Draw(r, "terms")
			tools := rapid.Bool().Draw(r, "tools")
			var file, plain string
			for i, text := range texts {
				file += row(kinds[i], text, len(file))
				if tools || kinds[i] != "tool" {
					plain += strings.ToLower(strings.Join(strings.Fields(text), " ")) + "|"
				}
			}
			if err := os.WriteFile(c.Path, []byte(file), 0o600); err != nil {
				r.Fatal(err)
			}
			if caches, _ := filepath.Glob(h.Path("cache", "*", "*")); len(caches) > 0 && rapid.IntRange(0, 4).Draw(r, "damage") == 0 {
				data, _ := os.ReadFile(caches[0])
				clear(data[len(data)/3:])
				_ = os.WriteFile(caches[0], data, 0o600)
			}
			want := !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(plain, strings.ToLower(term)) })
			query := core.ParseQuery(`"` + strings.Join(terms, `" "`))
			hits := Search{h, query, tools, func(int, int) {}}.Run(t.Context(), listing(c))
			if want != (len(hits) == 1) {
				r.Fatalf("got %v", hits)
			}
			for _, hit := range hits {
				mark := hit.Passage.Marks[0]
				if marked := hit.Passage.Text[mark[0]:mark[1]]; !slices.Contains(query, strings.ToLower(marked)) {
					r.Fatalf("marked %q", marked)
				}
			}
		}
	})
}

func TestAForkIsAHitOnlyByItsOwnWords(t *testing.T) {
	h := home.Home{State: t.TempDir()}
	shared := row("user", "quince", 1)
	all := []core.Conversation{{SessionID: "1", Path: h.Path("1")}, {SessionID: "2", Parent: "1", Path: h.Path("2")}}
	if err := errors.Join(home.WriteQuickly(all[0].Path, []byte(shared)), home.WriteQuickly(all[1].Path, []byte(shared+row("user", "medlar", 2)))); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{"quince": "1 quince", "medlar": "2 medlar", "quince medlar": "2 medlar"} {
		hits := Search{h, core.ParseQuery(query), false, func(int, int) {}}.Run(t.Context(), listing(all...))
		if len(hits) != 1 || hits[0].SessionID+" "+hits[0].Passage.Text != want {
			t.Errorf("%s: got %v", query, hits)
		}
	}
}
