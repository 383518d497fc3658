// Package watch calls back when files change, including ones that do not exist yet or are
// deleted and made again. It never watches a tree: on macOS that costs a descriptor per file.
package watch

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/machine/parallel"

	"github.com/fsnotify/fsnotify"
)

// Watcher shares one kernel queue among any number of subscribers.
type Watcher struct {
	// fs is nil where the kernel has no queue left.
	fs *fsnotify.Watcher
	// slowed is told why paths are being polled, or nil once none is.
	slowed func(cause error)
	done   chan struct{}
	// polls is set where watching a folder opens every file in it. The nearest ancestor of a
	// missing path can be the home folder, parts of which macOS guards with a dialog.
	polls bool

	mu     sync.Mutex
	owners map[string][]*subscription
	// armed lists, for each path that the kernel watches, who is served by it.
	armed map[string][]*subscription
	// refused has those that the kernel would not watch, each with its files as they were last seen.
	refused  map[*subscription]map[string]string
	scanning bool
}

type subscription struct {
	path string
	// at is the path itself or, while that is missing, its nearest ancestor.
	at               string
	call             func(changed string)
	polling, dropped bool
	// arming is set while a goroutine looks for the path, and again has it look once more.
	arming, again bool
	// owed means that the subscriber is to be called after that look, even if the path is missing.
	owed bool
	// comparing is set while a path that the kernel will not watch is being looked at.
	comparing atomic.Bool
}

// New starts a Watcher.
func New(slowed func(cause error)) *Watcher {
	w := &Watcher{
		slowed: slowed, done: make(chan struct{}), polls: runtime.GOOS == core.MacOS,
		owners: map[string][]*subscription{}, armed: map[string][]*subscription{}, refused: map[*subscription]map[string]string{},
	}
	if fs, err := fsnotify.NewWatcher(); err == nil {
		w.fs = fs
		go w.run()
	}
	return w
}

// Close ends all watches.
func (w *Watcher) Close() error {
	close(w.done)
	if w.fs == nil {
		return nil
	}
	return w.fs.Close()
}

// Set replaces the paths that an owner watches. call must not block, and gets the file that
// changed: the path itself, or a file in it if it is a folder. A new path is called for once,
// in case it changed just before it was watched.
func (w *Watcher) Set(owner string, call func(changed string), paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.owners[owner]
	var kept []*subscription
	for _, path := range paths {
		if i := slices.IndexFunc(old, func(s *subscription) bool { return s.path == path }); i >= 0 {
			kept = append(kept, old[i])
		} else if path != "" {
			s := &subscription{path: path, call: call, owed: true}
			w.rearm(s)
			kept = append(kept, s)
		}
	}
	for _, s := range old {
		s.dropped = !slices.Contains(kept, s)
		if s.dropped {
			delete(w.refused, s)
			w.disarm(s)
		}
	}
	w.owners[owner] = kept
	if len(kept) == 0 {
		delete(w.owners, owner)
	}
}

func nearest(path string) string {
	for {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

// rearm has a subscription armed on a goroutine of its own. A path on a mount that hangs then
// holds up nothing else, since no file is looked at under the lock.
func (w *Watcher) rearm(s *subscription) {
	s.again = true
	if !s.arming {
		s.arming = true
		parallel.Go("watching a file", func() { w.armUntilSettled(s) })
	}
}

func (w *Watcher) armUntilSettled(s *subscription) {
	for w.takeTurn(s) {
		at := nearest(s.path)
		refusal := w.arm(s, at)
		if refusal != nil {
			w.refuse(s, refusal)
		}
		// More of the path may have been made before the watch was in place.
		if w.finishTurn(s, at, nearest(s.path)) {
			s.call(s.path)
		}
	}
}

func (w *Watcher) takeTurn(s *subscription) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.arming = s.again && !s.dropped
	s.again = false
	return s.arming
}

// finishTurn reports whether the subscriber should be called.
func (w *Watcher) finishTurn(s *subscription, armedAt, now string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now != armedAt {
		s.again = true
		return false
	}
	due := s.owed || armedAt == s.path
	s.owed = false
	return due && !s.dropped
}

// arm watches the nearest thing that exists, which has just answered. It returns why the kernel will not.
func (w *Watcher) arm(s *subscription, at string) (refusal error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case s.dropped:
		return nil
	case w.fs == nil:
		return errors.New("the kernel has no queue left")
	case at != s.path && w.polls:
		w.disarm(s)
		w.poll(s)
		return nil
	case at != s.at:
		w.disarm(s)
		s.at = at
		w.armed[at] = append(w.armed[at], s)
	}
	err := w.fs.Add(at) // any other failure is mended at the guard's slow tick
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
		return errors.New("the kernel has no watches left")
	}
	delete(w.refused, s)
	return nil
}

func (w *Watcher) disarm(s *subscription) {
	rest := slices.DeleteFunc(slices.Clone(w.armed[s.at]), func(other *subscription) bool { return other == s })
	w.armed[s.at] = rest
	if len(rest) == 0 {
		delete(w.armed, s.at)
		if s.at != "" {
			_ = w.fs.Remove(s.at)
		}
	}
	s.at = ""
}

// Rearm repairs watches whose events were missed.
func (w *Watcher) Rearm() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fs == nil {
		return
	}
	live := map[string]bool{}
	for _, path := range w.fs.WatchList() {
		live[path] = true
	}
	for _, subscriptions := range w.owners {
		for _, s := range subscriptions {
			if !live[s.path] || s.at != s.path {
				w.rearm(s)
			}
		}
	}
}

func (w *Watcher) run() {
	// fsnotify reports an error while it holds a lock that dispatch needs, so errors have their own reader.
	go func() {
		for err := range w.fs.Errors {
			slog.Debug("a file watch failed; the next tick repairs it", "err", err)
		}
	}()
	for event := range w.fs.Events {
		w.dispatch(event)
	}
}

// poll looks for a missing path again in a second.
func (w *Watcher) poll(s *subscription) {
	if s.polling {
		return
	}
	s.polling = true
	time.AfterFunc(time.Second, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.polling = false
		w.rearm(s)
	})
}

func (w *Watcher) dispatch(event fsnotify.Event) {
	for _, s := range w.concerned(event) {
		_ = parallel.Contain("handling a change to a file", func() { s.call(event.Name) }) // the fault is in the log
	}
}

// concerned lists the subscribers to call at once. Those whose path may have come or gone are called once they are armed again.
func (w *Watcher) concerned(event fsnotify.Event) (now []*subscription) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range slices.Concat(w.armed[event.Name], w.armed[filepath.Dir(event.Name)]) {
		waiting := s.at != s.path
		switch {
		case waiting && event.Op == fsnotify.Write:
		case waiting:
			w.rearm(s)
		case event.Name == s.path && event.Op != fsnotify.Write:
			_ = w.fs.Remove(s.path) // the name may now be another file's
			s.owed = true
			w.rearm(s)
		default:
			now = append(now, s)
		}
	}
	return now
}

// WithTarget lists a path and, if it leads through a link, where that is.
func WithTarget(path string) []string {
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return []string{path, target}
	}
	return []string{path}
}
