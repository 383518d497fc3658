package core

import (
	"testing"
	"time"
)

func TestPlanRing(t *testing.T) {
	posted := func(m *Mail, at time.Time) { m.Attempt = Attempt{Token: "token", At: at, Tries: 1} }
	for name, c := range map[string]struct {
		change func(*Agent, *Observation, *Mail)
		want   Action
	}{
		"at the prompt":  {func(*Agent, *Observation, *Mail) {}, PostRing},
		"in a turn":      {func(_ *Agent, o *Observation, _ *Mail) { o.Report.State = Working }, PostRing},
		"in a dialog":    {func(_ *Agent, o *Observation, _ *Mail) { o.Report.State = Blocked }, Hold},
		"with no inbox":  {func(_ *Agent, o *Observation, _ *Mail) { o.Report.Inbox = "" }, TypeRing},
		"in bypass mode": {func(a *Agent, _ *Observation, _ *Mail) { a.Permission.Mode = ModeBypass }, TypeRing},
		"in plan mode, near bypass": {func(a *Agent, _ *Observation, _ *Mail) {
			a.Permission.Mode = ModePlan
			a.Run.Body.Footer.CanBypass = true
		}, TypeRing},
		"in bypass mode, and in a turn": {func(a *Agent, o *Observation, _ *Mail) { a.Permission.Mode = ModeBypass; o.Report.State = Working }, Hold},
		"an agent's, in bypass mode":    {func(a *Agent, _ *Observation, m *Mail) { a.Permission.Mode = ModeBypass; m.From = FromAgent }, Hold},
		"an agent's, where accepted": {func(a *Agent, _ *Observation, m *Mail) {
			a.Permission.Mode = ModeBypass
			*m = Mail{From: FromAgent, Inbound: InboundAccept}
		}, PostRing},
		"where the inbox is held":     {func(_ *Agent, _ *Observation, m *Mail) { m.Inbound = InboundHold }, TypeRing},
		"just posted":                 {func(_ *Agent, _ *Observation, m *Mail) { posted(m, epoch) }, Hold},
		"silence proves no drop":      {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)) }, ProbeInbox},
		"a body that has just thawed": {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)); m.Attempt.Listening = epoch }, Hold},
		"read, and nothing came of it": {func(_ *Agent, _ *Observation, m *Mail) {
			posted(m, ago(time.Minute))
			m.Attempt.Listening = ago(time.Second)
		}, PostRing},
		"posted to a body that died":   {func(_ *Agent, _ *Observation, m *Mail) { posted(m, epoch); m.Attempt.Token = "dead" }, PostRing},
		"typed, and never typed again": {func(_ *Agent, _ *Observation, m *Mail) { posted(m, ago(time.Minute)); m.Attempt.Typed = true }, SettleRing},
		"heard, with nothing saved": {func(a *Agent, _ *Observation, m *Mail) {
			posted(m, ago(time.Minute))
			m.Attempt.Heard = true
			a.Run.Body.Unsaved = true
		}, SettleRing},
	} {
		a, o := up()
		o.Report.Inbox = "socket"
		c.change(&a, &o, &o.Mail)
		o.Mail.Rings = 1
		if got := Plan(a, o); got.Do != c.want {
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

func TestAPasteIsSeenByHowItBegins(t *testing.T) {
	before := Screen{Text: "> continue\n"}
	for _, c := range []struct {
		text, shown string
		want        bool
	}{
		{"remember the word FIG", "> remember the\n  word FIG", true},
		{"remember the word FIG", "┃ remember ┃\n┃ the word FIG ┃", true},
		{"remember the word FIG", "> [Pasted Text: 20 lines]", true},
		{"remember the word FIG", "> remember", false},
		{"continue", "⠋ Resuming session...", false},
		{"continue", "> continue", true},
		{"続けて", "⠋ Resuming session...", false},
		{"続けて", "> 続けて", true},
	} {
		if got := (Screen{Text: before.Text + c.shown}).Echoes(c.text, before); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}
