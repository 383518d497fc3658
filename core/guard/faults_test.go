package guard

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
)

// idleGuard has keepers for some stopped agents, none of which runs by itself.
func idleGuard(t *testing.T, names ...string) (*Guard, context.CancelFunc) {
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	user := t.TempDir()
	g, err := newGuard(ctx, Options{Home: home.Home{User: user, State: user + "/state"}, Env: core.Env{{Name: "HOME", Value: user}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.files.Close() })
	for _, name := range names {
		spec := core.Spec{Kind: core.KindCommand, Dir: user, Program: "true", Tmux: core.Tmux{Program: "true"}}
		g.add(core.Agent{ID: uuid.NewString(), Name: name, Want: core.WantStopped, Spec: spec})
	}
	return g, stop
}

func finishes(t *testing.T, what string, work func()) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		work()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(20 * time.Second):
		t.Fatal(what, "hangs")
	}
}

func giveBody(t *testing.T, k *keeper, h core.Hook) {
	k.agent.Run.Body.Token = "token"
	if err := k.g.Store.PutHook("token", h); err != nil {
		t.Fatal(err)
	}
}

func TestPanicWhileLearningFailsTheRequestAndFreesTheGuard(t *testing.T) {
	g, _ := idleGuard(t, "max")
	k, _ := g.named("max")
	giveBody(t, k, core.Hook{Event: core.HookReport, Conversation: "other"})
	g.keepers["broken"] = nil // asking who owns the conversation trips over this
	_, err := k.obey(t.Context(), (*keeper).stop, order{})
	if err == nil {
		t.Error("a request that panicked reported success")
	}
	delete(g.keepers, "broken")
	finishes(t, "the next request", func() { g.records() })
	_ = k.do(func() error { k.converge(noMore); return nil })
	if k.agent.Pin.ID != "other" {
		t.Error("the hook that was being learned is lost")
	}
}

func TestStoppingTheGuardKeepsUnreadHooks(t *testing.T) {
	g, stop := idleGuard(t, "max")
	k, _ := g.named("max")
	giveBody(t, k, core.Hook{Event: core.HookReport, Conversation: "other"})
	stop()
	k.converge(noMore)
	if len(g.Store.Hooks("token")) != 1 {
		t.Error("a hook was deleted before it was learned")
	}
}

func TestStuckKeeperHoldsUpNoOtherAgent(t *testing.T) {
	g, _ := idleGuard(t, "stuck", "max")
	stuck, _ := g.named("stuck")
	stuck.mu.Lock()
	go func() { _, _ = g.rename(t.Context(), nil, api.Renaming{Old: "stuck", New: "other"}) }()
	go func() { _, _ = g.uninstall(t.Context(), nil, api.Removal{Name: "stuck"}) }()
	go func() { _, _ = g.install(t.Context(), nil, api.Installation{Name: "stuck", Edit: true}) }()
	for range 200 {
		finishes(t, "stopping another agent", func() {
			_, _ = g.each((*keeper).stop)(t.Context(), nil, api.Names{Names: []string{"max"}})
		})
	}
}
