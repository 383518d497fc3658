package main

import (
	"github.com/spf13/cobra"

	"waterbear/core/api"
)

func (c *cli) ringCommand() *cobra.Command {
	cmd := command("ring NAME [TEXT]", "Queue a message that arrives even across crashes", "waterbear ring max \"the nightly build failed\"", 1, anyNumber,
		func(cmd *cobra.Command, args []string) error {
			name, text, err := addressed(cmd, args)
			if err != nil {
				return err
			}
			return c.reply(c.Client().Ring(cmd.Context(), api.Message{Name: name, Text: text}))
		})
	return c.named(c.reports(cmd), 1)
}
