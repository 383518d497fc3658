package main

import (
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) showCommand() *cobra.Command {
	return c.named(c.reports(command("show NAME", "Show one agent in full", "waterbear show max", 1, 1, func(cmd *cobra.Command, args []string) error {
		d, err := c.Details(cmd.Context(), api.Showing{Name: args[0]})
		if err != nil {
			return err
		}
		if d.AgentView, err = c.View(cmd.Context(), d.Name); err != nil {
			return err
		}
		return show(&c.output, d, func() error {
			state := c.Label(d.State) + " for " + core.Span(time.Since(d.Since.Time))
			if d.Detail != "" {
				state += ": " + string(d.Detail)
			}
			if !d.RetryAt.IsZero() {
				state += "; next try in " + core.Span(time.Until(d.RetryAt.Time))
			}
			fields := d.Fields()
			if d.Transcript != "" {
				fields = append(fields, d.Card.Fields()[1:]...)
			}
			return c.print(append([]string{c.Bold(d.Name) + "  " + state}, c.Fields(append(fields, d.Lineage()...), c.width)...)...)
		})
	})), 1)
}
