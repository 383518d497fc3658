package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) doctorCommand() *cobra.Command {
	var twins, selfTest bool
	cmd := command("doctor [NAME...]", "Check the machine and every agent", "waterbear doctor\nwaterbear doctor max --twins\nwaterbear doctor --self-test", 0, anyNumber,
		func(cmd *cobra.Command, names []string) error {
			if twins {
				return c.twins(cmd.Context(), names)
			}
			if selfTest && len(names) > 0 {
				return misuse(cmd, errors.New("--self-test tries an agent of its own, and takes no name"))
			}
			findings, err := busy("Checking", func() ([]core.Finding, error) {
				if selfTest {
					return c.ask(cmd.Context(), api.SelfTest, api.None{})
				}
				return c.Client().Doctor(cmd.Context(), names)
			})
			if err == nil {
				err = show(&c.output, findings, func() error { return c.print(c.Findings(findings, c.width)...) })
			}
			if err == nil && slices.ContainsFunc(findings, func(f core.Finding) bool { return f.Level == core.Problem }) {
				return errReported
			}
			return err
		})
	cmd.Flags().BoolVar(&twins, "twins", false, "print the twin cards instead")
	cmd.Flags().BoolVar(&selfTest, "self-test", false, "try a throw-away agent on this machine instead, for a bug report")
	return c.named(c.reports(cmd), anyNumber)
}

func (c *cli) twins(ctx context.Context, names []string) error {
	cards, err := busy("Reading transcripts", func() ([]core.TwinCard, error) {
		return api.Each(ctx, c.Client(), api.Twins, api.Names{Names: names}, nil)
	})
	if err != nil {
		return err
	}
	return show(&c.output, cards, func() error {
		if len(cards) == 0 {
			return c.print("There are no Claude Code agents.")
		}
		var lines []string
		for _, card := range cards {
			lines = append(lines, "", c.Bold(card.Name))
			for _, line := range c.Fields(card.Fields(), max(c.width-2, 0)) {
				lines = append(lines, "  "+line)
			}
		}
		return c.print(lines[1:]...)
	})
}
