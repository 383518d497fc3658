package parallel

import (
	"sync"
	"sync/atomic"
)

// Shared lets those who ask at once share one costly look. Each gets the result of a look that
// began after it asked, so none is staler than its own would have been.
type Shared[T any] struct {
	begun atomic.Uint64
	mu    sync.Mutex
	last  T
}

// Get returns a result that others may be given too, and that must not be changed.
func (s *Shared[T]) Get(look func() T) T {
	before := s.begun.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.begun.CompareAndSwap(before, before+1) {
		s.last = look()
	}
	return s.last
}

// Batch is Shared for those who each ask about something else.
type Batch[K comparable, V any] struct {
	shared sync.Mutex
	mu     sync.Mutex
	next   *round[K, V]
}

type round[K comparable, V any] struct {
	keys    []K
	answers map[K]V
	once    sync.Once
}

// Get asks about a key, together with whatever is asked while an earlier look runs.
func (b *Batch[K, V]) Get(key K, look func([]K) map[K]V) (answer V, found bool) {
	b.mu.Lock()
	if b.next == nil {
		b.next = &round[K, V]{}
	}
	r := b.next
	r.keys = append(r.keys, key)
	b.mu.Unlock()
	r.once.Do(func() {
		b.shared.Lock()
		defer b.shared.Unlock()
		b.mu.Lock()
		b.next = nil
		b.mu.Unlock()
		r.answers = look(r.keys)
	})
	answer, found = r.answers[key]
	return answer, found
}
