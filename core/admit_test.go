package core

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestAdmit(t *testing.T) {
	cold := Starter{Login: "work"}
	other := Starter{Login: "home"}
	warm := Starter{Login: "work", Proven: epoch.Add(-time.Second)}
	lapsed := Starter{Login: "work", Proven: epoch.Add(-time.Hour)}
	many := func(n int) []Starter { return slices.Repeat([]Starter{warm}, n) }
	for name, c := range map[string]struct {
		starting, queue []Starter
		want            string
	}{
		"the first on each login goes alone": {nil, []Starter{cold, cold, other, other}, "[0 2]"},
		"and holds up only its own":          {[]Starter{cold}, []Starter{cold, other}, "[1]"},
		"then the rest go together":          {many(1), many(3), "[0 1 2]"},
		"a key needs no refreshing":          {nil, []Starter{{}, {}}, "[0 1]"},
		"an old proof is none":               {nil, []Starter{lapsed, lapsed}, "[0]"},
		"a wave is let thin out":             {many(17), many(3), "[]"},
		"and is then filled up":              {many(16), many(50), "[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]"},
	} {
		if got := fmt.Sprint(Admit(c.starting, c.queue, epoch)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
