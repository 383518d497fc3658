package core

import (
	"strings"
	"testing"
)

func TestConvergeAndItsDryRunAgree(t *testing.T) {
	for _, c := range []struct {
		name   string
		from   func() (Agent, Observation)
		change func(*Agent, *Observation)
		drift  Reason
		says   string
	}{
		{"all is right", up, func(*Agent, *Observation) {}, NoReason, "nothing would be restarted"},
		{"a new title", up, func(a *Agent, _ *Observation) { a.Spec.Title = "other" }, ReasonSettings, "Would restart"},
		{"a new PATH", up, func(a *Agent, _ *Observation) { a.Spec.Inherited = Env{{"PATH", "/new"}} }, NoReason, "nothing would be restarted"},
		{"the wrong conversation", up, func(a *Agent, _ *Observation) { a.Run.Body.Holds = "other" }, ReasonWrongConversation, "Would restart"},
		{"diverged", up, func(_ *Agent, o *Observation) { o.Split = Diverged }, ReasonDiverged, "Would restart"},
		{"no body", down, func(*Agent, *Observation) {}, NoReason, "Would start max on conversation pin"},
		{"a transcript with a hole", down, func(_ *Agent, o *Observation) { o.Stored = Incomplete }, NoReason, "Would restore"},
		{"no transcript", down, func(_ *Agent, o *Observation) { o.Stored = NotStored }, NoReason, "Would not start max now: it is broken"},
	} {
		a, o := c.from()
		c.change(&a, &o)
		s := SightOf(a, o, Plan(a, o))
		drift := PlanRepair(s).Drift.Why
		says := DryRun(s)
		if drift != c.drift || !strings.Contains(says, c.says) {
			t.Errorf("%s: got %q and %q", c.name, drift, says)
		}
	}
}

func TestPlanRecovery(t *testing.T) {
	for _, c := range []struct {
		from     func() (Agent, Observation)
		presence Presence
		lacks    bool
		want     Recovery
	}{
		{up, Alive, false, RecoverNothing},
		{up, Alive, true, RecoverAtRestart},
		{down, Absent, true, RecoverNow},
		{down, Doubtful, true, RecoverUnsafe},
	} {
		a, o := c.from()
		o.Presence = c.presence
		if got := PlanRecovery(Sight{Agent: a, Observation: o}, c.lacks); got != c.want {
			t.Errorf("got %d, want %d", got, c.want)
		}
	}
}

func TestWhatAPersonIsTold(t *testing.T) {
	for _, c := range []struct {
		name          string
		told, state   State
		watched, news bool
	}{
		{"a dialog", "", Blocked, false, true},
		{"one that they are looking at", "", Blocked, true, false},
		{"a login, once", NeedsLogin, NeedsLogin, false, false},
		{"a retry does not end that", NeedsLogin, Working, false, false},
		{"nor does a restart", Broken, Starting, false, false},
		{"but a prompt does", Broken, Idle, false, true},
	} {
		a, o := up()
		a.Alerted(Condition{State: c.told})
		o.Watched = c.watched
		if _, news := NextCondition(a, o, c.state); news != c.news {
			t.Errorf("%s: got %t", c.name, news)
		}
	}
}
