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
	for name, c := range map[string]struct{ layout, want string }{} {
		if got := fmt.Sprint(TilingOf(c.layout)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
