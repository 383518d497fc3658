package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"waterbear/core/api"
)

func (c *cli) startCommand() *cobra.Command {
	return c.orderCommand(api.Start, "Starting", "Start agents, and end any back-off", "waterbear start max\nwaterbear start --all", new(api.Names))
}

func (c *cli) stopCommand() *cobra.Command {
	return c.orderCommand(api.Stop, "Stopping", "Stop agents until they are started again", "waterbear stop max", new(api.Names))
}

func (c *cli) restartCommand() *cobra.Command {
	var n api.Names
	cmd := c.orderCommand(api.Restart, "Restarting", "Replace agents' bodies, in the same conversations",
		"waterbear restart max\nwaterbear restart --all --when-idle   # after a Claude Code update", &n)
	cmd.Flags().BoolVar(&n.WhenIdle, "when-idle", false, "wait until the body is at its prompt with no draft")
	return cmd
}

func (c *cli) orderCommand(m api.Method[api.Names, []api.Outcome], doing, short, example string, n *api.Names) *cobra.Command {
	cmd := command(m.Name+" NAME...", short, example, 0, anyNumber, func(cmd *cobra.Command, names []string) error {
		n.Names = names
		if n.All == (len(names) > 0) {
			return misuse(cmd, errors.New("name one or more agents, or give --all"))
		}
		return c.order(cmd.Context(), doing, m, *n)
	})
	cmd.Flags().BoolVar(&n.All, "all", false, "every agent of this machine")
	return c.named(c.reports(cmd), anyNumber)
}

func (c *cli) order(ctx context.Context, doing string, m api.Method[api.Names, []api.Outcome], n api.Names) error {
	return c.outcomes(busy(doing, func() ([]api.Outcome, error) { return c.Client().Order(ctx, m, n) }))
}
