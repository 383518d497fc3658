package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/install"
	"waterbear/core/machine/mail"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
)

func (g *Guard) uninstall(_ context.Context, peer api.Peer, r api.Removal) (api.Outcome, error) {
	defer g.strays.raise()
	out := api.Outcome{Name: r.Name, OK: true}
	a, err := g.records().Find(r.Name)
	if _, damaged := errors.AsType[store.Damage](err); damaged && r.Forget {
		defer g.retryDamaged()
		out.Say("Removed the damaged record of " + r.Name + ". If its body still runs, it is left in tmux.")
		return out, g.Store.Forget(r.Name, "")
	} else if err != nil {
		return out, err
	}
	if err := install.CheckRemoval(a, r, g.origin(peer)); err != nil {
		return out, err
	}
	k := g.find(func(b *core.Agent) bool { return b.ID == a.ID })
	if k == nil {
		return out, store.NoAgent(r.Name)
	}
	if r.Stop && a.Run.Body.Exists() {
		if err := k.do(func() error {
			err := k.edit(func(a *core.Agent) { a.Want = core.WantStopped })
			k.converge(noMore)
			if !r.Forget {
				out.Say(k.draftSince(a.Run.Draft)...)
			}
			return err
		}); err != nil {
			return out, err
		}
		ctx, cancel := context.WithTimeout(g.ctx, 30*time.Second)
		defer cancel()
		_ = proc.Wait(ctx, a.Run.Body.Process)
	}
	defer g.names.lock(r.Name)()
	err = k.do(func() error { return k.remove(r) })
	out.Say(install.DescribeRemoval(a, r)...)
	return out, err
}

func (k *keeper) remove(r api.Removal) error {
	g := k.g
	a := &k.agent
	k.look(noMore)
	if err := k.cancelHandover(); err != nil {
		return err
	}
	if err := k.edit(func(a *core.Agent) {
		a.Want = core.WantUninstalled
		a.Todo.Restart = core.Restart{}
	}); err != nil {
		return err
	}
	k.record(a.Event(g.Now(), core.EventUninstalled, "by request"))
	g.board.remove(a.Name)
	switch {
	case a.Run.Body.Exists():
		_ = g.Tmux(a.Spec.Tmux).Release(g.ctx, a.Run.Body.Pane) // at worst, a dead pane stays open
	case k.saved.Run.Launches > 0:
		k.closePane()
	}
	if !r.Forget {
		k.converge(noMore)
		return nil
	}
	k.retire()
	k.copies.busy.Wait()
	if a.Spec.Doorbell != "" {
		_ = os.Remove(mail.OffsetFile(a.Spec.Doorbell))
	}
	if err := g.Store.Forget(a.Name, a.ID); err != nil {
		return fmt.Errorf("%s is uninstalled, but not all of its files were removed: %w", a.Name, err)
	}
	return nil
}
