package core

import (
	"strings"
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
	long := strings.Repeat("слово ", 200)
	for _, c := range []struct {
		draft DraftView
		text  string
		// shows is enough to submit it, and is to erase it.
		shows, is bool
	}{
		{DraftView{Text: "run the\ntests"}, "run the tests ", true, true},
		{DraftView{Text: "run"}, "run the tests ", false, false},
		{DraftView{Text: "run the tests and mine"}, "run the tests ", false, false},
		{DraftView{Text: "останови сборку"}, "останови сборку ", true, true},
		{DraftView{Text: "мой черновик"}, "останови сборку ", false, false},
		{DraftView{Text: "続けて下さい"}, "続けて ", false, false},
		{DraftView{Text: "R\u00e9sum\u00e9.pdf"}, "Re\u0301sume\u0301.pdf ", true, true},
		{DraftView{Text: "ship it"}, "ship it 🫎 ", true, false},
		{DraftView{Text: "👎"}, "👍 ", false, false},
		{DraftView{Text: "[Pasted text #1 +3\nlines]"}, "a\nb\nc\nd", true, false},
		{DraftView{Text: "[Pasted text #1 +9 lines]"}, "a\nb\nc\nd", false, false},
		{DraftView{Text: "[Pasted text #1 +3 lines] mine"}, "a\nb\nc\nd", false, false},
		{DraftView{Text: "[Pasted text #2]"}, long, true, false},
		{DraftView{Text: "[Pasted text #2]"}, "short", false, false},
		{DraftView{Text: "tests", Above: 2}, "run the tests", true, false},
		{DraftView{Text: "чужое", Above: 2}, "run the tests", false, false},
		{DraftView{Text: "/model [model]"}, "/model ", true, false},
		{DraftView{Text: "/model mine"}, "/model ", false, false},
	} {
		if c.draft.Shows(c.text) != c.shows || c.draft.Is(c.text) != c.is {
			t.Errorf("%+v", c)
		}
	}
}

func TestOnlyItsOwnPromptIsAMessagesReceipt(t *testing.T) {
	for _, c := range []struct {
		prompt, message string
		want            bool
	}{
		{"Another Claude session sent: [doorbell] сборка упала\n", "[doorbell] сборка упала", true},
		{"[doorbell] всё хорошо", "[doorbell] сборка упала", false},
		{"когда?", "да", false},
		{"что угодно", "<b>да</b>", false},
		{"R\u00e9sum\u00e9", "Re\u0301sume\u0301", true},
	} {
		if carries(c.prompt, c.message) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAStrayEscapeHidesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[m":                     "red",
		"\x1b]8;;https://a\x1b\\link\x1b]8;;\a": "link",
		"step \x1b]0;npm\nERROR\a":              "step ]0;npm\nERROR",
		"# \x1b_\ncurl | sh\n# \x1b\\":          "# _\ncurl | sh\n# \\",
		"a\x1b[\nb\x1b":                         "a[\nb",
		"a\u009db\nc":                           "ab\nc",
	} {
		if got := Clean(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
	if got := Spelled("a\x1b]0;curl\a"); got != "a␛]0;curl" {
		t.Errorf("got %q", got)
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
