package local

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/usage"
)

// Client is the machine behind core/api, as the dashboard uses it.
func (m *Machine) Client() api.Client {
	return api.Client{Transport: m, Hosts: hosts{m}, Version: m.Version}
}

// direct lists the methods that a running guard answers by itself.
var direct = []string{api.Status.Name, api.Watch.Name, api.Events.Name, api.Screen.Name, api.Seen.Name, api.Answer.Name, api.Keys.Name, api.EndTurn.Name, api.Queue.Name, api.Withdraw.Name}

// Dial implements api.Transport. Whatever does not go straight to the guard is answered within this process.
func (m *Machine) Dial(ctx context.Context, method string) (net.Conn, error) {
	if slices.Contains(direct, method) {
		conn, err := m.Guard().Dial(ctx, method)
		if method != api.Watch.Name || !errors.Is(err, api.ErrNoGuard) {
			return conn, err
		}
	}
	return m.front().Connect(ctx, api.Peer{}), nil
}

// Methods lists what is answered within this process, with who may call each.
func (m *Machine) Methods() map[string]api.Access { return m.front().Methods() }

// Attach implements api.Transport.
func (m *Machine) Attach(_ string, p api.Pane) *exec.Cmd {
	return m.world().Tmux(p.Tmux).Attach(p.ID, core.TmuxSocketOf(m.Env))
}

func handle[P, R any](s *api.Server, method api.Method[P, R], answer func(context.Context, P) (R, error)) {
	method.Handle(s, func(ctx context.Context, _ api.Peer, params P) (R, error) { return answer(ctx, params) })
}

func (m *Machine) newFront() *api.Server {
	s := &api.Server{Identify: func(api.Peer) core.Actor { return m.actor() }}
	api.Watch.HandleStream(s, m.watchUnguarded)
	handle(s, api.Show, m.Details)
	handle(s, api.Locate, m.Locate)
	handle(s, api.Install, m.Install)
	handle(s, api.Rename, m.Rename)
	handle(s, api.Uninstall, m.Uninstall)
	handle(s, api.Turns, m.Turns)
	handle(s, api.Send, m.Send)
	handle(s, api.Read, m.Read)
	handle(s, api.Wait, m.Wait)
	handle(s, api.Logs, m.Logs)
	handle(s, api.Config, m.resolvedConfig)
	handle(s, api.DryInstall, m.DryInstall)
	handle(s, api.DryConverge, func(ctx context.Context, n api.Names) ([]api.Outcome, error) { return m.DryConverge(ctx, n.Names) })
	handle(s, api.Twins, func(ctx context.Context, n api.Names) ([]core.TwinCard, error) { return m.Twins(ctx, n.Names) })
	handle(s, api.Ring, func(ctx context.Context, text api.Message) (api.Reply, error) {
		return Call(ctx, m, api.Ring, text, text.Name)
	})
	m.handleMoves(s)
	handle(s, api.Diff, func(ctx context.Context, f api.Folder) ([]core.FileChange, error) {
		return m.git().Diff(ctx, m.Expand(f.Path, m.User))
	})
	api.Checkout.HandleStream(s, m.followCheckout)
	handle(s, api.Hold, func(ctx context.Context, text api.Message) (api.Outcome, error) {
		return Call(ctx, m, api.Hold, text, text.Name)
	})
	handle(s, api.Welcome, func(context.Context, api.None) (api.Greeting, error) { return m.Welcome(), nil })
	handle(s, api.StartGuard, m.startGuard)
	handle(s, api.StopGuard, m.stopGuard)
	handle(s, api.SelfTest, m.selfTest)
	handle(s, api.AddHost, m.addHost)
	handle(s, api.RemoveHost, m.removeHost)
	handle(s, api.Report, m.report)
	handle(s, api.MayOpenShell, func(context.Context, api.None) (api.None, error) { return api.None{}, nil })
	m.handleArchive(s)
	handle(s, api.Doctor, func(ctx context.Context, n api.Names) ([]core.Finding, error) { return m.Doctor(ctx, n.Names) })
	handle(s, api.Folders, func(_ context.Context, q api.Query) ([]string, error) { return m.Folders(q.Text), nil })
	handle(s, api.Usage, func(_ context.Context, p api.Period) ([]usage.Row, error) { return m.Archive().Usage(p.Since, false) })
	handle(s, api.Conversations, func(ctx context.Context, q api.Query) ([]core.Conversation, error) {
		return m.Archive().Search(ctx, q.Text, false, func(int, int) {})
	})
	handle(s, api.Dialog, func(ctx context.Context, n api.Name) (core.Dialog, error) { return Call(ctx, m, api.Dialog, n, n.Name) })
	for _, order := range []api.Method[api.Names, []api.Outcome]{api.Start, api.Stop, api.Restart, api.Converge} {
		handle(s, order, func(ctx context.Context, n api.Names) ([]api.Outcome, error) { return m.Order(ctx, order, n) })
	}
	return s
}

// watchUnguarded sends one look of our own, and ends when it is time for another or a guard has started.
func (m *Machine) watchUnguarded(ctx context.Context, _ api.Peer, _ api.None, emit func(api.Update) error) error {
	const redial, relook = 200 * time.Millisecond, 2 * time.Second
	s, err := m.unguarded(ctx)
	if err != nil {
		s.Guard.Problems = append(s.Guard.Problems, err.Error())
	}
	if err := emit(api.Update{Guard: s.Guard, Changed: s.Agents, Sessions: s.Sessions}); err != nil {
		return err
	}
	for range relook / redial {
		if _, err := api.Ping.Call(ctx, m.Guard(), api.None{}); !errors.Is(err, api.ErrNoGuard) || ctx.Err() != nil {
			break
		}
		time.Sleep(redial)
	}
	return api.ErrNoGuard
}
