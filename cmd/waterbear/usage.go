package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/archive/usage"
)

func (c *cli) usageCommand() *cobra.Command {
	var since string
	var subagents bool
	cmd := command("usage", "Show tokens by agent, model and day", "waterbear usage\nwaterbear usage --since 7d --json", 0, 0, func(cmd *cobra.Command, _ []string) error {
		from, ok := core.ParseWhen(since, time.Now())
		if since == "" {
			from = time.Time{}
		} else if !ok {
			return misuse(cmd, fmt.Errorf("--since %q is neither a date such as 2027-01-02 nor a length of time such as 7d", since))
		}
		rows, err := busy("Counting", func() ([]usage.Row, error) { return c.Archive().Usage(from, subagents) })
		if err != nil {
			return err
		}
		return show(&c.output, rows, func() error {
			if len(rows) == 0 {
				return c.print("No tokens were used.")
			}
			if subagents {
				return c.print(c.Usage("By subagent", usage.Group(rows, usage.BySubagent), c.width)...)
			}
			total := usage.Group(rows, func(usage.Row) usage.Row { return usage.Row{} })[0]
			return c.print(slices.Concat(
				c.Usage("By agent", usage.Group(rows, usage.ByAgent), c.width), []string{""},
				c.Usage("By model", usage.Group(rows, usage.ByModel), c.width), []string{""},
				c.Usage("By day", usage.Group(rows, usage.ByDay), c.width), []string{"", fmt.Sprintf("Total: %d tokens", total.Sum)})...)
		})
	})
	cmd.Flags().StringVar(&since, "since", "", "count from this `time`: a date, or how long ago, such as 7d")
	cmd.Flags().BoolVar(&subagents, "subagents", false, "split by type of subagent and its model")
	return c.reports(cmd)
}
