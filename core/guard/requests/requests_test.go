package requests_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

func withMax(t *testing.T, play func(*testing.T, *guardtest.World)) {
	t.Helper()
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		play(t, w)
	})
}

// ask makes a request, and returns its result or its error as text.
func ask[P, R any](t *testing.T, d api.Dialer, m api.Method[P, R], params P) string {
	result, err := m.Call(t.Context(), d, params)
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprintf("%+v", result)
}

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from: %s", part, got)
		}
	}
}

var justMax = api.Names{Names: []string{"max"}}

func TestOrdersSayWhatTheyDid(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		want(t, ask(t, w, api.Start, justMax), "already running")
		want(t, ask(t, w, api.Converge, justMax), "nothing was restarted")
		want(t, ask(t, w, api.Recover, justMax), "is whole")
		want(t, ask(t, w, api.Restart, justMax), "max is running", "pid 101")
		want(t, ask(t, w, api.Stop, justMax), "max is stopped")
		want(t, ask(t, w, api.Stop, justMax), "already stopped")
		want(t, ask(t, w, api.Restart, api.Names{All: true}), "was left so")
		want(t, ask(t, w, api.Start, api.Names{Names: []string{"max", "nobody"}}), `error: there is no agent named "nobody"`)
		want(t, ask(t, w, api.Start, api.Names{}), "error: give either names or all")
		want(t, ask(t, w, api.Status, api.None{}), "Agents:1")
	})
}

func TestRestoreWaitsWhileABodyCannotBeRuledOut(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		ask(t, w, api.Stop, justMax)
		pin := w.Record("max").Pin.ID
		w.Do(func() {
			w.Conversation(pin).Lost = true
			w.TmuxDown = true
		})
		want(t, ask(t, w, api.Recover, justMax), "nothing was restored")
		w.Do(func() { w.TmuxDown = false })
		want(t, ask(t, w, api.Recover, justMax), "Restored the transcript")
	})
}

func TestAnAgentKeepsItsConversationThroughRenameAndUninstall(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		before := w.View("max")
		w.Install("docs")
		want(t, ask(t, w, api.Rename, api.Renaming{Old: "max", New: "Docs"}), "error: there is already an agent named docs")
		want(t, ask(t, w, api.Rename, api.Renaming{Old: "max", New: "moritz"}), "OK:true")
		want(t, ask(t, w, api.Uninstall, core.Removal{Name: "moritz"}), "OK:true")
		want(t, ask(t, w, api.Install, guardtest.Installation("moritz")), "OK:true")
		if after := w.View("moritz"); after.SessionID != before.SessionID || after.PID != before.PID {
			t.Errorf("got %+v", after)
		}
		want(t, ask(t, w, api.Uninstall, core.Removal{Name: "moritz", Stop: true, Forget: true}), "OK:true")
		want(t, ask(t, w, api.Read, api.Reading{Name: "moritz"}), "error: there is no agent")
	})
}

func TestTwoNamesCannotTakeOneConversation(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Do(func() { w.Conversation("past").Prompts = []core.Prompt{{Text: "hello"}} })
		results := make(chan string)
		for i := range 8 {
			req := guardtest.Installation(fmt.Sprint("agent", i))
			req.Session = "past"
			go func() { results <- ask(t, w, api.Install, req) }()
		}
		var all string
		for range 8 {
			all += <-results
		}
		if refused := strings.Count(all, "already this conversation's agent"); refused != 7 {
			t.Errorf("%d were refused: %s", refused, all)
		}
	})
}

func TestSendReturnsItsOwnAnswer(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		answers := make(chan [2]string)
		for i := range 3 {
			text := fmt.Sprint("question ", i)
			go func() {
				answers <- [2]string{ask(t, w, api.Send, api.Message{Name: "max", Text: text, Wait: true}), text}
			}()
		}
		for range 3 {
			got := <-answers
			want(t, got[0], "You said: "+got[1])
		}
		want(t, ask(t, w, api.Read, api.Reading{Name: "max"}), "You said: question")
		want(t, ask(t, w, api.Send, api.Message{Name: "max", Text: guardtest.Dangerous, Wait: true}), "error: max got the message, but is now blocked")
		want(t, ask(t, w, api.Send, api.Message{Name: "max", Text: "more"}), "error: nothing was sent", "dialog")
		want(t, ask(t, w, api.Send, api.Message{Name: "max", Text: "more", Timeout: 30}), "error: timed out")
		want(t, ask(t, w, api.Send, api.Message{Name: "max", Text: " "}), "error: the text is empty")
		want(t, ask(t, w, api.Ring, api.Message{Name: "max", Text: "later"}), "Queued; it waits because a dialog")
		want(t, ask(t, w, api.Wait, api.Waiting{Name: "max", Until: []core.State{core.Idle}, Timeout: 5}), "error: timed out: max is still blocked")
	})
}

func TestOnlyAPersonAnswersAndOnlyTheDialogThatTheySaw(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		w.Install("docs")
		want(t, ask(t, w, api.Dialog, api.Name{Name: "max"}), "error: max is not asking")
		ask(t, w, api.Send, api.Message{Name: "max", Text: guardtest.Dangerous, Wait: true})
		d, err := api.Dialog.Call(t.Context(), w, api.Name{Name: "max"})
		if err != nil {
			t.Fatal(err)
		}
		choice := api.Choice{Name: "max", Dialog: d.ID, Choice: 2}
		want(t, ask(t, w.As("docs"), api.Answer, choice), "error: only a person")
		want(t, ask(t, w, api.Answer, api.Choice{Name: "max", Dialog: d.ID, Choice: 3}), "error: choose from 1 to 2")
		want(t, fmt.Sprint(w.Answer(choice)), "<nil>")
		want(t, ask(t, w, api.Read, api.Reading{Name: "max"}), "You chose 2")
		ask(t, w, api.Send, api.Message{Name: "max", Text: guardtest.Dangerous, Wait: true})
		want(t, ask(t, w, api.Answer, choice), "error: that dialog is no longer")
	})
}

func TestWhatAnAgentMayAskForItself(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		self := w.As("max")
		want(t, ask(t, w, api.Self, api.SelfCommand{Where: true}), "error: selfcmd works only")
		want(t, ask(t, self, api.Send, api.Message{Name: "max", Text: "hi"}), "error: an agent cannot wait")
		want(t, ask(t, self, api.Uninstall, core.Removal{Name: "max"}), "error: ", "--self")
		want(t, ask(t, self, api.Self, api.SelfCommand{Text: "/login"}), "error: ", "only a person")
		want(t, ask(t, self, api.Self, api.SelfCommand{Keys: []string{"Down"}}), "error: no menu is open")
		want(t, ask(t, self, api.Self, api.SelfCommand{Text: "/model", Keys: []string{"Down"}}), "Select model")
		want(t, ask(t, self, api.Self, api.SelfCommand{Keys: []string{"Escape"}}), "error: ", "--force")
		want(t, ask(t, self, api.Self, api.SelfCommand{Keys: []string{"Enter"}}), "Text:> ")
	})
}

func TestStreamsFollowACrash(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		time.AfterFunc(time.Second, func() { w.Do(func() { w.Body("max").Crash() }) })
		var seen []core.EventType
		err := api.Events.Stream(t.Context(), w, justMax, func(e core.Event) bool {
			seen = append(seen, e.Type)
			return e.Type != core.EventStarted
		})
		want(t, fmt.Sprint(seen, err), string(core.EventDied), "<nil>")
		synctest.Wait() // an event goes out just before the state that it leads to
		want(t, ask(t, w, api.Wait, api.Waiting{Name: "max"}), "PID:101")
		want(t, ask(t, w, api.Watch, api.None{}), "Name:max")
		want(t, ask(t, w, api.Screen, api.Name{Name: "max"}), "> ")
		ask(t, w, api.Seen, api.Name{Name: "max"})
		want(t, string(w.View("max").State), "idle")
	})
}

func TestALaunchIsClaimedOnce(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		token := w.Record("max").Run.Body.Token
		want(t, ask(t, w, api.Claim, api.Name{Name: token}), "error: this launch is over")
		want(t, ask(t, w, api.Hook, api.Hooked{Token: "other"}), "error: no agent has this launch")
		ask(t, w, api.Hook, api.Hooked{Token: token, Hook: core.Hook{Event: core.HookStatus, Mode: core.ModePlan}})
		time.Sleep(time.Second)
		want(t, string(w.Record("max").Permission.Mode), "plan")
	})
}

func TestAHeldMessageArrivesOnceOrIsWithdrawn(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		name := api.Name{Name: "max"}
		ask(t, w, api.Stop, justMax)
		for _, text := range []string{"QUINCE", "regretted"} {
			want(t, ask(t, w, api.Hold, api.Message{Name: "max", Text: text}), "Held for max, because it is stopped")
		}
		want(t, ask(t, w, api.Withdraw, api.Message{Name: "max", Text: "regretted"}), "{}")
		w.PowerCut()
		w.StartGuard()
		want(t, ask(t, w, api.Queue, name), "[{Text:QUINCE Handed:false}]")
		ask(t, w, api.Start, justMax)
		time.Sleep(time.Minute)
		want(t, fmt.Sprint(w.Heard("QUINCE"), w.Heard("regretted")), "1 0")
		want(t, ask(t, w, api.Withdraw, api.Message{Name: "max", Text: "QUINCE"}), "error: ", "gone to the agent")
	})
}

func TestOnlyAPersonTypesAndOnlyIntoThatBody(t *testing.T) {
	withMax(t, func(t *testing.T, w *guardtest.World) {
		self := w.As("max")
		want(t, ask(t, self, api.Keys, api.Input{Name: "max", PID: 100, Text: "1"}), "error: only a person")
		want(t, ask(t, self, api.Hold, api.Message{Name: "max", Text: "/login"}), "error: only a person")
		want(t, ask(t, self, api.EndTurn, api.Name{Name: "max"}), "error: only a person")
		want(t, ask(t, w, api.EndTurn, api.Name{Name: "max"}), "error: ", "no turn")
		want(t, ask(t, w, api.Keys, api.Input{Name: "max", PID: 99, Text: "old"}), "error: ", "replaced")
		ask(t, w, api.Keys, api.Input{Name: "max", PID: 100, Text: "new"})
		want(t, ask(t, w, api.Screen, api.Name{Name: "max"}), "> new")
	})
}
