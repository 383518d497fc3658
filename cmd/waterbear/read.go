package main

import (
	"github.com/spf13/cobra"

	"waterbear/core/api"
)

func (c *cli) readCommand() *cobra.Command {
	var screen bool
	cmd := command("read NAME", "Print an agent's last answer", "waterbear read max\nwaterbear read max --screen", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			return c.reply(c.Client().Read(cmd.Context(), api.Reading{Name: args[0], Screen: screen}))
		})
	cmd.Flags().BoolVar(&screen, "screen", false, "print its screen instead")
	return c.named(c.reports(cmd), 1)
}
