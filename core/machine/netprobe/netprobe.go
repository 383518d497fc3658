// Package netprobe tells whether the address that a body talks to can be reached.
package netprobe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"waterbear/core"
	"waterbear/core/machine/parallel"
)

// Target is an address, the way to it, and how often to try it.
type Target struct {
	URL   string
	Proxy httpproxy.Config
	Every time.Duration
}

// TargetOf goes through the proxy that a body with this environment would use.
func TargetOf(address string, env core.Env, every time.Duration) Target {
	return Target{URL: address, Every: every, Proxy: httpproxy.Config{
		HTTPProxy:  cmp.Or(env.Get("http_proxy"), env.Get("HTTP_PROXY")),
		HTTPSProxy: cmp.Or(env.Get("https_proxy"), env.Get("HTTPS_PROXY"), env.Get("http_proxy"), env.Get("HTTP_PROXY")),
		NoProxy:    cmp.Or(env.Get("no_proxy"), env.Get("NO_PROXY")),
	}}
}

const (
	timeout = 5 * time.Second
	// grace is all that a restart waits for a network that was fine a moment ago.
	// A dead one usually fails at once, and a silent one is known from the regular probes.
	grace = 30 * time.Millisecond
	// unused is how long a target is probed after the last question about it.
	unused = 2 * time.Minute
)

// Reach makes one request, which carries no credentials. Any answer from the far end counts,
// and so does a certificate that only the body's own list of authorities would accept.
func Reach(ctx context.Context, t Target) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, t.URL, nil)
	if err != nil {
		return true // a malformed address is for the body to complain about
	}
	proxy, _ := t.Proxy.ProxyFunc()(request.URL)
	transport := &http.Transport{DisableKeepAlives: true, Proxy: func(*http.Request) (*url.URL, error) { return proxy, nil }}
	response, err := transport.RoundTrip(request)
	if err != nil {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		op, failed := errors.AsType[*net.OpError](err)
		alerted := failed && op.Op == "remote error"
		return untrusted || alerted // a TLS alert, as when it wants a client certificate
	}
	_ = response.Body.Close()
	return proxy == nil || response.StatusCode < http.StatusBadGateway
}

// Status is what is known of a target.
type Status struct {
	// Down is when it stopped answering, or zero.
	Down time.Time
	// Back is when the last outage ended, and Outage how long it had lasted.
	Back   time.Time
	Outage time.Duration
}

// Monitor probes each target once for all the agents that share it.
type Monitor struct {
	Now func() time.Time
	// Changed is called when a target goes down or comes back.
	Changed func()

	mu      sync.Mutex
	targets map[Target]*watched
}

type watched struct {
	Status
	known bool
	asked time.Time
	// probing is closed when the probe in flight has ended.
	probing chan struct{}
}

// Status returns what is known, and keeps the target probed until ctx ends or nobody asks.
func (m *Monitor) Status(ctx context.Context, t Target) Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.watch(ctx, t).Status
}

// Check probes now, for a launch.
func (m *Monitor) Check(ctx context.Context, t Target) Status {
	m.mu.Lock()
	w := m.watch(ctx, t)
	done := m.probe(ctx, t, w)
	patience := timeout
	if w.known {
		patience = grace
	}
	m.mu.Unlock()
	select {
	case <-done:
	case <-time.After(patience + time.Millisecond):
	}
	return m.Status(ctx, t)
}

func (m *Monitor) watch(ctx context.Context, t Target) *watched {
	w := m.targets[t]
	if w == nil {
		if m.targets == nil {
			m.targets = map[Target]*watched{}
		}
		w = &watched{}
		m.targets[t] = w
		m.probe(ctx, t, w)
		parallel.Keep("probing the network", func() { m.repeat(ctx, t, w) })
	}
	w.asked = time.Now()
	return w
}

func (m *Monitor) repeat(ctx context.Context, t Target, w *watched) {
	for wanted := true; wanted; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(t.Every):
		}
		m.mu.Lock()
		wanted = time.Since(w.asked) < unused
		if wanted {
			m.probe(ctx, t, w)
		} else {
			delete(m.targets, t)
		}
		m.mu.Unlock()
	}
}

func (m *Monitor) probe(ctx context.Context, t Target, w *watched) <-chan struct{} {
	if w.probing != nil {
		return w.probing
	}
	done := make(chan struct{})
	w.probing = done
	go func() {
		up := Reach(ctx, t)
		m.mu.Lock()
		changed := up != w.Down.IsZero()
		if now := m.Now(); changed && up {
			w.Status = Status{Back: now, Outage: now.Sub(w.Down)}
		} else if changed {
			w.Down = now
		}
		w.known = true
		w.probing = nil
		m.mu.Unlock()
		close(done)
		if changed {
			m.Changed()
		}
	}()
	return done
}
