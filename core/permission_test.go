package core

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// A step is one observation of a body that began in auto, with its keys watched.
type modeStep func(*Agent, *Observation)

func status(mode Mode) modeStep {
	return func(_ *Agent, o *Observation) { o.Hooks = []Hook{{Event: HookStatus, Mode: mode, At: o.Now}} }
}

func TestTheModeThatABodyComesBackIn(t *testing.T) {
	key := func(_ *Agent, o *Observation) { o.Keys = KeysRecent }
	covered := func(_ *Agent, o *Observation) { o.Screen = Screen{Read: true} }
	asks := func(link string) modeStep {
		return func(_ *Agent, o *Observation) {
			o.Hooks = []Hook{{Event: HookPermission, Mode: ModeAuto, At: o.Now}}
			o.Report.State = Blocked
			o.Report.Link = link
		}
	}
	powerCut := func(_ *Agent, o *Observation) {
		o.Exit.Rebooted = true
		o.Keys = KeysUnwatched
	}
	killedShowing := func(mode Mode) modeStep {
		return func(_ *Agent, o *Observation) {
			o.Exit = Exit{Pane: true, Signal: 9}
			o.Screen = Screen{Read: true, Mode: mode}
		}
	}
	exits := func(recorded RecordedMode) modeStep {
		return func(_ *Agent, o *Observation) {
			o.Hooks = []Hook{{Event: HookEnd}}
			o.Recorded = recorded
		}
	}
	hook := func(mode Mode, at time.Time) modeStep {
		return func(_ *Agent, o *Observation) { o.Hooks = []Hook{{Event: HookTool, Mode: mode, At: at}} }
	}
	unwatched := func(link string, hooked bool) modeStep {
		return func(a *Agent, o *Observation) {
			powerCut(a, o)
			o.Exit.Unwatched = true
			o.Report.Link = link
			a.Run.Body.Hooked = hooked
		}
	}
	approved := func(a *Agent, o *Observation) {
		status(ModeAuto)(a, o)
		o.Report.State = Working
		o.Report.Since = epoch.Add(time.Second)
		o.Report.Link = "link"
	}
	later := epoch.Add(time.Second)
	for name, c := range map[string]struct {
		steps []modeStep
		want  Mode
		says  bool
	}{
		"never touched, through a power cut":      {[]modeStep{powerCut}, ModeAuto, false},
		"no guard ran, but its hooks did":         {[]modeStep{unwatched("", true)}, ModeAuto, false},
		"no guard ran, and no hooks":              {[]modeStep{unwatched("", false)}, ModeManual, true},
		"no guard ran, and it had a phone":        {[]modeStep{unwatched("link", true)}, ModeManual, true},
		"a question that was first seen at death": {[]modeStep{func(a *Agent, o *Observation) { asks("link")(a, o); powerCut(a, o) }}, ModeManual, true},
		"a long command that was approved":        {[]modeStep{asks("link"), approved, func(a *Agent, o *Observation) { approved(a, o); powerCut(a, o) }}, ModeAuto, false},
		"the status line saw Shift+Tab":           {[]modeStep{status(ModePlan), powerCut}, ModePlan, false},
		"a key, and then the power went":          {[]modeStep{key, powerCut}, ModeManual, true},
		"a key, and then the footer":              {[]modeStep{key, status(ModeAuto), powerCut}, ModeAuto, false},
		"an overlay, and then the power went":     {[]modeStep{covered, powerCut}, ModeManual, true},
		"a status line that saw no footer":        {[]modeStep{status(""), powerCut}, ModeManual, true},
		"its own question, with no phone":         {[]modeStep{asks(""), killedShowing("")}, ModeAuto, false},
		"its own question, with a phone":          {[]modeStep{asks("link"), killedShowing("")}, ModeManual, true},
		"a crash that wiped the screen":           {[]modeStep{killedShowing("")}, ModeAuto, false},
		"the dead pane's footer":                  {[]modeStep{key, killedShowing(ModeAcceptEdits)}, ModeAcceptEdits, false},
		"a footer cannot switch all checks off":   {[]modeStep{killedShowing(ModeBypass)}, ModeManual, true},
		"an exit's row settles a doubt":           {[]modeStep{covered, exits(RecordedMode{Mode: ModeAuto, Written: later})}, ModeAuto, false},
		"so does the want of any row":             {[]modeStep{covered, exits(RecordedMode{None: true, Written: later})}, ModeAuto, false},
		"but not one from before the doubt":       {[]modeStep{covered, exits(RecordedMode{Mode: ModeAuto, Written: ago(time.Hour)})}, ModeManual, true},
		"an old row does not widen a known mode":  {[]modeStep{status(ModeManual), exits(RecordedMode{Mode: ModeAuto, Written: later})}, ModeManual, false},
		"a late hook from before Shift+Tab":       {[]modeStep{status(ModeManual), hook(ModeAuto, ago(time.Minute)), powerCut}, ModeManual, false},
		"a late hook with a narrower mode":        {[]modeStep{hook(ModePlan, ago(time.Minute)), powerCut}, ModeManual, true},
		"a slow hook, begun just after Shift+Tab": {[]modeStep{status(ModeManual), hook(ModeAuto, later), powerCut}, ModeManual, true},
		"a hook cannot switch all checks off":     {[]modeStep{hook(ModeBypass, epoch.Add(time.Minute)), powerCut}, ModeManual, true},
		"manual, under a question, with a phone":  {[]modeStep{status(ModeManual), covered, powerCut}, ModeManual, true},
		"plan, in doubt":                          {[]modeStep{status(ModePlan), covered, powerCut}, ModePlan, true},
		"the same, where plan checks nothing":     {[]modeStep{func(_ *Agent, o *Observation) { o.BypassAllowed = true }, status(ModePlan), covered, powerCut}, ModeManual, true},
		"a hook that could not be stored":         {[]modeStep{func(_ *Agent, o *Observation) { o.Hooks = []Hook{{Event: HookLost, At: epoch}} }, powerCut}, ModeManual, true},
		"nothing ever told of changes":            {[]modeStep{func(a *Agent, o *Observation) { a.Run.Body.Footer.Witnessed = false; powerCut(a, o) }}, ModeManual, true},
		"Shift+Tab after install asked for wider": {[]modeStep{func(a *Agent, _ *Observation) { a.Permission.Next = ModeBypass }, status(ModeManual), powerCut}, ModeManual, false},
	} {
		a, live := up()
		a.Run.Link = Link{}
		a.Permission.Mode = ModeAuto
		a.Run.Body.Footer.First = ModeAuto
		live.Screen = Screen{}
		live.Keys = KeysQuiet
		var events []Event
		for i, step := range append([]modeStep{status(ModeAuto)}, c.steps...) {
			o := live
			if i == len(c.steps) {
				o.Presence = Dead
			}
			step(&a, &o)
			events = a.Learn(o, nobody)
		}
		_, o := down()
		a.Todo.Remains = Remains{}
		said := slices.ContainsFunc(events, func(e Event) bool { return e.Type == EventAlert && strings.Contains(string(e.Text), "mode") })
		if got := Plan(a, o).Start; got.Mode != c.want || said != c.says || said != (got.Prompt == "") {
			t.Errorf("%s: it comes back with %+v, and says so: %t", name, got, said)
		}
	}
}

func TestResumedMode(t *testing.T) {
	for _, c := range []struct{ lastRow, recorded, shown, want Mode }{
		{"", "", "", ModeManual},
		{ModeAuto, "", "", ModeAuto},
		{ModeAcceptEdits, ModeManual, "", ModeManual},
		{ModeManual, ModeManual, ModeAuto, ModeAuto},
		{ModeManual, "", ModeBypass, ModeManual},
	} {
		if got := ResumedMode(c.lastRow, c.recorded, c.shown); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAPromptIsForeignOnlyOnProof(t *testing.T) {
	for name, c := range map[string]struct {
		change  modeStep
		foreign bool
	}{
		"its hook was missed":             {func(_ *Agent, o *Observation) { o.Report.Since = epoch }, false},
		"the registry lags":               {func(_ *Agent, o *Observation) { o.Prompts[0].At = epoch }, false},
		"the registry is lost":            {func(_ *Agent, o *Observation) { o.Report = Report{} }, false},
		"the body was idle all the while": {func(*Agent, *Observation) {}, true},
		"a second terminal has it open":   {func(_ *Agent, o *Observation) { o.Report.Since = epoch; o.Holders.Value = holder("cli", Idle) }, true},
		"another surface wrote it":        {func(_ *Agent, o *Observation) { o.Report.Since = epoch; o.Prompts[0].Entrypoint = "claude-desktop" }, true},
	} {
		a, o := up()
		o.Prompts = []Prompt{{UUID: "new", ID: "id", Entrypoint: "cli", Typed: true, At: ago(time.Minute)}}
		c.change(&a, &o)
		a.Learn(o, nobody)
		if foreign := a.Run.Sync.Foreign == "new"; foreign != c.foreign || foreign == (a.Run.Turn.Prompts == 1) {
			t.Errorf("%s: got %+v and %+v", name, a.Run.Sync, a.Run.Turn)
		}
	}
}

func TestAPaneInViewIsGlancedAtWhereKeysCannotBeWatched(t *testing.T) {
	for _, c := range []struct {
		viewed bool
		keys   Keys
		want   bool
	}{{true, KeysUnwatched, true}, {true, KeysQuiet, false}, {false, KeysUnwatched, false}} {
		a, o := up()
		o.Watched = c.viewed
		o.Keys = c.keys
		if again := Plan(a, o).Again; (again == Glance) != c.want {
			t.Errorf("%+v: the next look is in %v", c, again)
		}
	}
}
