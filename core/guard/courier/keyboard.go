// Package courier gets text into a body, and a person's drafts out of it. core decides when.
package courier

import (
	"context"
	"sync"
	"time"

	"waterbear/core"
)

// Terminal is a body's pane. Its methods may be called while the keeper is looking at the agent.
type Terminal interface {
	Traits(a core.Agent) core.Traits
	// Screen is not Read if the pane cannot be read, or is no longer this body's.
	Screen(ctx context.Context, a core.Agent) core.Screen
	// Report is what the program says of itself now.
	Report(ctx context.Context, a core.Agent, s core.Screen) core.Report
	// Dialog reads a question with numbered choices. salt tells it from the same one asked again.
	Dialog(ctx context.Context, a core.Agent, salt string) (core.Dialog, bool)
	Keys(a core.Agent) core.ComposerKeys
	// Text is what to paste for a message.
	Text(a core.Agent, message string, command bool) string
	Paste(ctx context.Context, a core.Agent, text string) error
	// Type sends bytes, and Press a key as tmux names it.
	Type(ctx context.Context, a core.Agent, keys string) error
	Press(ctx context.Context, a core.Agent, key string) error
	// Interrupts reports whether a key can end a turn, and CheckKey whether it could change permissions.
	Interrupts(a core.Agent, key string) bool
	CheckKey(a core.Agent, key, screen string) error
	// SaveDraft replaces a file that it has written or, given none, writes a new one.
	SaveDraft(a core.Agent, file, text string) (string, error)
}

// Keyboard lets one job at a time type into an agent, and remembers what outlasts a job.
type Keyboard struct {
	terminal Terminal
	released func()
	taken    chan struct{}

	mu sync.Mutex
	memory
	// cancel ends the job in hand.
	cancel context.CancelFunc
}

// memory is what is known of one body's composer.
type memory struct {
	token string
	// composer is the last screen that showed it.
	composer core.Screen
	// draftsSaved is when they were looked for. If the body is not ended at once, there may be more.
	draftsSaved time.Time
	leftover    leftover
	// asked is the last dialog that was read, and askedAt when it was first seen.
	asked   string
	askedAt time.Time
}

// Job is work at the keyboard. It returns what is left to do on the keeper's turn.
type Job func(*Typist) (finish func())

// NewKeyboard returns a free keyboard, which calls released whenever it is free again.
func NewKeyboard(t Terminal, released func()) *Keyboard {
	return &Keyboard{terminal: t, released: released, taken: make(chan struct{}, 1), cancel: func() {}}
}

// Take waits for the keyboard.
func (k *Keyboard) Take(ctx context.Context) error {
	select {
	case k.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// TryTake takes the keyboard if it is free.
func (k *Keyboard) TryTake() bool {
	select {
	case k.taken <- struct{}{}:
		return true
	default:
		return false
	}
}

// Release frees the keyboard.
func (k *Keyboard) Release() {
	k.mu.Lock()
	k.cancel()
	k.mu.Unlock()
	<-k.taken
	k.released()
}

// Typist is for the job that has taken the keyboard. It gives up when the body ends.
func (k *Keyboard) Typist(ctx context.Context, a core.Agent) *Typist {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, k.cancel = context.WithCancel(ctx)
	return &Typist{ctx: ctx, keyboard: k, terminal: k.terminal, agent: a, traits: k.terminal.Traits(a)}
}

// Observe notes what the composer shows, and returns what the plan needs to know.
func (k *Keyboard) Observe(a core.Agent, o core.Observation) core.Keyboard {
	k.mu.Lock()
	defer k.mu.Unlock()
	if token := a.Run.Body.Token; token != k.token {
		k.memory = memory{token: token}
	}
	if o.Screen.Composer != core.NoComposer {
		k.composer = o.Screen
	} else if o.Report.Menu && core.VoiceOf(k.composer.Draft.Text) == core.VoiceCommand {
		k.composer.Composer = core.EmptyComposer // the draft was the command that opened the menu
		k.composer.Draft = core.DraftView{}
	}
	return core.Keyboard{Busy: len(k.taken) > 0, DraftsSaved: time.Since(k.draftsSaved) < drawTime, Leftover: k.leftover.due}
}

// BodyEnded ends the job in hand, and saves a draft that a crash has cut off.
func (k *Keyboard) BodyEnded(a core.Agent) (saved Saved) {
	k.mu.Lock()
	k.cancel()
	last := k.memory
	k.memory = memory{}
	k.mu.Unlock()
	ours := last.leftover.on(last.composer)
	if a.Run.Last.Crash() && last.composer.Composer == core.Draft && !ours {
		saved.add(k.terminal, a, last.composer.Draft.Text)
	}
	return saved
}

// remember changes what is known of a body, unless another has replaced it.
func (k *Keyboard) remember(a core.Agent, change func(*memory)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if a.Run.Body.Token == k.token {
		change(&k.memory)
	}
}

func (k *Keyboard) recall() memory {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.memory
}
