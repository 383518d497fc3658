package guard

import (
	"slices"
	"sync"
)

// News passes what a person should know of an agent to the requests that are waiting for it.
type News struct {
	mu        sync.Mutex
	listeners map[*[]string]bool
}

// Listen collects news until the function that it returns is called, which gives each item once.
func (n *News) Listen() (stop func() []string) {
	heard := new([]string)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listeners == nil {
		n.listeners = map[*[]string]bool{}
	}
	n.listeners[heard] = true
	return func() []string {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.listeners, heard)
		return slices.Compact(*heard)
	}
}

func (n *News) add(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for heard := range n.listeners {
		*heard = append(*heard, text)
	}
}
