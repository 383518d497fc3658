package main

import (
	"github.com/spf13/cobra"

	"waterbear/core/api"
)

func (c *cli) convergeCommand() *cobra.Command {
	var dryRun bool
	cmd := command("converge [NAME...]", "Repair agents from their stored records", "waterbear converge\nwaterbear converge max --dry-run", 0, anyNumber,
		func(cmd *cobra.Command, names []string) error {
			if dryRun {
				return c.outcomes(c.Client().Order(cmd.Context(), api.DryConverge, api.Names{Names: names}))
			}
			return c.order(cmd.Context(), "Converging", api.Converge, api.Names{Names: names, All: len(names) == 0})
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the plan, and change nothing")
	return c.named(c.reports(cmd), anyNumber)
}
