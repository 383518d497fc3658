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
