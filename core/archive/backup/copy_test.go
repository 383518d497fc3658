package backup

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"waterbear/transcript"
)

// rows writes a transcript with a row for each word, whose first letter is its uuid.
func rows(words string) string {
	var text strings.Builder
	for word := range strings.FieldsSeq(words) {
		fmt.Fprintf(&text, `{"type":"user","uuid":"%c","text":%q}`+"\n", word[0], word)
	}
	return text.String()
}

func TestACopyKeepsWhatIsLostAndFollowsWhatIsEdited(t *testing.T) {
	for name, newGuard := range map[string]bool{"one guard": false, "a new guard each time": true} {
		f := newFolder(t)
		path := f.Claude.Path("t")
		kept := f.Claude.Path("copy")
		f.put("t", "")
		c := new(Copier)
		for i, step := range []struct {
			transcript, copy string
			lacks            bool
		}{
			{rows("a") + `{"ty`, rows("a") + `{"ty`, false},
			{rows("a bSECRET c"), rows("a bSECRET c"), false},
			{rows("a bXXXXXX c"), rows("a bXXXXXX c"), false},
			{"", rows("a bXXXXXX c"), true},
			{rows("a"), rows("a bXXXXXX c"), true},
			{rows("a c"), rows("a c"), false},
			{rows("a"), rows("a c"), true},
			{rows("a d"), rows("a c d"), true},
			{rows("a d e"), rows("a c d e"), true},
			{rows("f"), rows("a c d e f"), true},
		} {
			f.check(os.WriteFile(path, []byte(step.transcript), 0o600))
			f.check(os.Chtimes(path, time.Time{}, time.Unix(int64(i), 0)))
			if newGuard {
				c = new(Copier)
			}
			f.check(c.Update(path, kept))
			f.holds("copy", step.copy)
			if Lacks(path, kept) != step.lacks {
				t.Errorf("%s: step %d: Lacks is %t", name, i, !step.lacks)
			}
		}
		f.put("t", rows("f g"))
		replaced, err := c.Restore(path, kept, time.Now())
		f.check(err)
		f.holds("t", rows("a c d e f g"))
		if old, _ := os.ReadFile(replaced); string(old) != rows("f g") {
			t.Errorf("%s: what the restore replaced is not kept: %q", name, old)
		}

		f.put("t", rows("a c d e g"))
		f.check(c.Update(path, kept))
		if _, err := os.Stat(replaced); err == nil {
			t.Errorf("%s: a row that a person removed lives on in %s", name, replaced)
		}
	}
}

func TestARowOfAnyLengthIsCopiedAndRestored(t *testing.T) {
	f := newFolder(t)
	path := f.Claude.Path("t")
	kept := f.Claude.Path("copy")
	whole := rows("a") + `{"text":"` + strings.Repeat("x", transcript.MaxLine+1) + `"}` + "\n" + rows("b")
	var c Copier
	f.put("t", whole)
	f.check(c.Update(path, kept))
	if Lacks(path, kept) {
		t.Fatal("a healthy transcript would be replaced")
	}
	f.put("t", rows("c"))
	_, err := c.Restore(path, kept, time.Now())
	f.check(err)
	if got, _ := os.ReadFile(path); string(got) != whole+rows("c") {
		t.Errorf("%d bytes of %d came back", len(got), len(whole))
	}
}
