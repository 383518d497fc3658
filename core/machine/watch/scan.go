package watch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
)

// scanEvery is the time between looks at paths that the kernel will not watch.
const scanEvery = 500 * time.Millisecond

func (w *Watcher) refuse(s *subscription, cause error) {
	now := stamps(s.path)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refused[s] == nil && !s.dropped {
		w.refused[s] = now
	}
	if !w.scanning {
		w.scanning = true
		go w.scan(cause)
	}
}

// stamps describes a file or, for a folder, each file in it.
func stamps(path string) map[string]string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return map[string]string{path: home.Stamp(path)}
	}
	all := map[string]string{}
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		all[file] = home.Stamp(file)
	}
	return all
}

func (w *Watcher) scan(cause error) {
	w.slowed(cause)
	for {
		select {
		case <-w.done:
			return
		case <-time.After(scanEvery):
		}
		w.mu.Lock()
		refused := slices.Collect(maps.Keys(w.refused))
		w.scanning = len(refused) > 0
		w.mu.Unlock()
		if len(refused) == 0 {
			w.slowed(nil)
			return
		}
		for _, s := range refused {
			if s.comparing.CompareAndSwap(false, true) {
				parallel.Go("looking for a change to a file", func() { w.compare(s) })
			}
		}
	}
}

func (w *Watcher) compare(s *subscription) {
	defer s.comparing.Store(false)
	now := stamps(s.path)
	w.mu.Lock()
	before, wanted := w.refused[s]
	if wanted {
		w.refused[s] = now
	}
	w.mu.Unlock()
	for file := range before {
		if _, there := now[file]; !there {
			s.call(file)
		}
	}
	for file, stamp := range now {
		if wanted && before[file] != stamp {
			s.call(file)
		}
	}
}
