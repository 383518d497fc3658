package guard_test

import (
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

var justMax = api.Names{Names: []string{"max"}}

func TestAFaultInOneKeeperLosesNoHookAndHurtsNoOther(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		docs := w.Install("docs")
		var cleared string
		w.Do(func() {
			w.Panic = "max"
			w.Body("max").Clear()
			cleared = w.Body("max").Conversation
			w.Body("docs").Crash()
		})
		time.Sleep(5 * time.Second)
		if v := w.View("max"); v.State != core.Unknown || !strings.Contains(string(v.Detail), "guard.log") {
			t.Errorf("the fault is not shown: %s, %s", v.State, v.Detail)
		}
		if v := w.View("docs"); !v.State.AtPrompt() || string(v.SessionID) != docs {
			t.Errorf("the other agent is %s in %s", v.State, v.SessionID)
		}
		time.Sleep(time.Minute)
		if pin := w.Record("max").Pin.ID; pin != cleared {
			t.Errorf("the pin is %s, not %s", pin, cleared)
		}
	})
}

func TestAStuckKeeperHoldsUpNothingElse(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		w.Install("docs")
		stuck := make(chan struct{})
		defer close(stuck)
		w.KillGuard()
		w.Do(func() {
			w.Hang = "max"
			w.Stuck = stuck
			w.Body("docs").Crash()
		})
		w.StartGuard()
		time.Sleep(5 * time.Second)
		docs := w.View("docs").State
		hung := w.View("max").State
		if !docs.AtPrompt() || hung != core.Unknown {
			t.Errorf("docs is %s, and max is %s", docs, hung)
		}
		out, err := api.Stop.Call(t.Context(), w, justMax)
		if err != nil || out[0].OK || !strings.Contains(out[0].Lines[0], "nothing was changed") {
			t.Errorf("got %v, %v", out, err)
		}
	})
}

func TestAStopThatCannotBeStoredChangesNothing(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		before := w.View("max")
		w.Do(func() { w.DiskFull = true })
		out, err := api.Stop.Call(t.Context(), w, justMax)
		time.Sleep(time.Minute)
		if err != nil || out[0].OK || w.View("max").PID != before.PID {
			t.Errorf("got %v, %v", out, err)
		}
	})
}

func TestALaunchThatWasNeverStoredComesBackNoWider(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		w.Do(func() {
			w.DiskFull = true
			w.Body("max").Crash()
		})
		time.Sleep(5 * time.Second)
		w.KillGuard()
		w.Do(func() { w.Body("max").ShiftTab(core.ModeAcceptEdits) })
		w.PowerCut()
		w.StartGuard()
		time.Sleep(10 * time.Second)
		if v := w.View("max"); v.Mode != core.Text(core.ModeManual) || v.Narrowed != core.Text(core.ModeAuto) {
			t.Errorf("it is in %s, narrowed from %q", v.Mode, v.Narrowed)
		}
	})
}

func TestAPersonHearsOfEachThingOnce(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		w.Do(func() { w.Body("max").Prompt(guardtest.Dangerous) })
		time.Sleep(time.Minute)
		w.KillGuard()
		w.StartGuard()
		time.Sleep(time.Minute)
		if alerts := w.Alerts(); len(alerts) != 1 || alerts[0].State != core.Blocked {
			t.Errorf("got %v", alerts)
		}
	})
}

func TestACrashLoopBacksOffAndAStartEndsThat(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		crashes := 0
		for range 6000 {
			w.Do(func() {
				if b := w.Body("max"); b != nil {
					b.Crash()
					crashes++
				}
			})
			time.Sleep(100 * time.Millisecond)
		}
		if v := w.View("max"); v.State != core.CrashLoop || crashes > 12 {
			t.Errorf("it is %s after %d crashes", v.State, crashes)
		}
		if out, err := api.Start.Call(t.Context(), w, justMax); err != nil || !out[0].State.AtPrompt() {
			t.Errorf("got %v, %v", out, err)
		}
	})
}

func TestARestartWhenIdleWaitsForADraft(t *testing.T) {
	guardtest.Run(t, 1, func(t *testing.T, w *guardtest.World) {
		w.Install("max")
		before := w.View("max")
		w.Do(func() { w.Body("max").Draft = "half a thought" })
		out, err := api.Restart.Call(t.Context(), w, api.Names{All: true, WhenIdle: true})
		time.Sleep(time.Hour)
		if err != nil || w.View("max").PID != before.PID || len(w.Drafts()) > 0 {
			t.Fatalf("it did not wait: %v, %v", out, err)
		}
		w.Do(func() { w.Body("max").Draft = "" })
		time.Sleep(10 * time.Second)
		if w.View("max").PID == before.PID {
			t.Error("it was not restarted once the draft had gone")
		}
	})
}
