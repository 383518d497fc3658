package tmux

import (
	"fmt"
	"testing"
)

func TestUnescaped(t *testing.T) {
	for printed, want := range map[string]string{
		`cost \$usd`: "cost $usd", `a\\b`: `a\b`, `a\\\\$x`: `a\\$x`, `日本 "q" 'r'`: `日本 "q" 'r'`, `\t\033\377`: "\t\033\377", `a:b.c`: "a:b.c",
	} {
		if got := unescaped(printed); got != want {
			t.Errorf("%s: got %q", printed, got)
		}
	}
}

func TestOnlyOneVersionEscapesWhatItPrints(t *testing.T) {
	const printed = `/d \$usd \$1`
	if got := asStored(printed, "3.4") + asStored(printed, "3.5a"); got != `/d $usd \$1`+printed {
		t.Errorf("got %s", got)
	}
}

func TestTilingOf(t *testing.T) {
	for name, c := range map[string]struct{ layout, want string }{
		"joined before":               {"0b63,160x48,0,0{80x48,0,0,1,79x48,81,0,0}", "{0b63,160x48,0,0{80x48,0,0,1,79x48,81,0,0} [%1 %0]}"},
		"one floats":                  {"669d,160x48,0,0{80x48,0,0,1,79x48,81,0,0,80x12,4,2,2}<80x12,4,2,2>", "{0b63,160x48,0,0{80x48,0,0,1,79x48,81,0,0} [%1 %0]}"},
		"two float, one off the edge": {"ffff,160x48,0,0{9x9,-3,2,12,80x48,0,0,1,80x12,4,2,2,79x48,81,0,0}<80x12,4,2,2,9x9,-3,2,12>", "{0b63,160x48,0,0{80x48,0,0,1,79x48,81,0,0} [%1 %0]}"},
	} {
		if got := fmt.Sprint(TilingOf(c.layout)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
