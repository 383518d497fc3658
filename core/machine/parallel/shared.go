package parallel

import (
	"cmp"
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

// Batch joins the requests that come while an earlier one is being served.
type Batch[Q, A any] struct {
	serving, mu sync.Mutex
	next        *round[Q, A]
}

type round[Q, A any] struct {
	requests []Q
	answers  []A
	once     sync.Once
}

// Do returns the answer to a request. serve gives one for each, in order.
func (b *Batch[Q, A]) Do(request Q, serve func([]Q) []A) A {
	b.mu.Lock()
	r := cmp.Or(b.next, &round[Q, A]{})
	b.next = r
	place := len(r.requests)
	r.requests = append(r.requests, request)
	b.mu.Unlock()
	r.once.Do(func() {
		b.serving.Lock()
		defer b.serving.Unlock()
		b.mu.Lock()
		b.next = nil
		b.mu.Unlock()
		r.answers = serve(r.requests)
	})
	return r.answers[place]
}
