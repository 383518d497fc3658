package store

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// formatOne is a record as the first release wrote it. Every later one must open it whole.
const formatOne = `{"format":1,"id":"11111111-1111-4111-8111-111111111111","want":"stopped",
"spec":{"kind":"claude","title":"Max","dir":"/proj","program":"/bin/claude","args":["--model","opus"],"mode":"plan","wake":"w","resume_wake":"r",
"doorbell":"/bell","no_chain":true,"env":[{"name":"A","value":"b"}],"network":{"check_seconds":5},"tmux":{"program":"/bin/tmux","socket":"/s"}},
"pin":{"id":"new","since":"2027-01-02T12:00:00Z","why":"/clear","spoken":true},"earlier_pins":[{"id":"old","since":"2027-01-01T12:00:00Z","why":"new"}],
"observed":{"mode":"manual","launches":3}}`

func TestFormatOneOpensWhole(t *testing.T) {
	s := Store{home.Home{State: t.TempDir()}}
	if err := home.Write(s.RecordPath("max"), []byte(formatOne)); err != nil {
		t.Fatal(err)
	}
	a, err := s.Load("max")
	if err != nil || s.Save(a) != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(s.RecordPath("max"))
	if squeeze := strings.NewReplacer(" ", "", "\n", "").Replace; squeeze(string(saved)) != squeeze(formatOne) {
		t.Errorf("it became:\n%s", saved)
	}
}

func TestDamageIsNamedAndHidesNoOtherRecord(t *testing.T) {
	s := Store{home.Home{State: t.TempDir()}}
	for name, text := range map[string]string{"a": formatOne, "copy": formatOne, "empty": "", "hollow": "{}", "newer": `{"format":2,"spec":7}`} {
		_ = home.WriteQuickly(s.RecordPath(name), []byte(text))
	}
	all, err := s.LoadAll()
	if got := fmt.Sprint(all.Damaged); err != nil || len(all.Agents) != 1 || len(all.Damaged) != 4 || !strings.Contains(got, "newer waterbear") {
		t.Errorf("got %d agents and %s, %v", len(all.Agents), got, err)
	}
}

func TestHistoryRotatesAndKeepsItsOrder(t *testing.T) {
	s := Store{home.Home{State: t.TempDir()}}
	a := core.Agent{ID: "id"}
	for i := range 50 {
		if err := s.Record(a.ID, core.Event{Text: core.Text(fmt.Sprint(i)), Screen: strings.Repeat("x", maxLog/16)}); err != nil {
			t.Fatal(err)
		}
	}
	events, _ := s.History(a, 100)
	if n := len(events); n < 16 || n > 32 || events[n-1].Text != "49" || string(events[0].Text) != fmt.Sprint(50-n) {
		t.Errorf("got %d events, from %s", n, events[0].Text)
	}
}
