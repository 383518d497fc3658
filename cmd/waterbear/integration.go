package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"waterbear/core/api"
	"waterbear/core/archive/integration"
	"waterbear/core/archive/journal"
	"waterbear/tui/look"
)

// integrationReport is what `integration --json` prints.
type integrationReport struct {
	File    string             `json:"file"`
	Status  integration.Status `json:"status"`
	Changed bool               `json:"changed"`
}

func (c *cli) integrationCommand() *cobra.Command {
	member := func(name, short string, wire *bool) *cobra.Command {
		return c.reports(command(name, short, "waterbear integration "+name, 0, 0, func(cmd *cobra.Command, _ []string) error { return c.integrate(cmd.Context(), wire) }))
	}
	return family("integration install|status|uninstall", "Wire the journal and routing for sessions that are not agents", "waterbear integration install",
		member("install", "Add the hooks to settings.json", new(true)),
		member("status", "Say whether the hooks are there", nil),
		member("uninstall", "Remove the hooks, and nothing else", new(false)))
}

// integrate only reports when wire is nil.
func (c *cli) integrate(ctx context.Context, wire *bool) error {
	settings, err := c.Integration()
	r := integrationReport{File: settings.Path}
	if err == nil && wire != nil {
		r.Changed, err = c.ask(ctx, api.Integrate, api.Wiring{Wired: *wire})
	}
	if err == nil {
		r.Status, err = settings.Status()
	}
	if err != nil {
		return err
	}
	return show(&c.output, r, func() error {
		lines := []string{fmt.Sprintf("The integration is %s in %s.", r.Status, look.Path(r.File, c.User))}
		if r.Status == integration.Outdated {
			lines = append(lines, "It lacks a hook, or runs another copy of waterbear. Update it with: waterbear integration install")
		}
		if r.Status == integration.Current && c.Settings().Journal.Folder == "" {
			lines = append(lines, "It writes no notes yet, since "+journal.ErrOff.Error())
		}
		return c.print(lines...)
	})
}
