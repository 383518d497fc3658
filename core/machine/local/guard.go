package local

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/selftest"
)

// startGuard starts the guard or, for a person, replaces the one that runs. Bodies are not touched.
func (m *Machine) startGuard(ctx context.Context, _ api.None) (api.Outcome, error) {
	advice, err := m.Service().Ensure(ctx, m.Version, m.actor().Person)
	if err != nil {
		return api.Outcome{}, err
	}
	health, err := api.Status.Call(ctx, m.Guard(), api.None{})
	line := fmt.Sprintf("The guard is running (pid %d, %s) and keeps %s.", health.PID, health.Service, core.Count(health.Agents, "agent"))
	return api.Outcome{OK: true, Lines: append([]string{line}, advice...)}, err
}

func (m *Machine) stopGuard(ctx context.Context, _ api.None) (api.Outcome, error) {
	_, err := m.Service().StopIf(ctx, func() bool { return true })
	_ = os.WriteFile(m.GuardStopped(), nil, 0o600) // there may be no state folder
	return api.Outcome{OK: true, Lines: []string{"The guard is stopped. Bodies keep running, but nothing brings them back until: waterbear guard start"}}, err
}

// selfTest takes Ctrl+C itself, so that the command waits until it has cleaned up.
func (m *Machine) selfTest(ctx context.Context, _ api.None) ([]core.Finding, error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return selftest.Run(ctx, selftest.Options{Home: m.Home, Env: m.Env, Settings: m.Settings(), Version: m.Version})
}
