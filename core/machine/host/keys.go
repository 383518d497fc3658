package host

import (
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
)

// keys watches for a person's typing in one body.
type keys struct {
	// process is the one that is watched, until stop is called.
	process core.Process
	stop    func()

	mu   sync.Mutex
	seen observe.Typing
	// oursUntil is until when what the body reads is put down to our own typing.
	oursUntil time.Time
}

func (h *Host) watchKeys(body core.Process) {
	w := &h.keys
	if w.process == body {
		return
	}
	if w.stop != nil {
		w.stop()
	}
	w.stop = nil
	w.process = core.Process{}
	var watched bool
	// A process that tmux has only just forked still reads /dev/null. The next look tries again.
	if proc.TerminalOf(body.PID) != "" {
		w.process = body
		w.stop, watched = h.m.terminals.Watch(body.PID, func() {
			if w.pressed(h.m.Now()) {
				h.poke()
			}
		})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = observe.Typing{Watched: watched}
}

func (w *keys) pressed(now time.Time) (byPerson bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Now().Before(w.oursUntil) {
		return false
	}
	w.seen.Last = now
	return true
}

// ours notes that we are about to type.
func (w *keys) ours() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.oursUntil = time.Now().Add(100 * time.Millisecond)
}

func (w *keys) typing() observe.Typing {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}
