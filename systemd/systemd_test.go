package systemd

import (
	"strings"
	"testing"
)

func TestEachPlaceHasItsOwnQuoting(t *testing.T) {
	text := Text([]string{`/a b/100%$/w`, `"$x"`}, []string{`PATH=/a b\$:100%`})
	for _, want := range []string{
		"[Unit]\nDescription=waterbear guard\nStartLimitIntervalSec=0\n", `ExecStart="/a b/100%%$/w" "\"$$x\""` + "\n", `Environment="PATH=/a b\\$:100%%"` + "\n", "KillMode=process",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
