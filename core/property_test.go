package core

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// world is a model of a machine, against which the planner is played.
type world struct {
	t       *rapid.T
	a       Agent
	o       Observation
	bodies  int
	serial  int
	stored  map[string]bool
	pins    []string
	holding bool
}

// converge runs the guard's loop, and returns what it did.
func (w *world) converge() (did []Action) {
	for range 10 {
		w.o.Stored = NotStored
		if w.stored[w.a.Pin.ID] {
			w.o.Stored = Resumable
		}
		basis := basisOf(w.a)
		w.a.Learn(w.o, nobody)
		w.o.Hooks = nil
		if w.o.Presence == Dead {
			w.o.Presence = Absent
			w.o.Report = Report{}
		}
		if basisOf(w.a) != basis {
			continue
		}
		step := Plan(w.a, w.o)
		if step.Do == Hold {
			return did
		}
		did = append(did, step.Do)
		w.apply(step)
	}
	w.t.Fatalf("converging does not end: %v", did)
	return nil
}

func (w *world) apply(step Step) {
	if step.Do == ClosePane {
		w.a.ClosedPane()
		return
	}
	if step.Do != StartBody {
		w.a.SignalledBody(step.Restart, w.o.Now)
		w.die()
		return
	}
	s := step.Start
	w.bodies++
	another := !s.Resume || s.Conversation != w.a.Pin.ID
	switch {
	case w.bodies > 1 || w.holding:
		w.t.Fatal("two processes hold one conversation")
	case w.a.Pin.Spoken && another:
		w.t.Fatal("a conversation was swapped")
	case w.a.Permission.Mode != "" && s.Mode.Wider(w.a.Permission.Mode):
		w.t.Fatal("the mode was widened")
	}
	w.serial++
	if s.Conversation == "" {
		s.Conversation = fmt.Sprint("minted", w.serial)
	}
	w.a.Launching(Launch{Start: s, Token: fmt.Sprint(w.serial)}, w.o)
	w.a.Launched(Process{PID: w.serial})
	w.o.Presence = Alive
	w.o.Report = Report{State: Idle, Conversation: s.Conversation}
}

func (w *world) die() {
	if w.o.Presence == Alive {
		w.bodies--
		w.o.Presence = Dead
		w.o.Exit = Exit{Pane: true, Signal: 9}
	}
}

func (w *world) happen(what int) {
	switch alive := w.o.Presence == Alive; what {
	case 0:
		w.die()
	case 1:
		w.o.Now = w.o.Now.Add(time.Duration(rapid.IntRange(-600, 600).Draw(w.t, "seconds")) * time.Second)
	case 2:
		w.a.Want = WantStopped
	case 3:
		w.a.Ask()
	case 4:
		if alive {
			w.a.Todo.Restart = Restart{Why: ReasonAsked, Now: rapid.Bool().Draw(w.t, "now")}
		}
	case 5:
		w.serial++
		if alive {
			w.o.Report.Conversation = fmt.Sprint("cleared", w.serial)
		}
	case 6:
		if alive {
			w.stored[w.o.Report.Conversation] = true
			w.o.Tail.LastPrompt = "prompt"
			w.o.Hooks = []Hook{{Event: HookStop, Mode: rapid.SampledFrom(Modes).Draw(w.t, "mode")}}
		}
	case 7:
		w.stored[w.a.Pin.ID] = false
	case 8:
		w.holding = !w.holding
		w.o.Holders.Value = nil
		if w.holding {
			w.o.Holders.Value = holder("cli", Idle)
		}
	case 9:
		w.o.Offline = !w.o.Offline
	}
}

func playThePlanner(t *rapid.T) {
	w := &world{t: t, stored: map[string]bool{}, a: Agent{Want: WantRunning}}
	w.o = Observation{Now: epoch, Traits: native, NoRemote: "key", Screen: Screen{Read: true, Composer: EmptyComposer}}
	for _, what := range rapid.SliceOfN(rapid.IntRange(0, 9), 1, 60).Draw(t, "events") {
		w.happen(what)
		w.converge()
		before := w.a.Clone()
		if did := w.converge(); len(did) > 0 || !reflect.DeepEqual(before, w.a.Clone()) {
			t.Fatalf("converging twice did something: %v\n%+v\n%+v", did, before, w.a)
		}
		w.pins = append(w.pins, w.a.Pin.ID)
		for _, id := range w.pins {
			if id != "" && id != w.a.Pin.ID && !slices.ContainsFunc(w.a.Earlier, func(p Pin) bool { return p.ID == id }) {
				t.Fatalf("the pin %s was not kept", id)
			}
		}
	}
}

func TestPlannerKeepsItsPromises(t *testing.T) { rapid.Check(t, playThePlanner) }

func FuzzPlanner(f *testing.F) { f.Fuzz(rapid.MakeFuzz(playThePlanner)) }
