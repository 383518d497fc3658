package requests

import (
	"slices"
	"strings"
	"sync"
)

// nameLocks lets one request at a time create, rename or remove the agent of a given name.
// There is no lock over all names, since such a request waits for a keeper, which may be stuck.
type nameLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

// lock waits for some names, whatever their case, and returns the function that frees them.
func (l *nameLocks) lock(names ...string) (unlock func()) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = strings.ToLower(name)
	}
	freed := make(chan struct{})
	for busy := l.take(keys, freed); busy != nil; busy = l.take(keys, freed) {
		<-busy
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, key := range keys {
			delete(l.held, key)
		}
		close(freed)
	}
}

// take takes all of the keys or, if one is held, none. It then returns what to wait for.
func (l *nameLocks) take(keys []string, freed chan struct{}) (busy <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(keys, func(key string) bool { return l.held[key] != nil }); i >= 0 {
		return l.held[keys[i]]
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	for _, key := range keys {
		l.held[key] = freed
	}
	return nil
}
