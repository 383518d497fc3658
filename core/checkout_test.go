package core

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestPlanWorktree(t *testing.T) {
	repository := Checkout{Root: "/code/shop", Repository: "/code/shop"}
	in := func(dir string) Agent { return Agent{ID: "1", Spec: Spec{Dir: dir}} }
	for name, c := range map[string]struct {
		req  Installation
		old  Agent
		from Checkout
		want string
	}{
		"new":                   {from: repository, want: "{/code/shop /code/shop.worktrees/max waterbear/max} <nil>"},
		"from another worktree": {from: Checkout{Root: "/code/shop.worktrees/a", Repository: "/code/shop"}, want: "/code/shop.worktrees/max "},
		"again, after a rename": {old: in("/code/shop.worktrees/was"), want: "{/code/shop /code/shop.worktrees/was waterbear/was} <nil>"},
		"an agent elsewhere":    {old: in("/code/shop"), from: repository, want: "for a new agent"},
		"a past conversation":   {req: Installation{Session: "3f2a"}, from: repository, want: "for a new conversation"},
		"the calling one":       {req: Installation{Pin: true}, from: repository, want: "for a new conversation"},
		"no repository":         {want: "git repository"},
	} {
		if got := fmt.Sprintln(PlanWorktree(c.req, "max", c.old, c.from)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestVoiceOf(t *testing.T) {
	for text, want := range map[string]Voice{
		"/compact": VoiceCommand, " /model opus": VoiceCommand, "/plugin:do-it\nnow": VoiceCommand,
		"/usr/bin is full": VoiceWords, "try /compact": VoiceWords, "!ls": VoiceWords, "/": VoiceWords,
	} {
		if got := VoiceOf(text); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestTheNearestNameIsSuggested(t *testing.T) {
	var r Records
	for _, name := range []string{"max", "deploy", "review"} {
		r.Agents = append(r.Agents, Agent{Name: name, Want: WantRunning})
	}
	for typed, want := range map[string]string{"mxa": "mean max?", "Max": "mean max?", "dep": "mean deploy?", "rveiew": "mean review?", "docs": "waterbear list"} {
		if err := r.NoAgent(typed); !errors.Is(err, ErrNoAgent) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v", typed, err)
		}
	}
}

func TestASharedFindingIsSaidOnce(t *testing.T) {
	var f Findings
	for _, name := range []string{"a", "b", "c"} {
		f.Agent = name
		f.Add(Note, "remote", "an API key is set", "waterbear install "+name+" --unset-env KEY")
	}
	f.Add(Problem, "folder", "it is gone", "waterbear converge c")
	want := "[{note 3 agents remote an API key is set (a, b, c) waterbear install NAME --unset-env KEY} {problem c folder it is gone waterbear converge c}]"
	if got := fmt.Sprint(Shared(f.List)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestARebootIsNoCrash(t *testing.T) {
	now := time.Now()
	body := Body{Token: "t", Phase: PhaseRunning, Process: Process{PID: 7}}
	for name, c := range map[string]struct {
		run  Run
		o    Observation
		want int
	}{
		"a closed pane":              {Run{Body: body}, Observation{Presence: Dead}, 1},
		"gone with the guard":        {Run{Body: body}, Observation{Presence: Dead, Exit: Exit{Unwitnessed: true}}, 0},
		"ended by the shutdown":      {Run{Deaths: []time.Time{now}, Last: Death{Boot: "old"}}, Observation{Boot: "new"}, 0},
		"a crash since the last one": {Run{Deaths: []time.Time{now}, Last: Death{Boot: "new"}}, Observation{Boot: "new"}, 1},
	} {
		a := Agent{Want: WantRunning, Run: c.run}
		c.o.Now = now
		a.Learn(c.o, func(string) string { return "" })
		if len(a.Run.Deaths) != c.want {
			t.Errorf("%s: %d deaths", name, len(a.Run.Deaths))
		}
	}
}

func TestTwinCardNamesASecondTerminal(t *testing.T) {
	other := Session{Process: Process{PID: 42}, Entrypoint: "cli"}
	got := fmt.Sprint(CardOf(Agent{}, Observation{Split: Behind}, TwinFacts{Holders: []Session{other}}).Fields())
	if !strings.Contains(got, "in a terminal: pid 42") || strings.Contains(got, "never written") {
		t.Errorf("got %s", got)
	}
}
