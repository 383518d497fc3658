package main

import (
	"github.com/spf13/cobra"

	"waterbear/core/api"
	"waterbear/core/machine/local"
)

func (c *cli) ringCommand() *cobra.Command {
	cmd := command("ring NAME [TEXT]", "Queue a message that arrives even across crashes", "waterbear ring max \"the nightly build failed\"", 1, anyNumber,
		func(cmd *cobra.Command, args []string) error {
			name, text, err := addressed(cmd, args)
			if err != nil {
				return err
			}
			return c.reply(local.Call(cmd.Context(), c.Machine, api.Ring, api.Message{Name: name, Text: text}, name))
		})
	return c.named(c.reports(cmd), 1)
}
