package guard

import (
	"context"
	"sync"

	"waterbear/core"
	"waterbear/core/api"
)

// handed holds the hooks that a body could not store. It has a lock of its own, since Claude
// Code waits for a hook, and the keeper may be waiting for Claude Code.
type handed struct {
	mu    sync.Mutex
	hooks []api.Hooked
}

func (h *handed) take(token string) (hooks []core.Hook) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, hook := range h.hooks {
		if hook.Token == token {
			hooks = append(hooks, hook.Hook)
		}
	}
	h.hooks = nil
	return hooks
}

func (g *Guard) hook(_ context.Context, _ api.Peer, h api.Hooked) (api.None, error) {
	k := g.byToken(h.Token)
	if k == nil {
		return api.None{}, api.Fail(api.NotFound, "no agent has this launch")
	}
	k.handed.mu.Lock()
	defer k.handed.mu.Unlock()
	k.handed.hooks = append(k.handed.hooks, h)
	k.poke.raise()
	return api.None{}, nil
}
