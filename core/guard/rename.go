package guard

import (
	"context"
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/install"
)

func (g *Guard) rename(_ context.Context, _ api.Peer, r api.Renaming) (api.Outcome, error) {
	defer g.names.lock(r.Old, r.New)()
	k, err := g.named(r.Old)
	if err != nil {
		return api.Outcome{}, err
	}
	if err := errors.Join(core.CheckName(r.New), install.CheckFree(g.records(), r.New, k.id)); err != nil {
		return api.Outcome{}, err
	}
	out := api.Outcome{Name: r.New, OK: true, Lines: []string{fmt.Sprintf("%s is now %s. Its title and its body are unchanged.", r.Old, r.New)}}
	return out, k.do(func() error {
		if err := g.layoutOf(k.agent.Spec.Tmux).Rename(g.ctx, k.agent, r.New); err != nil {
			return err
		}
		if err := g.Store.Rename(r.Old, r.New); err != nil {
			return err
		}
		k.agent.Name = r.New
		k.saved.Name = r.New
		k.note("renamed from " + r.Old)
		k.converge(noMore)
		if r.Old != r.New {
			g.board.remove(r.Old)
		}
		return nil
	})
}
