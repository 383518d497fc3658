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
