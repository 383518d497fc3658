package guard

import (
	"context"
	"os"
	"runtime"
	"slices"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
)

func (g *Guard) server() *api.Server {
	s := &api.Server{}
	api.Status.Handle(s, g.status)
	api.List.Handle(s, func(context.Context, api.Peer, api.None) (core.Snapshot, error) { return g.board.snapshot(), nil })
	api.Watch.HandleStream(s, g.streamUpdates)
	api.Events.HandleStream(s, g.streamEvents)
	api.Screen.HandleStream(s, g.streamScreen)
	api.Install.Handle(s, g.install)
	api.Converge.Handle(s, g.each((*keeper).repair))
	api.Start.Handle(s, g.each((*keeper).start))
	api.Stop.Handle(s, g.each((*keeper).stop))
	api.Restart.Handle(s, g.each((*keeper).restart))
	api.Recover.Handle(s, g.each((*keeper).recoverTranscript))
	api.Rename.Handle(s, g.rename)
	api.Uninstall.Handle(s, g.uninstall)
	api.Send.Handle(s, g.send)
	api.Ring.Handle(s, g.ring)
	api.Read.Handle(s, g.read)
	api.Wait.Handle(s, g.wait)
	api.Seen.Handle(s, g.markSeen)
	api.Dialog.Handle(s, g.dialog)
	api.Answer.Handle(s, g.answer)
	api.Self.Handle(s, g.self)
	api.Claim.Handle(s, g.claim)
	api.Hook.Handle(s, g.hook)
	return s
}

func (g *Guard) status(context.Context, api.Peer, api.None) (api.Health, error) {
	s := g.board.snapshot()
	self, _ := proc.Stat(os.Getpid())
	var open []string
	if dir, err := os.Open("/dev/fd"); err == nil {
		open, _ = dir.Readdirnames(0)
		_ = dir.Close()
	}
	return api.Health{
		GuardView: s.Guard, Socket: g.Home.Socket(), Since: core.At(g.started), Agents: len(s.Agents),
		Goroutines: core.Number(runtime.NumGoroutine()), Files: core.Number(len(open)), Memory: core.Number(self.RSS),
	}, nil
}

func (g *Guard) streamUpdates(ctx context.Context, _ api.Peer, _ api.None, emit func(api.Update) error) error {
	return g.board.follow(ctx, "", func(u api.Update) bool { return emit(u) == nil })
}

func (g *Guard) streamEvents(ctx context.Context, _ api.Peer, only api.Names, emit func(core.Event) error) error {
	for _, name := range only.Names {
		if _, err := g.named(name); err != nil {
			return err
		}
	}
	return g.board.stream(ctx, func(e core.Event) error {
		if len(only.Names) > 0 && !slices.Contains(only.Names, string(e.Agent)) {
			return nil
		}
		return emit(e)
	})
}
