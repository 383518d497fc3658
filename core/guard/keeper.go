package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
)

// keeper keeps one agent.
type keeper struct {
	g     *Guard
	id    string
	poke  signal
	timer *time.Timer
	// shared is a copy of the record for other goroutines, under g.mu.
	shared core.Agent
	// exec is what the next launcher runs. It can be claimed once, so a launch cannot be repeated.
	exec atomic.Pointer[api.Exec]
	// polled is the last screen that the poller read.
	polled atomic.Pointer[polledScreen]
	// senders counts messages that wait to be typed, and speaking is held by the one whose turn it is.
	senders  atomic.Int32
	speaking chan struct{}
	copies   copies
	keys     keys
	handed   handed

	mu    sync.Mutex
	gone  bool
	agent core.Agent
	saved core.Agent
	ob    observe.Observer
	seen  core.Observation
	view  core.AgentView
	rings rings
	// awaited ends the wait for each process whose exit would change the plan.
	awaited map[core.Process]context.CancelFunc
	// asked is the last dialog that was read, and askedAt when it was first seen.
	asked   string
	askedAt time.Time
	// lastComposer is the last screen that showed the body's composer.
	lastComposer core.Screen
	leftover     leftover
	// branched identifies the divergence that was last saved.
	branched string
}

func newKeeper(g *Guard, a core.Agent) *keeper {
	k := &keeper{
		g: g, id: a.ID, poke: newSignal(), speaking: make(chan struct{}, 1), agent: a, saved: a.Clone(), shared: a.Clone(),
		ob: observe.Observer{World: g.World}, awaited: map[core.Process]context.CancelFunc{},
	}
	k.timer = time.AfterFunc(time.Hour, k.poke.raise)
	return k
}

// run converges once, calls looked, and then converges at every poke. Each pass has a goroutine
// of its own, whose deep stack is given back: a keeper at rest then costs a few kilobytes.
func (k *keeper) run(looked func()) {
	looked = sync.OnceFunc(looked)
	for ended := make(chan error); ; {
		go func() { ended <- k.do(func() error { k.converge(noMore); return nil }) }()
		err := <-ended
		looked()
		if err != nil && !errors.Is(err, errFault) {
			return
		}
		select {
		case <-k.poke:
		case <-k.g.ctx.Done():
			return
		}
	}
}

var errFault = errors.New("the guard failed on it")

// do runs work with the agent to itself. A fault in it costs this agent one pass, and the others nothing.
func (k *keeper) do(work func() error) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.gone {
		return fmt.Errorf("%s has been removed, or the guard is stopping", k.agent.Name)
	}
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a keeper failed", "agent", k.agent.Name, "fault", fault, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w; see %s", errFault, k.g.Home.GuardLog())
			k.ob = observe.Observer{World: k.g.World} // what it had read may not have been learned
			k.g.board.put(core.View(k.agent, core.Observation{}, core.Step{State: core.Unknown, Why: err.Error()}))
		}
	}()
	return work()
}

// converge observes, plans and applies until there is nothing left to do for now.
func (k *keeper) converge(also observe.Also) {
	const mostSteps = 8
	step := core.Step{State: core.Unknown, Why: "it keeps changing", Again: time.Second}
	for range mostSteps {
		o := k.look(also)
		next := core.Plan(k.agent, o)
		also.Lineage = false
		if next.NeedsScreen && !also.Screen {
			also.Screen = true
		} else if !k.apply(&next, o) {
			step = next
			break
		}
	}
	k.settle(step)
}

// look observes until the observation fits the record, learning as it goes.
func (k *keeper) look(also observe.Also) core.Observation {
	a := &k.agent
	g := k.g
	for {
		basis := a.Basis()
		k.ob.Polled = (core.Screen{})
		if k.polled.Load() != nil && k.polled.Load().token == a.Run.Body.Token {
			k.ob.Polled = k.polled.Load().screen
		}
		k.ob.Keys = k.keys.typing()
		k.ob.Handed = append(k.ob.Handed, k.handed.take(a.Run.Body.Token)...)
		o := k.ob.Observe(g.ctx, *a, also)
		o.Watched = g.layoutOf(a.Spec.Tmux).Viewed(a.Run.Body.Pane)
		if g.ctx.Err() != nil { // a call that was cut short proves nothing
			return core.Observation{Presence: core.Doubtful, Doubt: "the guard is stopping"}
		}
		k.confirmRings(o)
		if o.CallerLeft && k.cancelHandover() == nil {
			o.CallerAlive = false
			o.Vacant = ""
			k.note("handover: the caller went to another conversation, so it is left running")
		}

		k.record(k.learn(o)...)
		k.noteDraft(o, o.Presence == core.Dead)
		k.noteTurns(o)
		k.seen = o
		if a.Basis() != basis {
			continue
		}
		if o.Split == core.Diverged {
			k.saveBranches()
		}
		return o
	}
}

// learn folds an observation into the record, whole or not at all.
func (k *keeper) learn(o core.Observation) []core.Event {
	k.g.mu.Lock()
	defer k.g.mu.Unlock()
	next := k.agent.Clone()
	events := next.Learn(o, k.g.ownerLocked)
	k.agent = next
	k.shared = next.Clone()
	k.ob.Learned()
	return events
}

// settle shows and stores the outcome of a pass, and arranges to be poked for the next.
func (k *keeper) settle(step core.Step) {
	a := &k.agent
	o := k.seen
	v := core.View(*a, o, step)
	program, _ := k.g.Kind(*a)
	again := sooner(k.removeLeftover(program), k.deliverRings(&v))
	k.publish(v)
	if b := a.Run.Body; v.State != core.Starting || !b.Ready.IsZero() || !b.Exists() && step.Do != core.Launch {
		k.g.gate.leave(k)
	}
	k.alert(v)
	k.nudge(v)
	_ = k.save() // the record is kept in memory, and tried again at the next pass
	k.watch()
	k.copyTranscript()

	again = sooner(again, step.Again)
	k.timer.Stop()
	if again > 0 {
		k.timer.Reset(again)
	}
}

func (k *keeper) publish(v core.AgentView) {
	switch old := k.view; {
	case old.State == v.State:
		v.Since = old.Since
	case old.State != "" || v.Since.IsZero():
		v.Since = core.At(k.g.Now())
	}
	if !k.agent.Installed() {
		k.g.board.remove(v.Name)
		return
	}
	// The state goes out first, since the first card reads the whole transcript.
	v.Twin = cmp.Or(k.view.Twin, core.TwinNone)
	k.g.board.put(v)
	v.Twin = k.ob.Card(k.agent, k.seen).Twin
	k.view = v
	k.g.board.put(v)
}

// save stores the record if it has changed.
func (k *keeper) save() error {
	if !reflect.DeepEqual(k.agent, k.saved) {
		if err := k.g.Store.Save(k.agent); err != nil {
			k.g.problem("disk", "Records cannot be saved, and are being kept in memory: "+rootCause(err).Error())
			return err
		}
		k.g.problem("disk", "")
		k.saved = k.agent.Clone()
	}
	k.share()
	k.ob.Stored()
	return nil
}

func (k *keeper) share() {
	k.g.mu.Lock()
	defer k.g.mu.Unlock()
	k.shared = k.agent.Clone()
}

// edit applies a person's request to the record. One that cannot be stored changes nothing.
func (k *keeper) edit(change func(*core.Agent)) error {
	before := k.agent.Clone()
	change(&k.agent)
	if err := k.save(); err != nil {
		k.agent = before
		k.share()
		k.g.Store.NoteUnsaved(before)
		return fmt.Errorf("nothing was changed, since the record of %s cannot be saved: %w", before.Name, err)
	}
	return nil
}

func (k *keeper) record(events ...core.Event) {
	for _, e := range events {
		if e.Type == core.EventAlert {
			k.g.alert(e)
			continue
		}
		if err := k.g.Store.Record(k.id, e); err != nil {
			slog.Warn("an event was not logged", "agent", e.Agent, "event", e.Text, "err", err)
		}
		k.g.board.emit(e)
	}
}

func (k *keeper) note(text string) { k.record(k.agent.Event(k.g.Now(), core.EventNote, text)) }

// noteTurns passes on what a finished turn, or a login, means for the rest of the guard.
func (k *keeper) noteTurns(o core.Observation) {
	worked := o.Login
	for _, h := range o.Hooks {
		if h.Event == core.HookStop {
			k.g.chores.turnEnded()
			worked = h.At
		}
	}
	if o.Traits.Native && k.g.NoteLogin(claude.Account(claude.EnvOf(k.agent)), worked) {
		k.g.pokeWhere(func(a *core.Agent) bool { return a.Run.Turn.Trouble.State == core.NeedsLogin })
	}
}

// retire ends the keeper of an agent that has been forgotten.
func (k *keeper) retire() {
	k.gone = true
	k.timer.Stop()
	k.await(nil)
	k.watchKeys(core.Process{})
	k.rings.close()
	k.g.files.Set(k.id, nil)
	k.g.gate.leave(k)
	k.g.mu.Lock()
	delete(k.g.keepers, k.id)
	k.g.mu.Unlock()
	k.poke.raise()
}

// sooner returns the shorter of two waits, of which zero means none.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
