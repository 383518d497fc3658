package guard_test

import (
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

// play runs a test on agents that have each had a turn.
func play(t *testing.T, test func(*testing.T, *guardtest.World), names ...string) {
	t.Helper()
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		for _, name := range names {
			w.Install(name)
			prompt(w, name, "hello")
		}
		test(t, w)
	})
}

func prompt(w *guardtest.World, name, text string) {
	w.Do(func() { w.Body(name).Prompt(text) })
	time.Sleep(5 * time.Second)
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const askedToGoOn = "passing error"

func TestAnOutageIsTriedByOneAgentWithinTheCap(t *testing.T) {
	all := []string{"a", "b", "c"}
	play(t, func(t *testing.T, w *guardtest.World) {
		w.Do(func() { w.APIError = "API Error: 529 Overloaded" })
		for _, name := range all {
			prompt(w, name, "work")
		}
		time.Sleep(2 * time.Minute)
		expect(t, "tries by the first", w.Record("a").Run.Retry.Count, 3)
		expect(t, "tries by all", w.Heard(askedToGoOn), 3)
		time.Sleep(50 * time.Minute)
		if tries := w.Heard(askedToGoOn); tries > 6*len(all) {
			t.Errorf("%d tries in an hour", tries)
		}
		expect(t, "alerts", len(w.Alerts()), len(all))
		w.Do(func() { w.APIError = "" })
		time.Sleep(40 * time.Minute)
		for _, name := range all {
			expect(t, name, w.View(name).State, core.Done)
		}
	}, all...)
}

func TestAFullContextIsLeftToAPerson(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		before := w.View("max")
		w.Do(func() { w.APIError = "Prompt is too long" })
		prompt(w, "max", "work")
		time.Sleep(time.Hour)
		v := w.View("max")
		expect(t, "state", v.State, core.Failed)
		expect(t, "the fix is named", strings.Contains(string(v.Detail), "/compact"), true)
		expect(t, "prompts", v.Prompts, before.Prompts+1)
		expect(t, "conversation", v.SessionID, before.SessionID)
		_, err := api.Wait.Call(t.Context(), w, api.Waiting{Name: "max"})
		expect(t, "wait fails", err != nil && strings.Contains(err.Error(), "too long"), true)
		out, _ := api.Converge.Call(t.Context(), w, api.Names{All: true})
		expect(t, "converge is content", out[0].OK, false)
	}, "max")
}

func TestAFrozenBodyIsReplacedAndASuspendedOneContinued(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		first := w.View("max")
		w.Do(func() { w.Body("max").Suspend() })
		time.Sleep(2 * time.Second)
		w.Do(func() { expect(t, "suspended", w.Body("max").Suspended, false) })
		w.Do(func() { w.Body("max").Frozen = true })
		time.Sleep(time.Minute)
		expect(t, "state", w.View("max").State, core.Stuck)
		expect(t, "body", w.View("max").PID, first.PID)
		time.Sleep(2 * time.Minute)
		second := w.View("max")
		expect(t, "replaced", second.PID != first.PID && second.State.AtPrompt(), true)
		expect(t, "alerts", len(w.Alerts()), 1)

		w.Do(func() { w.Body("max").Frozen = true })
		began := time.Now()
		out, _ := api.Converge.Call(t.Context(), w, api.Names{All: true})
		expect(t, "converge replaces it", out[0].OK && w.View("max").PID != second.PID && time.Since(began) < 40*time.Second, true)
	}, "max")
}

func TestAQuietTurnOnlyRaisesAnAlert(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		before := w.View("max")
		w.Do(func() { w.Body("max").State = core.Working })
		time.Sleep(40 * time.Minute)
		expect(t, "state in a long tool call", w.View("max").State, core.Working)
		time.Sleep(5 * time.Hour)
		expect(t, "state", w.View("max").State, core.Stuck)
		expect(t, "body", w.View("max").PID, before.PID)
		expect(t, "alerts", len(w.Alerts()), 1)
	}, "max")
}

func TestALargeBodyIsRestartedOnceItsWorkIsOver(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		prompt(w, "max", guardtest.Background)
		w.Do(func() { w.Body("max").RSS = 5 << 30 })
		time.Sleep(10 * time.Minute)
		expect(t, "restarts beside a job", w.View("max").Restarts, 0)
		prompt(w, "max", guardtest.Loop)
		w.Do(func() { w.Body("max").FinishJobs() })
		time.Sleep(guardtest.WakeUpDelay / 2)
		expect(t, "restarts before a wake-up", w.View("max").Restarts, 0)
		time.Sleep(guardtest.WakeUpDelay)
		expect(t, "restarts", w.View("max").Restarts, 1)
		w.Do(func() { w.Body("max").RSS = 5 << 30 })
		time.Sleep(30 * time.Minute)
		expect(t, "restarts of one that is as large again", w.View("max").Restarts, 1)
	}, "max")
}

func TestTheNextBodyIsToldOnceWhatWasLost(t *testing.T) {
	for name, die := range map[string]func(*guardtest.World){
		"a crash":     func(w *guardtest.World) { w.Do(func() { w.Body("max").Crash() }) },
		"tmux dies":   func(w *guardtest.World) { w.Do(func() { w.Body("max").LosePane() }) },
		"a power cut": (*guardtest.World).PowerCut,
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(t *testing.T, w *guardtest.World) {
				prompt(w, "max", guardtest.Background)
				prompt(w, "max", guardtest.Loop)
				prompt(w, "max", guardtest.Dangerous)
				for range 2 {
					die(w)
					w.StartGuard()
					time.Sleep(20 * time.Second)
				}
				expect(t, "early wake-ups", w.Heard(guardtest.WakeUp), 0)
				time.Sleep(15 * time.Second)
				for _, text := range []string{"middle of the last turn", "Bash: rm", "make watch", guardtest.WakeUp} {
					expect(t, text, w.Heard(text), 1)
				}
				expect(t, "the person sees the question", strings.Contains(string(w.View("max").Lost), "Bash: rm"), true)
				prompt(w, "max", "thanks")
				expect(t, "what is still shown as lost", w.View("max").Lost, "")
			}, "max")
		})
	}
}

func TestAQueuedMessageComesBeforeAnyRequestToGoOn(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		pin := w.Record("max").Pin.ID
		var before int
		w.Do(func() {
			b := w.Body("max")
			b.Prompt("deploy")
			b.Queue("wait")
			b.Queue("стоп")
			b.Crash()
			before = len(w.Conversation(pin).Prompts)
		})
		time.Sleep(time.Minute)
		w.Do(func() {
			after := w.Conversation(pin).Prompts[before:]
			expect(t, "prompts", len(after), 2)
			expect(t, "the first", after[0].Text, "wait\n\nстоп")
			expect(t, "the second yields to it", strings.Contains(after[1].Text, "comes first"), true)
		})
	}, "max")
}

func TestAnAgentThatMayBeWiderWaitsForItsPerson(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		w.Install("docs")
		prompt(w, "max", guardtest.Loop)
		w.KillGuard()
		w.Do(func() {
			w.DiskFull = true
			w.Body("max").ShiftTab(core.ModePlan)
			w.Body("max").Prompt("look around")
			w.Body("max").LosePane()
			w.DiskFull = false
		})
		w.StartGuard()
		time.Sleep(10 * time.Minute)
		_, _ = api.Start.Call(t.Context(), w.As("docs"), justMax)
		_, err := api.Send.Call(t.Context(), w.As("docs"), api.Message{Name: "max", Text: "from an agent"})
		expect(t, "another agent's message is refused", err != nil, true)
		time.Sleep(time.Minute)
		expect(t, "prompts of waterbear's", w.Heard("[waterbear]"), 0)
		expect(t, "it is marked", w.View("max").Caution != "", true)
		_, _ = api.Start.Call(t.Context(), w, justMax)
		time.Sleep(time.Minute)
		expect(t, "its wake-up, once a person has started it", w.Heard(guardtest.WakeUp), 1)
		expect(t, "the mark", w.View("max").Caution, "")
	}, "max")
}

func TestTheRecordKeepsOnlyTheLatestEarlierPins(t *testing.T) {
	play(t, func(t *testing.T, w *guardtest.World) {
		for range 100 {
			w.Do(func() { w.Body("max").Clear() })
			prompt(w, "max", "hello")
		}
		kept := len(w.Record("max").Earlier)
		expect(t, "the record is small", kept < 32, true)
		expect(t, "pins in all", kept+len(w.ArchivedPins("max")), 100)
	}, "max")
}
