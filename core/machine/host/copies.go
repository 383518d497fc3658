package host

import (
	"log/slog"
	"maps"
	"slices"
	"sync"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// copies keeps an agent's copies of its conversations current, off the keeper's own goroutine.
type copies struct {
	backup.Copier
	busy sync.WaitGroup

	mu sync.Mutex
	// stamps has each transcript as it was when a copy was last begun.
	stamps map[string]string
	// waiting maps transcripts to their copies.
	waiting map[string]string
	running bool
}

// copyPinned follows the pinned conversation.
func (h *Host) copyPinned(a core.Agent) {
	if path := h.observer.Transcript(); transcript.ID(path) == a.Pin.ID && h.m.Config().Backup.Enabled {
		h.copies.follow(path, h.copyPath(a.Pin))
	}
}

// copyEarlier follows the conversations that were pinned before, which a person may still edit.
func (h *Host) copyEarlier(a core.Agent) {
	transcripts, ok := h.m.Kind(a).(kind.Transcripts)
	if !ok || !h.m.Config().Backup.Enabled {
		return
	}
	for _, pin := range a.Earlier {
		if pin.Spoken {
			h.copies.follow(transcripts.Expected(a, pin), h.copyPath(pin))
		}
	}
}

func (c *copies) follow(path, copyPath string) {
	stamp := home.Stamp(path)
	c.mu.Lock()
	defer c.mu.Unlock()
	if stamp == c.stamps[path] {
		return
	}
	if c.stamps == nil {
		c.stamps = map[string]string{}
		c.waiting = map[string]string{}
	}
	c.stamps[path] = stamp
	c.waiting[path] = copyPath
	if !c.running {
		c.running = true
		c.busy.Go(c.work)
	}
}

func (c *copies) work() {
	for path, copyPath := c.next(); path != ""; path, copyPath = c.next() {
		if err := parallel.Try("copying a conversation", func() error { return c.Update(path, copyPath) }); err != nil {
			slog.Warn("a conversation was not copied", "path", path, "err", err)
			c.mu.Lock()
			delete(c.stamps, path)
			c.mu.Unlock()
		}
	}
}

// next takes a waiting transcript, or ends the work.
func (c *copies) next() (path, copyPath string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = len(c.waiting) > 0
	if !c.running {
		return "", ""
	}
	path = slices.Min(slices.Collect(maps.Keys(c.waiting)))
	copyPath = c.waiting[path]
	delete(c.waiting, path)
	return path, copyPath
}
