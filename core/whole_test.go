package core

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestFailuresAreSorted(t *testing.T) {
	for _, c := range []struct {
		code, text string
		want       FailureCause
	}{
		{"server_error", "API Error: Connection refused", FailurePassing},
		{"overloaded", "", FailurePassing},
		{"unknown", "API Error: 502 Bad Gateway", FailurePassing},
		{"unknown", "Request timed out", FailurePassing},
		{"unknown", "API Error: 400 tool_use ids were found without tool_result; connection closed", FailureMalformed},
		{"invalid_request", "Prompt is too long", FailureFull},
		{"model_not_found", "There's an issue with the selected model", FailureModel},
		{"max_output_tokens", "Claude's response exceeded the maximum", FailureOther},
		{"a code of next year", "", FailureOther},
	} {
		if got := troubleOf(c.code, c.text, epoch); got.State != Failed || got.Cause != c.want {
			t.Errorf("%s %q: got %+v", c.code, c.text, got)
		}
	}
}

func TestOnlyWhatAnOrderlyExitEndsIsEnded(t *testing.T) {
	a := Agent{ID: "max", Todo: Todo{Remains: Remains{Token: "t", Group: 10, Known: []Process{{PID: 70}}}}}
	ours := func(pid, parent, group int, helper bool) Running {
		return Running{PID: pid, Parent: parent, Group: group, Token: "t", Agent: "max", Helper: helper}
	}
	left := LeftoversOf(a, []Running{
		ours(11, 1, 10, false),           // an MCP server
		ours(20, 1, 20, true),            // a command's shell,
		ours(21, 20, 21, false),          // its child with a group of its own,
		ours(22, 1, 20, false),           // and its orphan
		{PID: 23, Parent: 21, Group: 21}, // which need not have the variables
		ours(31, 1, 30, false),           // what a finished command left with nohup
		ours(40, 1, 40, false),           // a session that was detached,
		ours(41, 40, 41, true),           // and its command
		{PID: 50, Parent: 1, Group: 50, Token: "another", Helper: true},
		{PID: 60, Parent: 1, Group: 60, Token: "never stored", Agent: a.ID, Helper: true},
		ours(70, 1, 69, false), // one that has outlived its shell since it was asked to exit
	})
	var pids []int
	for _, p := range left.Ours {
		pids = append(pids, p.PID)
	}
	if !slices.Equal(pids, []int{11, 20, 21, 22, 23, 60, 70}) || !slices.Equal(left.Detached, []int{31, 40, 41}) {
		t.Errorf("it ends %v, and leaves %v", pids, left.Detached)
	}
}

func TestOnlyAChangeIsAChoice(t *testing.T) {
	show := func(model, effort string, mode Mode, folders ...string) func(*Observation) {
		return func(o *Observation) {
			o.Hooks = []Hook{{Event: HookStatus, At: epoch, Mode: mode, Shown: Shown{Model: model, Effort: effort, Folders: folders}}}
		}
	}
	first := show("opus-5", "medium", ModeManual, "/configured")
	named := func(o *Observation) { o.Tail = Tail{NamedModel: "sonnet[1m]", NamedAt: epoch} }
	for name, c := range map[string]struct {
		steps []func(*Observation)
		want  string
	}{
		"defaults":           {nil, "{  []}"},
		"all three":          {[]func(*Observation){show("haiku-5", "max", ModeManual, "/configured", "/lib")}, "{haiku-5 max [/lib]}"},
		"a fallback passes":  {[]func(*Observation){show("haiku-5", "medium", ModeManual), first}, "{  []}"},
		"opusplan":           {[]func(*Observation){show("sonnet-5", "high", ModePlan), first}, "{  []}"},
		"a name, then an id": {[]func(*Observation){named, show("sonnet-5", "medium", ModeManual)}, "{sonnet[1m]  []}"},
		"an id, then a name": {[]func(*Observation){show("sonnet-5", "medium", ModeManual), named}, "{sonnet[1m]  []}"},
		"a folder removed":   {[]func(*Observation){show("opus-5", "medium", ModeManual, "/lib"), first}, "{  []}"},
	} {
		a, live := up()
		for _, step := range append([]func(*Observation){first}, c.steps...) {
			o := live
			step(&o)
			a.Learn(o, nobody)
		}
		if got := fmt.Sprint(a.Choices); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestWhatCountsAsStuck(t *testing.T) {
	composer := Screen{Read: true, Composer: EmptyComposer}
	for name, c := range map[string]struct {
		change func(*Agent, *Observation)
		state  State
		do     Action
	}{
		"a moment's silence": {func(_ *Agent, o *Observation) { o.Silence = 5 * time.Second }, Idle, Hold},
		"a longer one":       {func(_ *Agent, o *Observation) { o.Silence = time.Minute }, Stuck, Hold},
		"proof":              {func(_ *Agent, o *Observation) { o.Silence = frozenTime }, Stuck, EndBody},
		"an inbox that never answered": {func(a *Agent, o *Observation) {
			a.Run.Body.Health.Answers = false
			o.Silence = time.Hour
		}, Idle, Hold},
		"an editor": {func(_ *Agent, o *Observation) {
			o.Silence = time.Hour
			o.Screen = Screen{Read: true}
		}, Stuck, Hold},
		"a lead with a teammate": {func(a *Agent, o *Observation) {
			a.Run.Body.Work = Work{{Kind: JobTeammate}}
			o.Report.State = Working
			o.Quiet = 9 * time.Hour
		}, Working, Hold},
		"a lost tmux socket": {func(_ *Agent, o *Observation) { o.Stranded = true }, Stuck, EndBody},
		"with a draft behind it": {func(_ *Agent, o *Observation) {
			o.Stranded = true
			o.Drafting = true
		}, Stuck, Hold},
	} {
		a, o := up()
		a.Run.Body.Health.Answers = true
		o.Screen = composer
		o.Limits.Quiet = time.Hour
		c.change(&a, &o)
		step := Plan(a, o)
		if state, _ := StateOf(a, o, step); state != c.state || step.Do != c.do {
			t.Errorf("%s: it is %s, and the step is %d", name, state, step.Do)
		}
	}
}
