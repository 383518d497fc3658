package core

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func alertsIn(events []Event) (all string) {
	for _, e := range events {
		if e.Type == EventAlert {
			all += string(e.Text) + "\n"
		}
	}
	return all
}

// killed has a body die, and returns what a person is told and how the next one starts.
func killed(a *Agent, o Observation) (alerts string, next Start) {
	o.Presence = Dead
	o.Exit = Exit{Pane: true, Signal: 9}
	alerts = alertsIn(a.Learn(o, nobody))
	a.Todo.Remains = Remains{}
	_, gone := down()
	gone.Traits = o.Traits
	return alerts, Plan(*a, gone).Start
}

func TestASkillsGuardIsNamedAsLost(t *testing.T) {
	a, o := up()
	o.Screen.Mode = ModeManual
	o.GuardSkills = []string{"freeze"}
	a.Learn(o, nobody)
	o.GuardSkills = nil
	a.Todo.Asked = true
	if alerts, next := killed(&a, o); !strings.Contains(alerts, "/freeze") || next.Prompt != "" {
		t.Errorf("got %q and %+v", alerts, next)
	}
}

func TestOnlyAPersonsNewMessageEndsACaution(t *testing.T) {
	prompt := func(text string) Hook { return Hook{Event: HookPrompt, At: epoch, Opening: OpeningOf(text)} }
	for name, c := range map[string]struct {
		waiting int
		prompts []Hook
		holds   bool
	}{
		"a message":                   {0, []Hook{prompt("go on")}, false},
		"a scheduled task":            {0, []Hook{prompt("check the build")}, true},
		"one that was waiting":        {1, []Hook{prompt("go on")}, true},
		"the next one after that one": {1, []Hook{prompt("go on"), prompt("yes")}, false},
	} {
		a, o := up()
		o.Screen.Mode = ModeManual
		o.GuardSkills = []string{"careful"}
		o.Hooks = []Hook{{Event: HookStop, At: epoch, Listed: true, Work: Work{{Kind: JobScheduled, Text: "check the build"}}}}
		o.Mail.Words = c.waiting
		killed(&a, o)
		next, o := up()
		a.Run.Body = next.Run.Body
		o.Hooks = c.prompts
		a.Learn(o, nobody)
		if a.Run.Caution.Holds() != c.holds {
			t.Errorf("%s: got %+v", name, a.Run.Caution)
		}
	}
}

func TestACautionHoldsAllMailButAPersons(t *testing.T) {
	a, _ := up()
	a.Run.Caution.Why = CautionMode
	for from, held := range map[Sender]bool{FromPerson: false, FromAgent: true, FromEqual: true, FromGuard: true} {
		if why := holdsOthersMail(a, Mail{From: from}); (why != "") != held {
			t.Errorf("from %q: got %q", from, why)
		}
	}
}

func TestACautionGoesWithAMove(t *testing.T) {
	a, _ := down()
	a.Run.Caution.Why = CautionSkill
	var there Agent
	there.arrive(CargoOf(a, "/home"), Move{})
	if there.Run.Caution != a.Run.Caution {
		t.Errorf("got %+v", there.Run.Caution)
	}
}

func TestASkillsGuardEndsWithAHandoverOrAClear(t *testing.T) {
	a, o := down()
	a.Todo.Handover.Caller.PID = 7
	o.GuardSkills = []string{"careful"}
	if alerts := alertsIn(a.Learn(o, nobody)); !strings.Contains(alerts, "/careful") {
		t.Errorf("after a handover: %q", alerts)
	}
	a, o = up()
	a.Run.Body.GuardSkills = []string{"careful"}
	o.Hooks = []Hook{{Event: HookStart, Reason: "clear", Conversation: "next", At: epoch}}
	a.Learn(o, nobody)
	if kept := a.Run.Body.GuardSkills; kept != nil {
		t.Errorf("after /clear: %q", kept)
	}
}

func TestWhatShowsARewind(t *testing.T) {
	menu := Screen{Read: true, Rewinding: true}
	empty := Screen{Read: true, Composer: EmptyComposer}
	draft := Screen{Read: true, Composer: Draft}
	for name, c := range map[string]struct {
		screens []Screen
		status  Hook
		want    bool
	}{
		"its menu, and then a draft":              {[]Screen{menu, draft}, Hook{}, true},
		"its menu, and then the status line":      {[]Screen{menu}, Hook{Drafted: true}, true},
		"a menu that was cancelled":               {[]Screen{menu, empty, draft}, Hook{Drafted: true}, false},
		"another menu":                            {[]Screen{{Read: true}, draft}, Hook{Drafted: true, Shown: Shown{Tokens: 900}}, false},
		"a smaller context, with no guard to see": {nil, Hook{Drafted: true, Shown: Shown{Tokens: 500}}, true},
	} {
		a, o := up()
		o.Tail.Context = 900
		for _, o.Screen = range c.screens {
			a.Learn(o, nobody)
		}
		c.status.Event = HookStatus
		c.status.At = epoch.Add(time.Second)
		o.Screen = Screen{}
		o.Hooks = []Hook{c.status}
		a.Learn(o, nobody)
		if a.Run.Body.Rewind.Unsaved() != c.want {
			t.Error(name)
		}
	}
}

func TestARewindIsSavedBeforeARestartOrNamedAsLost(t *testing.T) {
	rewound := func() (Agent, Observation) {
		a, o := up()
		o.Screen.Mode = ModeManual
		o.Tail.Chained = ago(time.Minute)
		a.Run.Body.Rewind.At = epoch
		a.Todo.Restart.Why = ReasonAsked
		return a, o
	}
	a, o := rewound()
	if step := Plan(a, o); step.Do != SaveRewind {
		t.Errorf("at first: %+v", step)
	}
	a.TriedRewind(ago(time.Minute))
	if step := Plan(a, o); step.Do != Hold || step.Wait != WaitRewind {
		t.Errorf("with no row written: %+v", step)
	}
	o.Tail.Chained = epoch.Add(time.Second)
	a.Learn(o, nobody)
	if step := Plan(a, o); step.Do != EndBody {
		t.Errorf("with a row: %+v", step)
	}
	a, o = rewound()
	if alerts, next := killed(&a, o); !strings.Contains(alerts, "/rewind") || next.Prompt != "" {
		t.Errorf("after a crash: %q and %+v", alerts, next)
	}
}

func TestWhichRowSavesARewind(t *testing.T) {
	at := ago(time.Hour)
	tried := ago(time.Minute)
	for name, c := range map[string]struct {
		tried time.Time
		tail  Tail
		want  bool
	}{
		"none":                              {tail: Tail{Chained: ago(2 * time.Hour)}},
		"a person's":                        {tail: Tail{Chained: tried}, want: true},
		"ours, from an earlier row":         {tried, Tail{Chained: tried, Forked: tried}, true},
		"ours, after what was taken back":   {tried, Tail{Chained: tried}, false},
		"a person's, some time after those": {tried, Tail{Chained: epoch}, true},
	} {
		if got := (Rewind{At: at, Tried: c.tried}).savedIn(c.tail); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestARestartWaitsForANewBodysFirstFooter(t *testing.T) {
	for age, want := range map[time.Duration]Action{time.Second: Hold, time.Minute: EndBody} {
		a, o := up()
		a.Run.Body.Ready = ago(age)
		a.Run.Body.Footer.Doubt = ago(age)
		a.Todo.Restart = Restart{Why: ReasonAsked, Now: true}
		if step := Plan(a, o); step.Do != want {
			t.Errorf("after %v: %+v", age, step)
		}
	}
}

func TestAMessageWithNoKnownTextStopsTheAgentGoingOn(t *testing.T) {
	a, o := down()
	a.QueuedUnread(PlanUnread(a, []Unread{{At: epoch}}, time.Time{}))
	alerts := alertsIn(a.Learn(o, nobody))
	if next := Plan(a, o).Start; !strings.Contains(alerts, "send that again") || next.Prompt != "" {
		t.Errorf("got %q and %+v", alerts, next)
	}
}

func TestPermissionFlagsComeBackOnlyOnProof(t *testing.T) {
	for name, c := range map[string]struct {
		first, atEnd       string
		remembers          bool
		given, told, woken bool
	}{
		"its screen still says YOLO":   {"YOLO", "YOLO", false, true, false, true},
		"a person has left that mode":  {"YOLO", "plan", false, false, true, false},
		"its screen has gone":          {"YOLO", "", false, false, true, true},
		"its screen never says":        {"", "", false, false, true, true},
		"the program restores its own": {"", "", true, false, false, true},
	} {
		a, o := up()
		o.Traits = Traits{Resumes: true, Wakes: true, Polled: true, Remembers: c.remembers}
		o.PermissionFlags = []string{"--yolo"}
		o.Screen.Indicator = c.first
		a.Learn(o, nobody)
		o.Screen.Indicator = c.atEnd
		alerts, next := killed(&a, o)
		a.Launching(Launch{Start: next, Token: "next"}, o)
		alerts += alertsIn(a.Learn(o, nobody))
		if next.WithoutFlags == c.given || strings.Contains(alerts, "--yolo") != c.told || (next.Prompt != "") != c.woken {
			t.Errorf("%s: got %q and %+v", name, alerts, next)
		}
	}
}

func TestALinkThatStaysDownRaisesOneAlert(t *testing.T) {
	a, o := up()
	a.Run.Link = Link{Up: ago(time.Hour), Drop: Drop{At: epoch, Detail: "403"}}
	o.Report.Link = ""
	o.Report.Shell = true
	var alerts []string
	for range 4 {
		alerts = append(alerts, alertsIn(a.Learn(o, nobody)))
		o.Now = o.Now.Add(10 * time.Second)
	}
	if alerts[0]+alerts[1]+alerts[3] != "" || !strings.Contains(alerts[2], "cannot be reached") {
		t.Errorf("got %q", alerts)
	}
}

func TestWhatBecomesOfUnreadMessages(t *testing.T) {
	messages := []Unread{{"old", ago(3 * time.Second)}, {"/clear", ago(2 * time.Second)}, {"wait", ago(time.Second)}, {"стоп", epoch}}
	a, _ := down()
	if p := PlanUnread(a, messages, messages[0].At); p.Words != "wait\n\nстоп" || !slices.Equal(p.Lost, []string{"/clear"}) {
		t.Errorf("got %+v", p)
	}
	if p := PlanUnread(a, messages, epoch); p.Words != "" || p.Lost != nil {
		t.Errorf("a second time: %+v", p)
	}
	if p := PlanUnread(a, []Unread{{"see [Image #1]", epoch}}, time.Time{}); !strings.Contains(alertsIn(p.Events(a, nil, epoch)), "lost the image") {
		t.Errorf("with an image: %+v", p)
	}
	a.Spec.NoResume = true
	if p := PlanUnread(a, messages, time.Time{}); p.Words != "" || !strings.Contains(alertsIn(p.Events(a, nil, epoch)), "стоп") {
		t.Errorf("for a fresh conversation: %+v", p)
	}
}
