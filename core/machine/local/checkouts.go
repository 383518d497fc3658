package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/wake"
)

func (m *Machine) git() checkout.Git { return checkout.Git{Env: m.Env} }

// gitPause lets a burst of changes, such as a rebase, cost one count.
const gitPause = 150 * time.Millisecond

// followCheckout tells a folder's branch at once and then its changes, and both again whenever git
// has done something there. Edits raise no event, so a caller that knows of some asks anew.
func (m *Machine) followCheckout(ctx context.Context, _ api.Peer, f api.Folder, emit func(core.Checkout) error) error {
	f.Path = m.Expand(f.Path, m.User)
	found := checkout.Find(f.Path)
	uncounted := found.Checkout
	uncounted.Files = core.Uncounted
	if err := emit(uncounted); err != nil || found.Root == "" {
		return cmp.Or(err, errors.New("it is not in a git repository"))
	}
	changed := wake.New()
	owner := rand.Text()
	m.watcher().Set(owner, func(string) { changed.Raise() }, filepath.Join(found.GitDir, "HEAD"), filepath.Join(found.GitDir, "index"), filepath.Join(found.GitDir, "logs", "HEAD"))
	defer m.watcher().Set(owner, nil)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
		m.counting.Lock()
		counted := m.git().Count(ctx, checkout.Find(f.Path).Checkout)
		m.counting.Unlock()
		if err := cmp.Or(ctx.Err(), emit(counted)); err != nil {
			return err
		}
		time.Sleep(gitPause)
	}
}

// worktreeFor works out the worktree that an install asks for, and the request as it would be without one.
func (m *Machine) worktreeFor(ctx context.Context, req core.Installation) (core.Worktree, core.Resolution, error) {
	old, _ := m.Load(req.Name) // a record that cannot be read is refused by Resolve
	asked := req
	req.Worktree = false
	req.NoPin = !req.Pin
	if own, has := core.WorktreeOf(old); has {
		return own, core.Resolution{Agent: old}, nil
	}
	r, err := m.Resolve(ctx, req)
	if err != nil {
		return core.Worktree{}, r, err
	}
	planned, err := core.PlanWorktree(asked, r.Agent.Name, r.Old, checkout.Find(r.Agent.Spec.Dir).Checkout)
	return planned, r, err
}

// intoWorktree makes the worktree that an install asks for, and points the install at it.
func (m *Machine) intoWorktree(ctx context.Context, req core.Installation) (core.Installation, core.Worktree, error) {
	w, r, err := m.worktreeFor(ctx, req)
	if err != nil {
		return req, w, err
	}
	from := r.Agent.Spec.Dir
	if from == w.Dir {
		from = w.Repository
	}
	req.Worktree = false
	req.NoPin = true
	req.Dir = &w.Dir
	return req, w, m.git().AddWorktree(ctx, w, from, m.actor().Person)
}
