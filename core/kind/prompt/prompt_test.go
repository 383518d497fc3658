package prompt

import "testing"

func TestOnlyAnAtThatCouldNameAFileIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"@a b @\"c d\"": `\@a b \@"c d"`, "見て。@a": `見て。\@a`, "x \u200b@a": "x \u200b\\@a", "/tmp/a.PNG": "`/tmp/a.PNG`",
		"me@example.com": "me@example.com", "@@ -1 +1 @@": "@@ -1 +1 @@", "meet @ noon": "meet @ noon", "see /tmp/a.png": "see /tmp/a.png",
	} {
		if got := Disarm(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestOnlySomeHarmlessCommandsTakeArguments(t *testing.T) {
	for text, risky := range map[string]bool{
		"/mcp": false, "/mcp enable all": true, "/config theme=dark": true, "/compact keep the plan": false, "/model sonnet": false, "/login": true,
	} {
		if got := CommandOf(text); (got.Risky != "") != risky {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}
