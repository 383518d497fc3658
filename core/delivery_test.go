package core

import (
	"testing"
	"time"
)

func TestPlanRing(t *testing.T) {
	posted := func(m *Mail, at time.Time) { m.Attempt = Attempt{Token: "token", At: at, Tries: 1} }
	for name, c := range map[string]struct {
		change func(*Agent, *Observation, *Mail)
		want   Route
	}{
		"at the prompt":                 {func(*Agent, *Observation, *Mail) {}, PostToInbox},
		"in a turn":                     {func(_ *Agent, o *Observation, _ *Mail) { o.Report.State = Working }, PostToInbox},
		"in a dialog":                   {func(_ *Agent, o *Observation, _ *Mail) { o.Report.State = Blocked }, KeepWaiting},
		"with no inbox":                 {func(_ *Agent, o *Observation, _ *Mail) { o.Report.Inbox = "" }, TypeIn},
		"in bypass mode":                {func(a *Agent, _ *Observation, _ *Mail) { a.Run.Mode = ModeBypass }, TypeIn},
		"in plan mode, near bypass":     {func(a *Agent, _ *Observation, _ *Mail) { a.Run.Mode = ModePlan; a.Run.Body.CanBypass = true }, TypeIn},
		"in bypass mode, and in a turn": {func(a *Agent, o *Observation, _ *Mail) { a.Run.Mode = ModeBypass; o.Report.State = Working }, KeepWaiting},
		"an agent's, in bypass mode":    {func(a *Agent, _ *Observation, m *Mail) { a.Run.Mode = ModeBypass; m.From = FromAgent }, KeepWaiting},
		"an agent's, where accepted": {func(a *Agent, _ *Observation, m *Mail) {
			a.Run.Mode = ModeBypass
			*m = Mail{From: FromAgent, Inbound: InboundAccept}
		}, PostToInbox},
		"where the inbox is held":     {func(_ *Agent, _ *Observation, m *Mail) { m.Inbound = InboundHold }, TypeIn},
		"just posted":                 {func(_ *Agent, _ *Observation, m *Mail) { posted(m, epoch) }, KeepWaiting},
		"silence proves no drop":      {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)) }, Probe},
		"a body that has just thawed": {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)); m.Attempt.Listening = epoch }, KeepWaiting},
		"read, and nothing came of it": {func(_ *Agent, _ *Observation, m *Mail) {
			posted(m, ago(time.Minute))
			m.Attempt.Listening = ago(time.Second)
		}, PostToInbox},
		"posted to a body that died":   {func(_ *Agent, _ *Observation, m *Mail) { posted(m, epoch); m.Attempt.Token = "dead" }, PostToInbox},
		"typed, and never typed again": {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)); m.Attempt.Typed = true }, Settle},
		"heard, with nothing saved": {func(a *Agent, _ *Observation, m *Mail) {
			posted(m, ago(time.Minute))
			m.Attempt.Heard = true
			a.Run.Body.Unsaved = true
		}, Settle},
	} {
		a, o := up()
		o.Report.Inbox = "socket"
		var m Mail
		c.change(&a, &o, &m)
		if got := PlanRing(a, o, View(a, o, Plan(a, o)), m); got.Do != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestADraftIsOursOnlyIfItHoldsNothingElse(t *testing.T) {
	for _, c := range []struct {
		draft DraftView
		text  string
		want  bool
	}{
		{DraftView{Text: "run the\ntests"}, "run the tests ", true},
		{DraftView{Text: "run"}, "run the tests ", false},
		{DraftView{Text: "run the tests and mine"}, "run the tests ", false},
		{DraftView{Text: "[Pasted text #1 +9\nlines]"}, "a\nb", true},
		{DraftView{Text: "[Pasted text #1 +9 lines] mine"}, "a\nb", false},
		{DraftView{Text: "tests", Above: 2}, "run the tests", true},
		{DraftView{Text: "/model [model]"}, "/model ", true},
	} {
		if c.draft.Is(c.text) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
