package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/guard/courier"
	"waterbear/core/machine/wake"
)

// Keeper runs one agent's loop. Others reach the agent only by handing it work, so it needs no lock.
type Keeper struct {
	// Senders are the messages that wait to be typed.
	Senders courier.Line
	Replies courier.Replies
	News    News

	g        *Guard
	machine  Machine
	keyboard *courier.Keyboard
	poke     wake.Signal
	requests chan request
	// looked is closed after the first pass, and gone after the last.
	looked, gone chan struct{}
	sight        atomic.Pointer[core.Sight]
	// exec is what the next launcher runs. It can be claimed once, so a launch cannot be repeated.
	exec atomic.Pointer[core.Exec]
	loop *Loop
	// busy is when the work in progress began, or nil.
	busy atomic.Pointer[time.Time]
}

type request struct {
	work func(*Loop) error
	done chan error
}

func newKeeper(g *Guard, a core.Agent) *Keeper {
	k := &Keeper{g: g, poke: wake.New(), requests: make(chan request), looked: make(chan struct{}), gone: make(chan struct{})}
	k.machine = g.Open(a, k.Poke)
	k.keyboard = courier.NewKeyboard(k.machine, k.Poke)
	k.sight.Store(&core.Sight{Agent: a.Clone()})
	k.loop = newLoop(k, a)
	return k
}

// Poke has the agent looked at soon.
func (k *Keeper) Poke() { k.poke.Raise() }

// Sight is the agent as the last pass left it.
func (k *Keeper) Sight() core.Sight { return *k.sight.Load() }

// Claim hands a launcher its command. A pane that tmux-resurrect or a person runs again gets none.
func (k *Keeper) Claim() (core.Exec, bool) {
	if exec := k.exec.Swap(nil); exec != nil {
		return *exec, true
	}
	return core.Exec{}, false
}

// Hand takes a hook that could not be stored. It does not wait for the loop, which may be waiting for the body.
func (k *Keeper) Hand(token string, h core.Hook) {
	k.machine.Hand(token, h)
	k.Poke()
}

func (k *Keeper) run() {
	defer close(k.gone)
	converge := func(l *Loop) error {
		if k.g.ctx.Err() == nil {
			l.Converge()
		}
		return nil
	}
	_ = k.perform(converge) // a fault is logged and shown
	close(k.looked)
	for !k.loop.retired {
		select {
		case <-k.g.ctx.Done():
			return
		case <-k.poke:
			_ = k.perform(converge)
		case r := <-k.requests:
			r.done <- k.perform(r.work)
		}
	}
}

// perform gives work a goroutine of its own, whose deep stack is given back: a keeper at rest then
// costs a few kilobytes. A fault in it costs this agent one pass, and the others nothing.
func (k *Keeper) perform(work func(*Loop) error) error {
	k.busy.Store(new(time.Now()))
	defer k.busy.Store(nil)
	done := make(chan error)
	go func() { done <- k.contain(func() error { return work(k.loop) }) }()
	err := <-done
	if errors.Is(err, errFault) {
		k.machine.Reset() // what it had read may not have been learned
		k.g.Board.Put(core.Unobserved(k.loop.agent, err.Error()))
	}
	return err
}

// checkProgress keeps a look that never ends from leaving the agent's last state on show.
func (k *Keeper) checkProgress() {
	const longest = 25 * time.Second
	a := k.Sight().Agent
	if began := k.busy.Load(); began != nil && time.Since(*began) > longest && a.Installed() {
		k.g.Board.Put(core.Unobserved(a, "the guard's last look at it has not finished"))
	}
}

var errFault = errors.New("the guard failed on it")

func (k *Keeper) contain(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a keeper failed", "agent", k.Sight().Agent.Name, "fault", fault, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w; see %s", errFault, k.g.Log)
		}
	}()
	return work()
}

// stuckTime is how long a request waits for a keeper to finish what it is doing.
const stuckTime = time.Minute

// Do runs work between two passes. Once begun, it is finished whatever becomes of ctx.
func (k *Keeper) Do(ctx context.Context, work func(*Loop) error) error {
	r := request{work, make(chan error, 1)}
	stuck := time.NewTimer(stuckTime)
	defer stuck.Stop()
	name := k.Sight().Agent.Name
	select {
	case k.requests <- r:
		return <-r.done
	case <-k.gone:
		return fmt.Errorf("%s has been removed, or the guard is stopping", name)
	case <-stuck.C:
		return fmt.Errorf("nothing was changed, since the guard's last look at %s has not finished; see %s", name, k.g.Log)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Type runs a job that reads the body's screen and types into it, if admit allows that. It runs
// beside the loop, which goes on watching the body and does not end it meanwhile.
func (k *Keeper) Type(ctx context.Context, admit func(*Loop) error, job func(*courier.Typist) error) error {
	if err := k.keyboard.Take(ctx); err != nil {
		return err
	}
	defer k.keyboard.Release()
	var typist *courier.Typist
	err := k.Do(ctx, func(l *Loop) error {
		l.Converge()
		typist = l.typist()
		return admit(l)
	})
	if err != nil {
		return err
	}
	return k.contain(func() error { return job(typist) })
}
