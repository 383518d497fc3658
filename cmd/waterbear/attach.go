package main

import (
	"syscall"

	"github.com/spf13/cobra"
)

func (c *cli) attachCommand() *cobra.Command {
	return c.named(command("attach NAME", "Enter an agent's tmux pane", "waterbear attach max   # Ctrl+B, then d, leaves it running", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			tmux, err := c.Client().Attach(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return syscall.Exec(tmux.Path, tmux.Args, tmux.Env)
		}), 1)
}
