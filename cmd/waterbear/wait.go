package main

import (
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) waitCommand() *cobra.Command {
	var w api.Waiting
	var until []string
	cmd := command("wait NAME", "Wait until an agent is in a state", "waterbear wait max --until idle,blocked --timeout 10m", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			w.Name = args[0]
			for _, state := range until {
				w.Until = append(w.Until, core.State(strings.ToLower(strings.TrimSpace(state))))
			}
			v, err := c.Client().Wait(cmd.Context(), w)
			if err != nil {
				return err
			}
			return show(&c.output, v, func() error { return c.print(string(v.State)) })
		})
	cmd.Flags().StringSliceVar(&until, "until", []string{"idle", "blocked"}, "the `states` to wait for; idle includes done")
	c.offer(cmd, "until", stateOffers)
	timeoutFlag(cmd, &w.Timeout)
	return c.named(c.reports(cmd), 1)
}
