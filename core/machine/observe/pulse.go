package observe

import (
	"context"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/parallel"
)

const (
	// pulseEvery is a little less than the guard's tick, and pulseWait how long an answer may take.
	pulseEvery = 25 * time.Second
	pulseWait  = 3 * time.Second
)

// signs is whatever changes when a body shows life.
type signs struct {
	token        string
	size         int64
	hook, report time.Time
}

// pulse follows one body's signs of life, on the clock that stops while the machine sleeps.
type pulse struct {
	mu       sync.Mutex
	signs    signs
	signsAt  time.Time
	asking   bool
	last     core.Pulse
	lastAt   time.Time
	silentAt time.Time
}

// observe asks in the background, unless the answer has been asked for. poke is nil without a guard.
func (p *pulse) observe(ctx context.Context, a core.Agent, inbox kind.Inbox, poke func(), o *core.Observation) {
	address := o.Report.Inbox
	token := a.Run.Body.Token
	ask := func() (news bool) {
		began := time.Now()
		return p.note(token, inbox.Pulse(ctx, address, pulseWait), began)
	}
	p.see(token, o)
	switch {
	case address == "":
	case o.Also.Pulse:
		ask()
	case poke != nil && p.due():
		parallel.Go("asking for a sign of life", func() {
			if ask() {
				poke()
			}
		})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	o.Pulse = p.last
	o.Quiet = time.Since(p.signsAt)
	if p.last == core.PulseSilent {
		o.Silence = p.lastAt.Sub(p.silentAt)
	}
}

func (p *pulse) see(token string, o *core.Observation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := signs{token, o.Size, p.signs.hook, o.Report.Since}
	for _, h := range o.Hooks {
		if h.Event != core.HookStatus { // it can be set to run on a timer
			now.hook = h.At
		}
	}
	if now == p.signs {
		return
	}
	if token != p.signs.token || p.last == core.PulseSilent {
		p.last = core.PulseUnknown
		p.lastAt = time.Time{}
	}
	p.signs = now
	p.signsAt = time.Now()
}

// due reports whether to ask now, and if so notes that the question is out.
func (p *pulse) due() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	recent := p.last != core.PulseSilent && time.Since(p.lastAt) < pulseEvery
	if p.asking || recent {
		return false
	}
	p.asking = true
	return true
}

func (p *pulse) note(token string, answer core.Pulse, began time.Time) (news bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asking = false
	if token != p.signs.token {
		return true
	}
	news = answer != p.last
	if answer == core.PulseSilent && news {
		p.silentAt = began
	}
	p.last = answer
	p.lastAt = time.Now()
	// A full queue refuses at once, and is asked again only at the next look.
	waited := answer == core.PulseSilent && time.Since(began) >= pulseWait
	return news || waited
}
