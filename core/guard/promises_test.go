package guard_test

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/guardtest"
)

var seeds = flag.Uint64("seeds", usualSeeds(), "how many fault sequences to play")

// usualSeeds is lower under the race detector, which makes each take ten times as long.
func usualSeeds() uint64 {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 200
	}
	return 2000
}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.NewTextHandler(io.Discard, nil)))
	os.Exit(m.Run())
}

// life is one sequence of accidents and requests. The world checks the promises as it goes.
type life struct {
	t      *testing.T
	w      *guardtest.World
	random *rand.Rand
	// name is the agent that the present accident is about.
	name string
	// rings were accepted. One may be repeated if its receipt could not be stored.
	rings []string
	// queued were sent by a person during a turn.
	queued   []string
	diskFull bool
}

type accident struct {
	name   string
	happen func(*life)
}

// atPrompt is an accident that needs an idle body with an empty composer.
func atPrompt(do func(*life, *guardtest.Body)) func(*life) {
	return toBody(func(l *life, b *guardtest.Body) {
		if b.State == core.Idle && b.Draft == "" && !b.Frozen {
			do(l, b)
		}
	})
}

func toBody(do func(*life, *guardtest.Body)) func(*life) {
	return func(l *life) {
		l.w.Do(func() {
			if b := l.w.Body(l.name); b != nil {
				do(l, b)
			}
		})
	}
}

func toMachine(do func(*life)) func(*life) {
	return func(l *life) { l.w.Do(func() { do(l) }) }
}

// order does not wait for its outcome, so that the next accident can come in between.
func order(m api.Method[api.Names, []api.Outcome], whenIdle bool) func(*life) {
	return func(l *life) {
		names := api.Names{Names: []string{l.name}, WhenIdle: whenIdle}
		go func() { _, _ = m.Call(l.t.Context(), l.w, names) }()
	}
}

var accidents = []accident{
	{"a crash", toBody(func(_ *life, b *guardtest.Body) { b.Crash() })},
	{"the pane is lost", toBody(func(_ *life, b *guardtest.Body) { b.LosePane() })},
	{"it ignores SIGTERM", toBody(func(_ *life, b *guardtest.Body) { b.Deaf = true })},
	{"it freezes", atPrompt(func(_ *life, b *guardtest.Body) { b.Frozen = true })},
	{"a person tidies up", toBody(func(_ *life, b *guardtest.Body) { tidy(b) })},
	{"/exit", atPrompt(func(_ *life, b *guardtest.Body) { b.Quit() })},
	{"/clear", atPrompt(func(_ *life, b *guardtest.Body) { b.Clear() })},
	{"a prompt", atPrompt(func(_ *life, b *guardtest.Body) { b.Prompt("work") })},
	{"a dialog", atPrompt(func(_ *life, b *guardtest.Body) { b.Prompt(guardtest.Dangerous) })},
	{"a background job", atPrompt(func(_ *life, b *guardtest.Body) { b.Prompt(guardtest.Background) })},
	{"a wake-up", atPrompt(func(_ *life, b *guardtest.Body) { b.Prompt(guardtest.Loop) })},
	{"Ctrl+Z", atPrompt(func(_ *life, b *guardtest.Body) { b.Suspend() })},
	{"it swells", toBody(func(_ *life, b *guardtest.Body) { b.RSS = 5 << 30 })},
	{"the API is overloaded", toMachine(func(l *life) { l.w.APIError = "API Error: 529 Overloaded" })},
	{"a draft", atPrompt(func(l *life, b *guardtest.Body) { b.Draft = l.words() })},
	{"a message during a turn", toBody(func(l *life, b *guardtest.Body) {
		if b.State == core.Idle && b.Draft == "" && !b.Frozen {
			b.Prompt("work")
		}
		if b.State == core.Working {
			l.queued = append(l.queued, l.words())
			b.Queue(l.queued[len(l.queued)-1])
		}
	})},
	{"a session cannot be read", toMachine(func(l *life) { l.w.NoRegistry = true })},
	{"Shift+Tab", atPrompt(func(l *life, b *guardtest.Body) {
		modes := []core.Mode{core.ModePlan, core.ModeManual, core.ModeAcceptEdits, core.ModeAuto}
		b.ShiftTab(modes[l.random.IntN(len(modes))])
	})},
	{"the transcript is deleted", func(l *life) {
		l.w.Do(func() {
			if b := l.w.Body(l.name); b != nil && b.State != "" {
				c := l.w.Conversation(b.Conversation)
				c.Lost = len(c.Prompts) > 0
			}
		})
	}},
	{"stop", order(api.Stop, false)},
	{"start", order(api.Start, false)},
	{"restart", order(api.Restart, false)},
	{"restart when idle", order(api.Restart, true)},
	{"converge", order(api.Converge, false)},
	{"restore", order(api.Recover, false)},
	{"send", func(l *life) {
		message := api.Message{Name: l.name, Text: l.words(), Wait: true, Timeout: 20}
		go func() { _, _ = api.Send.Call(l.t.Context(), l.w, message) }()
	}},
	{"ring", func(l *life) {
		text := l.words()
		if _, err := api.Ring.Call(l.t.Context(), l.w, api.Message{Name: l.name, Text: text}); err == nil {
			l.rings = append(l.rings, text)
		}
	}},
	{"the guard is killed", func(l *life) { l.w.KillGuard() }},
	{"the guard is about to be killed", toMachine(func(l *life) { l.w.Fuse = 1 + l.random.IntN(12) })},
	{"the guard has a fault", toMachine(func(l *life) { l.w.Panic = l.name })},
	{"a power cut", func(l *life) { l.w.PowerCut() }},
	{"the disk fills", toMachine(func(l *life) {
		l.w.DiskFull = true
		l.diskFull = true
	})},
	{"the network goes", toMachine(func(l *life) { l.w.Offline = true })},
	{"tmux hangs", toMachine(func(l *life) { l.w.TmuxDown = true })},
	{"the inbox refuses", toMachine(func(l *life) { l.w.NoInbox = true })},
	{"the machine recovers", toMachine(func(l *life) { l.w.Faults = guardtest.Faults{} })},
	{"the machine recovers", toMachine(func(l *life) { l.w.Faults = guardtest.Faults{} })},
}

// words are unlike any others, and have no ASCII in which they could differ.
func (l *life) words() string {
	letters := []rune("абвгдежзиклмн続止めてαβγ")
	words := make([]rune, 14)
	for i := range words {
		words[i] = letters[l.random.IntN(len(letters))]
	}
	return string(words)
}

func tidy(b *guardtest.Body) {
	b.Thaw()
	b.FinishJobs()
	b.Draft = ""
	if b.State == core.Blocked {
		b.Choose("2")
	}
}

var names = []string{"max", "docs"}

func (l *life) play() {
	gaps := []time.Duration{0, time.Millisecond, 30 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second, 5 * time.Second, 15 * time.Second}
	for range 20 {
		a := accidents[l.random.IntN(len(accidents))]
		l.name = names[l.random.IntN(4)/3] // most accidents meet each other on one agent
		l.w.Do(func() { l.w.Tell(l.name + ": " + a.name) })
		a.happen(l)
		time.Sleep(gaps[l.random.IntN(len(gaps))])
		if l.random.IntN(2) == 0 {
			l.w.StartGuard()
		}
	}
}

// heal ends every fault, and gives the guard the time of its longest back-off.
func (l *life) heal() {
	l.w.Do(func() {
		l.w.Tell("all is well again")
		l.w.Faults = guardtest.Faults{}
	})
	l.w.StartGuard()
	for range 6 {
		time.Sleep(time.Minute)
		for _, name := range names {
			l.name = name
			toBody(func(_ *life, b *guardtest.Body) { tidy(b) })(l)
		}
	}
}

func (l *life) check() {
	for _, name := range names {
		wanted := l.w.Record(name).Want == core.WantRunning
		id := l.w.Record(name).ID
		var alive bool
		l.w.Do(func() {
			alive = l.w.Body(name) != nil
			if !alive && l.w.Jobs(id) > 0 {
				l.t.Errorf("%s is stopped, and its commands still run", name)
			}
		})
		v := l.w.View(name)
		outOfWakes := v.State == core.Failed && len(l.w.Record(name).Run.Wakes) == 6
		leftToAPerson := v.State == core.Failed && v.Caution != ""
		resting := v.State.AtPrompt() || outOfWakes || leftToAPerson
		if alive != wanted || alive != resting {
			l.t.Errorf("%s is wanted: %t, alive: %t, and shown as %s: %s", name, wanted, alive, v.State, v.Detail)
		}
	}
	if _, err := api.Start.Call(l.t.Context(), l.w, api.Names{All: true}); err != nil {
		l.t.Error(err)
	}
	time.Sleep(time.Minute)
	for _, ring := range l.rings {
		times := l.w.Heard(ring)
		repeated := times > 1 && !l.diskFull
		if times == 0 || repeated {
			l.t.Errorf("%q arrived %d times", ring, times)
		}
	}
	for _, text := range l.queued {
		times := l.w.Heard(text)
		named := slices.ContainsFunc(l.w.Alerts(), func(e core.Event) bool { return strings.Contains(string(e.Text), text) })
		lost := times == 0 && !named
		repeated := times > 1 && !l.diskFull
		if lost || repeated {
			l.t.Errorf("%q, which was sent during a turn, arrived %d times", text, times)
		}
	}
	before := l.w.View("max")
	if _, err := api.Converge.Call(l.t.Context(), l.w, api.Names{All: true}); err != nil || l.w.View("max").PID != before.PID {
		l.t.Errorf("converging a healthy agent restarted it: %v", err)
	}
}

func TestThePromisesHoldThroughAnyAccidents(t *testing.T) {
	all := []uint64{2325, 8291, 8658, 10485, 20396, 23748, 24731, 25709, 27775, 47479, 48939} // rare orders of events, found by longer runs
	for seed := range *seeds {
		all = append(all, seed)
	}
	for _, seed := range all {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			guardtest.Run(t, seed, func(t *testing.T, w *guardtest.World) {
				for _, name := range names {
					w.Install(name)
				}
				l := life{t: t, w: w, random: rand.New(rand.NewPCG(seed, 2))}
				l.play()
				l.heal()
				l.check()
			})
		})
	}
}
