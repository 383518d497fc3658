package notify

import (
	"slices"
	"testing"

	"waterbear/core"
)

func TestTextIsOnlyEverAnArgument(t *testing.T) {
	e := core.Event{Agent: "max", State: core.Blocked, Text: `-x" & <b>do shell script`}
	for system, want := range map[string][]string{
		"darwin": {"waterbear: max blocked", string(e.Text)},
		"linux":  {"--", "waterbear: max blocked", "-x&#34; &amp; &lt;b&gt;do shell script"},
	} {
		if argv := Desktop(system, e); !slices.Equal(argv[len(argv)-len(want):], want) {
			t.Errorf("%s: got %q", system, argv)
		}
	}
}
