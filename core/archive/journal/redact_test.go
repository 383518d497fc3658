package journal

import (
	"strings"
	"testing"
)

func TestTokensStayOutOfNotes(t *testing.T) {
	const made = "Zq7xK2mW9vB4"
	for _, text := range []string{
		"use ghp_" + made + made, "deploy --token " + made, "curl -u me:" + made + " https://example.com", "**Password**: " + made,
		`{\"api_key\":\"` + made + `\"}`, "the password is " + made, "postgres://me:" + made + "@db", "Authorization: Bearer " + made,
		"here it is: " + made + made + made, "DB_PASSWORD=" + made,
	} {
		if got := redact(text); strings.Contains(got, made) {
			t.Errorf("got %s", got)
		}
	}
	for _, text := range []string{
		"set MAX_TOKENS=100000", "the tokenizer and the password reset page", "export TOKEN=$GITHUB_TOKEN", "see TestSecondCrashKeepsThePinForever",
		"conversation 5c7bbdb4-3a9e-4a59-bdd7-717d4c21aaf6", "the token expires tomorrow",
	} {
		if got := redact(text); got != text {
			t.Errorf("got %s", got)
		}
	}
}
