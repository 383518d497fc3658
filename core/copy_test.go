package core

import (
	"strings"
	"testing"
	"time"
)

// rowsOf reads words as rows. One with a capital is chained under that letter, and one with a ? is damaged.
func rowsOf(words string) (rows []Row) {
	for word := range strings.FieldsSeq(words) {
		r := Row{Damaged: strings.Contains(word, "?")}
		if word[0] >= 'A' && word[0] <= 'Z' {
			r.UUID = word[:1]
		}
		for _, c := range word {
			r.Sum = r.Sum*131 + uint64(c)
		}
		rows = append(rows, r)
	}
	return rows
}

func TestAnAccidentIsRepairedAndAnEditStands(t *testing.T) {
	const kept = "mode A B title C D cost"
	for _, c := range []struct {
		name, now  string
		incomplete bool
		// merged is empty where the transcript stands as it is.
		merged string
	}{
		{"it has grown", kept + " E", false, ""},
		{"a secret was replaced", "mode A B' title' C D cost", false, ""},
		{"a message was removed", "mode A title C D cost", false, ""},
		{"the first message was removed", "mode B title C D cost", false, ""},
		{"the last message was removed", "mode A B title C cost", false, ""},
		{"an edit, and then more turns", "mode A title C D cost E", false, ""},
		{"it was deleted", "", false, kept},
		{"it was truncated", "mode A B title", false, kept},
		{"it was truncated in a row", "mode A B title c?", false, kept},
		{"it was truncated, and went on", "mode A E", false, kept + " E"},
		{"it was truncated, and then closed", "mode A exit cost", false, kept + " exit"},
		{"it was begun anew", "E F", false, kept + " E F"},
		{"it was begun anew with the same first row", "mode E", false, kept + " E"},
		{"its front was cut off", "C D cost", false, kept},
		{"a power cut zeroed its middle", "mode A 0? D cost", false, kept},
		{"an editor saved an old version, edited", "mode A B'", false, "mode A B' title C D cost"},
		{"a gap that was known already", "mode A D cost", true, kept},
		{"a person filled the gap", kept, true, ""},
	} {
		lost := Lost(rowsOf(kept), rowsOf(c.now), c.incomplete)
		var merged []string
		for _, p := range Merge(rowsOf(kept), rowsOf(c.now)) {
			words := strings.Fields(c.now)
			if p.FromCopy {
				words = strings.Fields(kept)
			}
			merged = append(merged, words[p.Index])
		}
		got := strings.Join(merged, " ")
		wrong := lost && got != c.merged
		if lost != (c.merged != "") || wrong {
			t.Errorf("%s: lost is %t, and the merge is %q", c.name, lost, got)
		}
	}
}

func TestATranscriptThatWasOnlyCutShortIsAnEdit(t *testing.T) {
	kept := rowsOf("mode A B title C D cost")
	for now, want := range map[string]bool{"mode A B": true, "mode A B exit": true, "mode A B c?": false, "mode A E": false, "mode": false, "C D": false} {
		if Shortened(kept, rowsOf(now)) != want {
			t.Errorf("%q", now)
		}
	}
	for name, c := range map[string]struct {
		written time.Time
		last    Death
		want    bool
	}{
		"written since the copy":             {epoch, Death{Cause: CauseSignal}, true},
		"an older file was put in its place": {ago(2 * time.Hour), Death{Cause: CauseSignal}, false},
		"a power cut":                        {ago(time.Minute), Death{Cause: CauseReboot, At: epoch}, false},
		"a person asked for a restore":       {epoch, Death{End: Restart{Why: ReasonRestore}}, false},
	} {
		if (Comparison{Shortened: true, Written: c.written, Copied: ago(time.Hour)}).Edited(c.last) != c.want {
			t.Error(name)
		}
	}
}
