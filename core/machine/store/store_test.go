package store

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
)

func TestDamageIsNamedAndHidesNoOtherRecord(t *testing.T) {
	s := Store{home.Home{State: t.TempDir()}}
	whole := string(recorded(t, "max"))
	for name, text := range map[string]string{"a": whole, "copy": whole, "empty": "", "hollow": "{}", "newer": `{"format":3,"spec":7}`} {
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

func TestASwitchIsKeptInAFilesNameAlone(t *testing.T) {
	s := Store{home.Home{State: t.TempDir()}}
	_ = os.Mkdir(s.HookDir(), 0o700)
	left := []core.Hook{
		{Event: core.HookStart, At: time.Unix(9, 1), PID: 7, Reason: "resume", Conversation: "5b1f"},
		{Event: core.HookReport, At: time.Unix(10, 1), Conversation: `a/b "c"_lost`},
	}
	for _, h := range left {
		if err := s.NoteSwitch("launch-token", h); err != nil {
			t.Fatal(err)
		}
	}
	var read []core.Hook
	for _, path := range s.Hooks("launch") {
		h, _ := ReadHook(path)
		read = append(read, h)
	}
	if !reflect.DeepEqual(read, left) {
		t.Errorf("got %+v", read)
	}
}
