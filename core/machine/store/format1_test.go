package store

import (
	"os"
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// recorded is a record that the first release wrote; `make fixtures` has it write them again.
func recorded(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/format1/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFormatOneOpensWhole(t *testing.T) {
	for name, right := range map[string]func(core.Agent) bool{
		"max": func(a core.Agent) bool {
			last := a.Run.Last
			return a.Permission.Mode == core.ModeManual && a.Run.Body.Phase == core.PhaseRunning && a.Earlier[0].Why == core.PinNew &&
				last.Cause == core.CauseSignal && last.Code == 9 && a.Run.Turn.Unseen
		},
		"asking": func(a core.Agent) bool {
			alerted := a.Run.Alerted
			return a.Todo.Restart.Why == core.ReasonAsked && a.Run.Turn.Open() && alerted.State == core.Blocked && alerted.Since > 0
		},
		"resting": func(a core.Agent) bool {
			return a.Want == core.WantStopped && !a.Run.Body.Exists() && a.Run.Last.End.Why == core.ReasonStopped
		},
		"plain": func(a core.Agent) bool { return a.Spec.Kind == core.KindCommand && a.Run.Body.Exists() },
	} {
		s := Store{home.Home{State: t.TempDir()}}
		old := recorded(t, name)
		if err := home.Write(s.RecordPath(name), old); err != nil {
			t.Fatal(err)
		}
		a, err := s.Load(name)
		if err != nil || !right(a) {
			t.Fatalf("%s opened as %+v, %v", name, a, err)
		}
		if err := s.Save(a); err != nil {
			t.Fatal(err)
		}
		if again, _ := s.Load(name); !reflect.DeepEqual(again, a) {
			t.Errorf("%s changed when it was saved: %+v", name, again)
		}
		saved, _ := os.ReadFile(s.RecordPath(name))
		for _, kept := range []string{
			"id", "want", "spec", "pin.id", "pin.since", "pin.spoken", "earlier_pins.#.id", "observed.launches", "observed.deaths", "observed.sync",
			"observed.body.token", "observed.body.process", "observed.body.digest", "observed.body.holds", "observed.turn.prompts",
		} {
			if was := gjson.GetBytes(old, kept).Raw; gjson.GetBytes(saved, kept).Raw != was {
				t.Errorf("%s lost %s: %s", name, kept, was)
			}
		}
	}
}

func TestFormatOnesSentencesKeepTheirMeaning(t *testing.T) {
	for _, old := range []ending1{
		{Cause: "the machine restarted"},
		{Cause: "its launch was interrupted"},
		{Cause: "it was quit"},
		{Cause: "stopped by request"},
		{Cause: "restarted: by request"},
		{Cause: "restarted: its settings changed"},
		{Cause: "restarted: Remote Control: it did not connect"},
		{Cause: paneClosed1, Crash: true},
		{Cause: "signal 9 (killed)", Crash: true},
		{Cause: "exit status 2: no such: thing", Crash: true},
		{Cause: "it could not be launched: tmux: no space", Crash: true},
	} {
		if d := old.migrate(); d.Words() != old.Cause || d.Crash() != old.Crash {
			t.Errorf("%q became %+v", old.Cause, d)
		}
	}
	for sentence, reason := range pinReasons1 {
		if reason.Words() != sentence {
			t.Errorf("%q became %s", sentence, reason)
		}
	}
}
