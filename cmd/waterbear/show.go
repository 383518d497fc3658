package main

import (
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/tui/look"
)

func (c *cli) showCommand() *cobra.Command {
	var code bool
	cmd := command("show NAME", "Show one agent in full", "waterbear show max\nwaterbear show max --qr", 1, 1, func(cmd *cobra.Command, args []string) error {
		d, err := c.Client().Details(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return show(&c.output, d, func() error {
			if code {
				return c.printLink(d.AgentView)
			}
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
	})
	cmd.Flags().BoolVar(&code, "qr", false, "draw its link as a QR code, for the phone")
	return c.named(c.reports(cmd), 1)
}

func (c *cli) printLink(v core.AgentView) error {
	lines, err := look.QR(v)
	if err != nil {
		return err
	}
	return c.print(append(lines, string(v.RemoteDetail))...)
}
