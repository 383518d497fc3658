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
	"syscall"
	"time"

	"waterbear/core"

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
	old := w.owners[owner]
	var kept, added []*subscription
	for _, path := range paths {
		if i := slices.IndexFunc(old, func(s *subscription) bool { return s.path == path }); i >= 0 {
			kept = append(kept, old[i])
		} else if path != "" {
			s := &subscription{path: path, call: call}
			w.arm(s)
			kept = append(kept, s)
			added = append(added, s)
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
	w.mu.Unlock()
	for _, s := range added {
		s.call(s.path)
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

// arm watches the nearest thing that exists, and looks again in case more was made meanwhile.
func (w *Watcher) arm(s *subscription) {
	if w.fs == nil {
		w.refuse(s, errors.New("the kernel has no queue left"))
		return
	}
	for range 32 {
		at := nearest(s.path)
		if at != s.path && w.polls {
			w.disarm(s)
			if !s.polling {
				w.poll(s)
			}
			return
		}
		if at != s.at {
			w.disarm(s)
			s.at = at
			w.armed[at] = append(w.armed[at], s)
		}
		err := w.fs.Add(at) // any other failure is mended at the guard's slow tick
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
			w.refuse(s, errors.New("the kernel has no watches left"))
			return
		}
		delete(w.refused, s)
		if nearest(s.path) == at {
			return
		}
	}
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
				w.arm(s)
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

// poll looks for a missing path until it appears or is no longer wanted.
func (w *Watcher) poll(s *subscription) {
	s.polling = true
	time.AfterFunc(time.Second, func() {
		w.mu.Lock()
		s.polling = false
		if !s.dropped {
			w.arm(s)
		}
		appeared := s.at == s.path
		w.mu.Unlock()
		if appeared {
			s.call(s.path)
		}
	})
}

func (w *Watcher) dispatch(event fsnotify.Event) {
	var calls []func()
	w.mu.Lock()
	for _, s := range slices.Concat(w.armed[event.Name], w.armed[filepath.Dir(event.Name)]) {
		changed := event.Name
		waiting := s.at != s.path
		if waiting && event.Op == fsnotify.Write {
			continue
		}
		replaced := event.Name == s.path && event.Op != fsnotify.Write
		if waiting || replaced {
			if event.Name == s.path && !waiting {
				_ = w.fs.Remove(s.path) // the name may now be another file's
			}
			w.arm(s)
			changed = s.path
			if waiting && s.at != s.path {
				continue
			}
		}
		calls = append(calls, func() { s.call(changed) })
	}
	w.mu.Unlock()
	for _, call := range calls {
		call()
	}
}

// WithTarget lists a path and, if it leads through a link, where that is.
func WithTarget(path string) []string {
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return []string{path, target}
	}
	return []string{path}
}
