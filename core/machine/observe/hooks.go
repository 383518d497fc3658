package observe

import (
	"os"
	"slices"

	"waterbear/core"
	"waterbear/core/machine/store"
)

// Hooks reads a body's hooks. Each is given again until it has been learned, and kept until that is stored.
type Hooks struct {
	// Handed are hooks that came over the socket, because they could not be stored.
	Handed []core.Hook
	// read lists the files in the last observation, and learned those that the record has absorbed.
	read, learned []string
	answer        core.Hook
}

func (h *Hooks) observeHooks(s store.Store, a core.Agent, o *core.Observation) {
	h.read = nil
	if a.Run.Body.Exists() {
		o.Hooks = h.waiting(s, a.Run.Body.Token)
	}
	for _, hook := range o.Hooks {
		if hook.EndsTurn() {
			h.answer = hook
		}
	}
	o.Answer = h.answer
	// The transcript can lag behind the hook that ends a turn.
	if text, ok := core.AnswerOf(a, h.answer); ok && text != "" {
		o.Tail.Answer = text
	}
}

func (h *Hooks) waiting(s store.Store, token string) []core.Hook {
	hooks := slices.Clone(h.Handed)
	for _, path := range s.Hooks(token) {
		if slices.Contains(h.learned, path) {
			continue
		}
		h.read = append(h.read, path)
		if hook, found := store.ReadHook(path); found {
			hooks = append(hooks, hook)
		}
	}
	slices.SortStableFunc(hooks, func(a, b core.Hook) int { return a.At.Compare(b.At) })
	return hooks
}

// Learned notes that the record has absorbed the last observation.
func (h *Hooks) Learned() {
	h.learned = append(h.learned, h.read...)
	h.read = nil
	h.Handed = nil
}

// Stored removes the hooks that have been learned, once the record that absorbed them is safe.
func (h *Hooks) Stored() {
	for _, path := range h.learned {
		_ = os.Remove(path)
	}
	h.learned = nil
}
