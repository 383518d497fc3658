package requests

import (
	"context"
	"errors"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

func (h *handler) rename(ctx context.Context, _ api.Peer, r api.Renaming) (api.Outcome, error) {
	defer h.names.lock(r.Old, r.New)()
	k, err := h.g.Named(r.Old)
	if err != nil {
		return api.Outcome{}, err
	}
	if err := errors.Join(core.CheckName(r.New), h.g.Records().CheckFree(r.New, k.Sight().Agent.ID)); err != nil {
		return api.Outcome{}, err
	}
	out := api.Outcome{Name: r.New, OK: true}
	out.Say(fmt.Sprintf("%s is now %s. Its title and its body are unchanged.", r.Old, r.New))
	return out, k.Do(ctx, func(l *guard.Loop) error { return l.Rename(r.New) })
}
