package main

import (
	"github.com/spf13/cobra"

	"waterbear/core/api"
)

func (c *cli) renameCommand() *cobra.Command {
	return c.named(c.reports(command("rename OLD NEW", "Rename an agent, without restarting it", "waterbear rename max maxine", 2, 2,
		func(cmd *cobra.Command, args []string) error {
			if err := checkName(args[1]); err != nil {
				return misuse(cmd, err)
			}
			return c.outcome(c.Client().Rename(cmd.Context(), api.Renaming{Old: args[0], New: args[1]}))
		})), 1)
}
