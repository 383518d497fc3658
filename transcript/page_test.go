package transcript

import (
	"fmt"
	"slices"
	"testing"
)

func TestPagesMakeUpTheWholeConversation(t *testing.T) {
	results := map[int]string{0: "The user doesn't want to proceed with this tool use.", 1: "Exit code 1"}
	var rows, want []string
	for i := range 350 {
		reason, failed := results[i%3]
		rows = append(rows,
			fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c%d","name":"Bash","input":{"command":"job %[1]d"}}]}}`, i),
			row("assistant", "", "", "meanwhile", ""),
			fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c%d","is_error":%t,"content":%q}]}}`, i, failed, reason))
		want = append(want, fmt.Sprintf("Bash: job %d%s", i, []Fault{Denied, Failed, ""}[i%3]), "meanwhile")
	}
	file := open(t, rows...)
	var got []string
	for before := file.Size; before > 0; {
		page, err := file.Page(Range{Before: before})
		if err != nil || len(page.Messages) > 2*pageLength {
			t.Fatalf("the page before %d has %d messages: %v", before, len(page.Messages), err)
		}
		for _, m := range slices.Backward(page.Messages) {
			got = append(got, m.Text+string(m.Fault))
		}
		before = page.Start
	}
	slices.Reverse(got)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAConversationIsNamedByWhatOpenedIt(t *testing.T) {
	leftOver := `{"type":"user","uuid":"a","sessionId":"` + parent + `","message":{"content":[{"type":"tool_result","is_error":true,"content":"no"}]}}`
	plan := planOpening + "\n\n# Add a cache\n\nSteps. read the full transcript at: /p/" + parent + ".jsonl"
	reply := row("assistant", "d", "c", "Done.", "")
	p, _ := open(t, leftOver, row("user", "b", "a", interrupted+"]", ""), row("user", "c", "b", plan, ""), reply, row("user", "e", "d", "commit this", "")).Fingerprint()
	if p.Opening != "Add a cache" || p.Evidence.HandedFrom != parent || p.Evidence.Root != "c" {
		t.Errorf("a plan: got %+v", p)
	}
	command := "<command-message>review</command-message><command-name>/review</command-name><command-args>42</command-args>"
	if p, _ := open(t, row("user", "c", "", command, ""), reply).Fingerprint(); p.Opening != "/review 42" {
		t.Errorf("a command: got %+v", p)
	}
}

func TestTheTailOfALongTurnIsThatOfAllItsRows(t *testing.T) {
	rows := []string{row("user", "1", "", "old", ""), row("user", "2", "1", "go on", `,"permissionMode":"plan"`)}
	for i := range 100 {
		rows = append(rows, fmt.Sprintf(`{"type":"assistant","message":{"role":"assistant","model":"m%d","content":"step %[1]d"}}`, i))
	}
	file := open(t, rows...)
	var want Tail
	_, _ = file.Rows(0, func(r *Row) bool { want.Add(r); return true })
	if got, start, err := file.TailAt(file.Size); got != want || start != int64(len(rows[0])+1) || err != nil {
		t.Errorf("got %+v from %d, %v", got, start, err)
	}
}
