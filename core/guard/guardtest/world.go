// Package guardtest is a machine in memory, on which the real guard runs inside a synctest bubble.
// Its bodies act as Claude Code does, and it fails the test as soon as a promise is broken.
package guardtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
	"waterbear/core/guard/board"
	"waterbear/core/guard/requests"
)

// World is one machine. All of it is under one lock.
type World struct {
	t  *testing.T
	mu sync.Mutex
	// pace draws the delays, so that each seed has its own timing.
	pace *rand.Rand
	Faults
	// BypassAllowed is the setting that puts bypassPermissions within reach.
	BypassAllowed bool

	disk          disk
	bodies        []*Body
	jobs          []*job
	conversations map[string]*Conversation
	boot, serial  int
	guard         *process
	alerts        []core.Event
	story         []string
	// pasted has the texts that the guard has put into a composer, and so may erase.
	pasted map[string]bool
	// everFull is set once something could not be stored. A guard that is killed then can only have named it in an alert.
	everFull bool
	// choice is the key that a person is answering a dialog with.
	choice string
}

// Faults are what is wrong with the machine. Change them inside Do.
type Faults struct {
	DiskFull, Offline, TmuxDown, NoInbox bool
	// NoRegistry means that another session has an entry that cannot be read.
	NoRegistry bool
	// APIError fails every turn.
	APIError string
	// Panic is the agent on which the guard's next look fails, and Stuck holds up looks at Hang.
	Panic, Hang string
	Stuck       chan struct{}
	// Fuse kills the guard just before its next effect of this number, counting from 1.
	Fuse int
}

// process is one run of the guard.
type process struct {
	server *api.Server
	ctx    context.Context //nolint:containedctx // it is the process's lifetime
	kill   context.CancelFunc
	// pokes has each agent's keeper, by id.
	pokes map[string]func()
}

func (p *process) dead() bool { return p.ctx.Err() != nil }

// Run plays a test on a new machine with a guard, in virtual time.
func Run(t *testing.T, seed uint64, play func(*testing.T, *World)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &World{t: t, pace: rand.New(rand.NewPCG(seed, 1)), disk: newDisk(), conversations: map[string]*Conversation{}, pasted: map[string]bool{}}
		defer func() {
			w.PowerCut()
			time.Sleep(2 * time.Minute) // whatever still waits runs out
			if t.Failed() {
				t.Logf("seed %d:\n%s", seed, strings.Join(w.story, "\n"))
			}
		}()
		w.StartGuard()
		play(t, w)
	})
}

// Do changes or reads the world.
func (w *World) Do(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// Tell adds a line to what is printed if the test fails. Use it inside Do.
func (w *World) Tell(line string) {
	w.story = append(w.story, time.Now().Format("04:05.000 ")+line)
}

func (w *World) broken(promise string) {
	w.Tell("BROKEN: " + promise)
	w.t.Error(promise)
}

// soon does something after up to this long, unless the body has died.
func (w *World) soon(b *Body, longest time.Duration, do func()) {
	time.AfterFunc(time.Millisecond+time.Duration(w.pace.Int64N(int64(longest))), func() {
		w.Do(func() {
			if b.alive {
				do()
				w.poke(b.agent)
			}
		})
	})
}

func (w *World) poke(id string) {
	if poke := w.guard.pokes[id]; poke != nil {
		poke()
	}
}

// effect makes a change for a guard, unless it has been killed or is killed now.
func (w *World) effect(p *process, do func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !p.dead() && w.Fuse > 0 {
		w.Fuse--
		if w.Fuse == 0 {
			w.Tell("the guard is killed in the middle of its work")
			p.kill()
		}
	}
	if p.dead() {
		return p.ctx.Err()
	}
	return do()
}

func (w *World) newID() string {
	w.serial++
	return fmt.Sprintf("%08x-0000-4000-8000-000000000000", w.serial)
}

// StartGuard starts one, unless one runs.
func (w *World) StartGuard() {
	p := &process{pokes: map[string]func(){}}
	p.ctx, p.kill = context.WithCancel(w.t.Context())
	w.mu.Lock()
	running := w.guard != nil && !w.guard.dead()
	if !running {
		w.guard = p
	}
	w.mu.Unlock()
	if running {
		return
	}
	notify := func(e core.Event) { w.Do(func() { w.alerts = append(w.alerts, e) }) }
	g, err := guard.Start(p.ctx, guard.Options{
		Store: store{w, p}, Board: board.New(time.Now, notify), Now: time.Now, TurnEnded: func() {}, Log: "guard.log",
		Open: func(a core.Agent, poke func()) guard.Machine {
			w.Do(func() { p.pokes[a.ID] = poke })
			return &machine{w: w, p: p, id: a.ID}
		},
	})
	if err != nil {
		w.t.Fatal(err)
	}
	w.Do(func() { p.server = requests.Server(g, host{w}) })
	go func() {
		for !p.dead() {
			time.Sleep(30 * time.Second)
			g.Tick(true)
		}
	}()
}

// KillGuard ends the guard with no chance to save anything.
func (w *World) KillGuard() { w.Do(func() { w.guard.kill() }) }

// PowerCut ends the guard and every body at once.
func (w *World) PowerCut() {
	w.Do(func() {
		w.guard.kill()
		w.boot++
		for _, b := range w.bodies {
			b.alive = false
			b.pane = false
		}
	})
}

// Alerts is what a person has been notified of.
func (w *World) Alerts() (alerts []core.Event) {
	w.Do(func() { alerts = append(alerts, w.alerts...) })
	return alerts
}
