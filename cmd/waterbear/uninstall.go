package main

import (
	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) uninstallCommand() *cobra.Command {
	var r core.Removal
	cmd := command("uninstall NAME", "Stop keeping an agent alive; its pin is kept", "waterbear uninstall max\nwaterbear uninstall max --stop --forget", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			r.Name = args[0]
			return c.outcome(busy("Uninstalling", func() (api.Outcome, error) { return c.Client().Uninstall(cmd.Context(), r) }))
		})
	f := cmd.Flags()
	f.BoolVar(&r.Stop, "stop", false, "also end its body")
	f.BoolVar(&r.Forget, "forget", false, "also remove its pin, history and copies of its conversations")
	f.BoolVar(&r.Self, "self", false, "allow an agent to uninstall itself")
	f.BoolVar(&r.DryRun, "dry-run", false, "print the plan, and change nothing")
	return c.named(c.reports(cmd), 1)
}
