package core

import (
	"strings"
	"testing"
)

func TestAPassageSurroundsTheFirstMatch(t *testing.T) {
	filler := strings.Repeat("é \n\t", 300)
	for message, want := range map[string]string{
		" \nOff to\n\nZanzibar. ":    "Off to Zanzibar.",
		filler + "ZANZIBAR":          "…" + strings.Repeat("é ", 20) + "ZANZIBAR",
		"Zanzibar " + filler:         "Zanzibar " + strings.Repeat("é ", 95) + "é…",
		"\x1b[2Jto \xffZanzibar\a\n": "to \uFFFDZanzibar",
	} {
		p := ParseQuery("zanzibar").Passage(message)
		if p.Text != want || len(p.Marks) != 1 || !strings.EqualFold(p.Text[p.Marks[0][0]:p.Marks[0][1]], "zanzibar") {
			t.Errorf("%.30q: got %+v", message, p)
		}
	}
}
