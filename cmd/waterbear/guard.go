package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard/daemon"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
)

func (c *cli) guardCommand() *cobra.Command {
	start := command("start", "Start the guard, or replace the one that runs", "waterbear guard start", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return c.outcome(busy("Starting the guard", func() (api.Outcome, error) { return c.ask(cmd.Context(), api.StartGuard, api.None{}) }))
	})
	stop := command("stop", "Stop the guard until a command starts it again", "waterbear guard stop", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return c.outcome(c.ask(cmd.Context(), api.StopGuard, api.None{}))
	})
	status := command("status", "Say whether the guard runs", "waterbear guard status --json", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return c.guardStatus(cmd.Context())
	})
	return family("guard start|stop|status|run", "Manage the background process that keeps agents alive", "waterbear guard status",
		c.reports(start), c.reports(stop), c.reports(status), c.guardRunCommand())
}

func (c *cli) guardStatus(ctx context.Context) error {
	h, err := api.Status.Call(ctx, c.Guard(), api.None{})
	if err != nil {
		h = api.Health{Service: c.Service().Current(), Problems: []string{}, Socket: c.Socket()}
		line := "The guard is not running. Start it with: waterbear guard start"
		if errors.Is(err, api.ErrGuardHung) {
			line = "The guard runs, but does not answer. Replace it with: waterbear guard start"
			h.Problems = []string{err.Error()}
		}
		return errors.Join(errReported, show(&c.output, h, func() error { return c.print(line) }))
	}
	return show(&c.output, h, func() error {
		fields := []core.Field{
			{Label: "pid", Value: fmt.Sprintf("%d, version %s, %d MB, up %s", h.PID, h.Version, h.Memory>>20, core.Span(time.Since(h.Since.Time)))},
			{Label: "service", Value: h.Service + map[bool]string{true: "; it survives a reboot", false: "; it does not survive a reboot"}[h.Reboot]},
			{Label: "socket", Value: h.Socket}, {Label: "log", Value: c.GuardLog()},
		}
		for _, problem := range h.Problems {
			fields = append(fields, core.Field{Label: "problem", Value: core.Line(problem)})
		}
		return c.print(append([]string{"The guard is running, and keeps " + core.Count(h.Agents, "agent") + "."}, c.Fields(fields, c.width)...)...)
	})
}

func (c *cli) guardRunCommand() *cobra.Command {
	var name string
	cmd := command("run", "Run the guard in the foreground, as a service manager does", "waterbear guard run", 0, 0, func(cmd *cobra.Command, _ []string) error {
		self, err := service.Executable()
		if err != nil {
			return err
		}
		proc.Unmark()
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
		defer stop()
		return daemon.Run(ctx, daemon.Options{Home: c.Home, Env: c.Service().Environ(core.ServiceEmbedded), Self: self, Version: c.Version, Service: name})
	})
	cmd.Flags().StringVar(&name, "service", core.ServiceEmbedded, "the manager that runs it")
	_ = cmd.Flags().MarkHidden("service")
	return cmd
}
