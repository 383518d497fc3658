package courier_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

func withMax(t *testing.T, prepare func(*guardtest.World, *guardtest.Body), play func(*testing.T, *guardtest.World)) {
	t.Helper()
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		w.Do(func() { prepare(w, w.Body("max")) })
		play(t, w)
	})
}

func body(w *guardtest.World) (b guardtest.Body) {
	w.Do(func() { b = *w.Body("max") })
	return b
}

func TestRingsArriveOnceAndInOrder(t *testing.T) {
	for name, prepare := range map[string]func(*guardtest.World, *guardtest.Body){
		"by the inbox":    func(*guardtest.World, *guardtest.Body) {},
		"typed":           func(w *guardtest.World, _ *guardtest.Body) { w.NoInbox = true },
		"in bypass mode":  func(w *guardtest.World, b *guardtest.Body) { w.BypassAllowed = true; b.ShiftTab(core.ModeBypass) },
		"while it sleeps": func(_ *guardtest.World, b *guardtest.Body) { b.Frozen = true },
	} {
		withMax(t, prepare, func(t *testing.T, w *guardtest.World) {
			rings := []string{"one", "two", "three"}
			for _, text := range rings {
				if _, err := api.Ring.Call(t.Context(), w, api.Message{Name: "max", Text: text}); err != nil {
					t.Fatal(err)
				}
			}
			time.Sleep(time.Minute)
			w.Do(func() { w.Body("max").Thaw() })
			time.Sleep(time.Minute)
			var heard []string
			w.Do(func() {
				for _, p := range w.Conversation(w.Body("max").Conversation).Prompts {
					if text, isRing := strings.CutPrefix(p.Text, core.RingPrefix); isRing {
						heard = append(heard, text)
					}
				}
			})
			if !slices.Equal(heard, rings) {
				t.Errorf("%s: got %q", name, heard)
			}
		})
	}
}

func TestAMessageToAFrozenBodyLeavesNoText(t *testing.T) {
	freeze := func(_ *guardtest.World, b *guardtest.Body) { b.Frozen = true }
	withMax(t, freeze, func(t *testing.T, w *guardtest.World) {
		_, err := api.Send.Call(t.Context(), w, api.Message{Name: "max", Text: "deploy"})
		w.Do(func() { w.Body("max").Thaw() })
		time.Sleep(time.Minute)
		if draft := body(w).Draft; err == nil || draft != "" || w.Heard("deploy") > 0 {
			t.Errorf("got %v, and the draft %q", err, draft)
		}
	})
}

func TestAStashedDraftStaysStashed(t *testing.T) {
	stash := func(_ *guardtest.World, b *guardtest.Body) { b.Stash = "mine" }
	withMax(t, stash, func(t *testing.T, w *guardtest.World) {
		_, err := api.Send.Call(t.Context(), w, api.Message{Name: "max", Text: "deploy", Wait: true})
		if b := body(w); err != nil || b.Stash != "mine" || b.Draft != "" {
			t.Errorf("got %v, the stash %q and the draft %q", err, b.Stash, b.Draft)
		}
	})
}

func TestAStopSavesBothDrafts(t *testing.T) {
	typeTwo := func(_ *guardtest.World, b *guardtest.Body) {
		b.Draft = "in view"
		b.Stash = "put aside"
	}
	withMax(t, typeTwo, func(t *testing.T, w *guardtest.World) {
		out, err := api.Stop.Call(t.Context(), w, api.Names{All: true})
		if err != nil || !slices.Contains(w.Drafts(), "in view\n\nput aside\n") || !strings.Contains(out[0].Lines[0], "is saved in") {
			t.Errorf("got %v, %v and %q", out, err, w.Drafts())
		}
	})
}

func TestAnAnswerReachesItsDialog(t *testing.T) {
	ask := func(_ *guardtest.World, b *guardtest.Body) { b.Prompt(guardtest.Dangerous) }
	withMax(t, ask, func(t *testing.T, w *guardtest.World) {
		time.Sleep(5 * time.Second)
		d, _ := api.Dialog.Call(t.Context(), w, api.Name{Name: "max"})
		if err := w.Answer(api.Choice{Name: "max", Dialog: d.ID, Choice: 1}); err != nil || body(w).Answered != "1" {
			t.Errorf("got %v", err)
		}
	})
}
