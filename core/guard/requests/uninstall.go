package requests

import (
	"context"
	"errors"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

func (h *handler) uninstall(ctx context.Context, peer api.Peer, r core.Removal) (api.Outcome, error) {
	ctx = context.WithoutCancel(ctx) // with --self --stop, the client goes with the body
	defer h.names.lock(r.Name)()
	out := api.Outcome{Name: r.Name, OK: true}
	a, err := h.g.Records().Find(r.Name)
	actor := h.origin(peer).Actor
	if refusal := core.Authorize(actor, core.Request{Act: core.ActUninstall, Target: a, Removal: r}); refusal != nil {
		return out, refusal
	}
	if _, damaged := errors.AsType[core.Damage](err); damaged && r.Forget {
		defer h.g.RetryDamaged()
		out.Say("Removed the damaged record of " + r.Name + ". If its body still runs, it is left in tmux.")
		return out, h.g.Store.Forget(r.Name, "")
	} else if err != nil {
		return out, err
	}
	k := h.g.ByID(a.ID)
	running := a.Run.Body.Exists() || a.Todo.Remains.Token != ""
	news := k.News.Listen()
	defer news()
	if r.Stop && running {
		if _, err := h.carryOut(ctx, k, stop, order{Person: actor.Person}); err != nil {
			return out, err
		}
	}
	out.Say(r.Lines(a)...)
	out.Brief = []string{out.Lines[0]}
	if !r.Forget {
		told := newsLines(core.Sight{Agent: a}, news())
		out.Say(told...)
		out.Brief = append(out.Brief, told...)
	}
	return out, k.Do(ctx, func(l *guard.Loop) error { return l.Uninstall(r.Forget) })
}
