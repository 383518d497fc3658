// Package requests answers the guard's socket: it hands the work to a keeper, and words the outcome.
package requests

import (
	"context"
	"errors"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
)

// Machine is what requests need of the world, besides the keepers.
type Machine interface {
	Mover
	// ReloadConfig reads config.toml again, and RefreshShared what the kinds know of all conversations.
	ReloadConfig()
	RefreshShared()
	Origin(caller core.Ancestry, agents []core.Agent) core.Origin
	InstallFacts(ctx context.Context, req core.Installation, caller core.Ancestry, all core.Records) core.InstallFacts
	// RetireBash unloads a job of the bash waterbear's.
	RetireBash(ctx context.Context, job core.BashJob) error
	RecordPath(name string) string
	// CommandOf says what a text would do if it were typed into an agent as it is.
	CommandOf(a core.Agent, text string) core.Command
	Inbound(a core.Agent) core.Inbound
	// Read returns an agent's last answer, or its screen.
	Read(ctx context.Context, a core.Agent, screen bool) (string, error)
	// FollowScreen passes on the body's screen, with its colours, whenever it changes.
	FollowScreen(ctx context.Context, a core.Agent, show func(core.Frame)) error
	// Relay passes on a person's own keys, or their paste.
	Relay(ctx context.Context, a core.Agent, input string, paste bool) error
	// Hosts is what is known of the other machines. The guard only listens to them, and acts on none.
	Hosts() []core.HostState
	// Health describes the guard's own process.
	Health() api.Health
}

// handler answers requests for one guard.
type handler struct {
	g       *guard.Guard
	machine Machine
	names   nameLocks
}

// Server returns what answers the socket.
func Server(g *guard.Guard, m Machine) *api.Server {
	h := &handler{g: g, machine: m}
	s := &api.Server{Before: h.awaitFirstLooks, Identify: func(peer api.Peer) core.Actor { return h.origin(peer).Actor }}
	api.Status.Handle(s, h.status)
	api.FarStates.Handle(s, func(context.Context, api.Peer, api.None) ([]core.HostState, error) { return m.Hosts(), nil })
	api.List.Handle(s, h.list)
	api.Watch.HandleStream(s, h.streamUpdates)
	api.Events.HandleStream(s, h.streamEvents)
	api.Screen.HandleStream(s, h.streamScreen)
	api.Install.Handle(s, h.install)
	api.Converge.Handle(s, h.each(h.converge))
	api.Start.Handle(s, h.each(start))
	api.Stop.Handle(s, h.each(stop))
	api.Restart.Handle(s, h.each(restart))
	api.Recover.Handle(s, h.each(recoverTranscript))
	api.Rename.Handle(s, h.rename)
	api.Uninstall.Handle(s, h.uninstall)
	api.Send.Handle(s, h.send)
	api.Ring.Handle(s, h.ring)
	api.Hold.Handle(s, h.hold)
	api.Queue.Handle(s, h.queue)
	api.Withdraw.Handle(s, h.withdraw)
	api.Keys.Handle(s, h.keys)
	api.EndTurn.Handle(s, h.interrupt)
	api.Read.Handle(s, h.read)
	api.Wait.Handle(s, h.wait)
	api.Seen.Handle(s, h.markSeen)
	api.Card.Handle(s, h.card)
	api.Dialog.Handle(s, h.dialog)
	api.Answer.Handle(s, h.answer)
	api.Self.Handle(s, h.self)
	api.Survey.Handle(s, h.survey)
	api.Leave.Handle(s, h.leave)
	api.Relocate.Handle(s, h.relocate)
	api.Hand.Handle(s, h.hand)
	api.Arrive.Handle(s, h.arrive)
	api.Depart.Handle(s, h.depart)
	api.Stay.Handle(s, h.stay)
	api.Claim.Handle(s, h.claim)
	api.Hook.Handle(s, h.hook)
	return s
}

// awaitFirstLooks holds up whatever would be told, by a guard that has just begun, that it knows nothing.
func (h *handler) awaitFirstLooks(method string) {
	if method != api.Status.Name && method != api.Claim.Name && method != api.Hook.Name {
		<-h.g.Looked
	}
}

func (h *handler) origin(peer api.Peer) core.Origin {
	return h.machine.Origin(peer, h.g.Records().Agents)
}

func withTimeout(ctx context.Context, limit api.Seconds) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit.Duration())
}

// timedOut words the end of a wait.
func timedOut(err error, what string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return api.Fail(api.TimedOut, "timed out: "+what)
	}
	return err
}

func (h *handler) claim(_ context.Context, _ api.Peer, token api.Name) (core.Exec, error) {
	if k := h.g.ByToken(token.Name); k != nil {
		if exec, ok := k.Claim(); ok {
			return exec, nil
		}
	}
	return core.Exec{}, errors.New("this launch is over; the guard starts the agent's next body itself")
}

// hook answers only once the record has learned the hook. Without an answer, its sender notes it as lost.
func (h *handler) hook(ctx context.Context, _ api.Peer, hooked api.Hooked) (api.None, error) {
	k := h.g.ByToken(hooked.Token)
	if k == nil {
		return api.None{}, api.Fail(api.NotFound, "no agent has this launch")
	}
	k.Hand(hooked.Token, hooked.Hook)
	return api.None{}, k.Do(ctx, func(l *guard.Loop) error {
		l.Converge()
		return nil
	})
}
