package courier

import (
	"sync"

	"waterbear/core"
)

// Replies keeps for each sender the end of its own turn, though another may follow at once.
type Replies struct {
	mu      sync.Mutex
	waiting map[*core.Exchange]bool
}

// Expect follows an exchange until Forget. Meanwhile it may be read only through Read.
func (r *Replies) Expect(e *core.Exchange, prompt int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = map[*core.Exchange]bool{}
	}
	*e = core.Exchange{Prompt: prompt}
	r.waiting[e] = true
}

// Follow passes on an observation that the record has yet to learn.
func (r *Replies) Follow(a core.Agent, o core.Observation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for e := range r.waiting {
		e.Follow(a, o)
	}
}

// Read returns an exchange as it stands.
func (r *Replies) Read(e *core.Exchange) core.Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	return *e
}

// Forget stops following an exchange.
func (r *Replies) Forget(e *core.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.waiting, e)
}
