package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/observe"
)

func (m *Machine) handleMoves(s *api.Server) {
	handle(s, api.Survey, m.survey)
	handle(s, api.Offer, m.offer)
	handle(s, api.Pack, m.pack)
	handle(s, api.Fetch, m.fetch)
	handle(s, api.Stage, m.stage)
	handle(s, api.Verify, m.verify)
	handle(s, api.Discard, func(_ context.Context, step api.Step) (api.None, error) {
		m.Discard(step.Move)
		return api.None{}, nil
	})
	handle(s, api.Arrive, func(ctx context.Context, req core.Installation) (api.Outcome, error) {
		return Call(ctx, m, api.Arrive, m.landed(req))
	})
	handle(s, api.Leave, guarded(m, api.Leave))
	handle(s, api.Relocate, guarded(m, api.Relocate))
	handle(s, api.Hand, guarded(m, api.Hand))
	handle(s, api.Depart, guarded(m, api.Depart))
	handle(s, api.Stay, guarded(m, api.Stay))
}

func guarded[P, R any](m *Machine, method api.Method[P, R]) func(context.Context, P) (R, error) {
	return func(ctx context.Context, params P) (R, error) { return Call(ctx, m, method, params) }
}

func (m *Machine) survey(ctx context.Context, r api.Route) (core.Departure, error) {
	a, err := m.Load(r.Name)
	if err != nil {
		_, err = m.Installed(r.Name)
		return core.Departure{}, err
	}
	d, err := Call(ctx, m, api.Survey, r)
	if observe.CheckFolder(a.Spec.Dir) == nil {
		d.Checkout = m.git().Revision(ctx, a.Spec.Dir)
	}
	return d, err
}

// offer checks that the folder, the program and a login are here.
func (m *Machine) offer(ctx context.Context, o api.Offering) (l core.Landing, err error) {
	dir := m.Expand(o.Dir, m.User)
	if err := observe.CheckFolder(dir); err != nil {
		return l, fmt.Errorf("%w. The project is not copied: put it there, or name its folder with --dir", err)
	}
	l.Dir, err = observe.RealFolder(dir)
	if err != nil {
		return l, err
	}
	l.Checkout = m.git().Revision(ctx, l.Dir)
	a, err := m.Load(o.Cargo.Name)
	if !o.Within {
		req := m.landed(o.Cargo.Installation(l.Dir))
		l.NoDoorbell = *req.Doorbell != o.Cargo.Spec.Doorbell
		a, err = m.arriving(ctx, req)
	}
	l.Same = a.Spec.Dir == l.Dir
	a.Spec.Dir = l.Dir
	portable, ok := m.world().Kind(a).(kind.Portable)
	switch {
	case err != nil || !ok:
		return l, err
	case !o.Within && !portable.LoggedIn(a):
		return l, errors.New("Claude Code has no login there, and logins are not copied. Run claude there once, and log in") //nolint:staticcheck // it is a name
	}
	l.Untrusted = !portable.Trusts(a)
	return l, nil
}

// landed fits an arrival to this machine, which may have no place for its doorbell.
func (m *Machine) landed(req core.Installation) core.Installation {
	if req.Doorbell != nil && observe.CheckFolder(filepath.Dir(m.Expand(*req.Doorbell, m.User))) != nil {
		req.Doorbell = new("")
	}
	return m.fromHere(req)
}

func (m *Machine) arriving(ctx context.Context, req core.Installation) (core.Agent, error) {
	all, err := m.LoadAll()
	if err != nil {
		return core.Agent{}, err
	}
	return core.Arriving(req, m.world().InstallFacts(ctx, req, self(), all))
}

// luggage lists the files of an agent that is leaving.
func (m *Machine) luggage(step api.Step) ([]kind.File, error) {
	a, err := m.Load(step.Name)
	portable, ok := m.world().Kind(a).(kind.Portable)
	if err != nil || !ok || a.Move.ID != step.Move || a.Move.Phase != core.MoveLeaving {
		return nil, cmp.Or(err, fmt.Errorf("the move of %s has been called off", step.Name))
	}
	return portable.Luggage(a)
}

func (m *Machine) pack(_ context.Context, step api.Step) (packed []core.Luggage, err error) {
	files, err := m.luggage(step)
	for _, f := range files {
		info, err := os.Stat(f.Path)
		if err != nil {
			return nil, err
		}
		sum, err := home.Sum(f.Path, info.Size())
		if err != nil {
			return nil, err
		}
		packed = append(packed, core.Luggage{Name: f.Name, Size: info.Size(), Modified: info.ModTime(), Sum: sum})
	}
	m.packed.Store(&files)
	return packed, err
}

// fetch reads only what pack has listed.
func (m *Machine) fetch(_ context.Context, c api.Chunk) ([]byte, error) {
	files := *cmp.Or(m.packed.Load(), new([]kind.File))
	i := slices.IndexFunc(files, func(f kind.File) bool { return f.Name == c.File })
	if i < 0 {
		return nil, fmt.Errorf("%q is no file of %s", c.File, c.Name)
	}
	f, err := os.Open(files[i].Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, c.Offset, api.ChunkSize))
}

func (m *Machine) stage(_ context.Context, c api.Chunk) (api.None, error) {
	staging, err := m.Staging(c.Move)
	if err := cmp.Or(err, home.Private(m.State)); err != nil {
		return api.None{}, err
	}
	return api.None{}, staging.Write(c.File, c.Offset, c.Data)
}

func (m *Machine) verify(_ context.Context, manifest api.Manifest) ([]core.Luggage, error) {
	staging, err := m.Staging(manifest.Move)
	if err != nil {
		return nil, err
	}
	return staging.Verify(manifest.Files)
}
