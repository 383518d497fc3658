package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/tui/look"
)

func (c *cli) logsCommand() *cobra.Command {
	var lines uint16
	cmd := command("logs NAME", "Show an agent's starts, deaths and their causes", "waterbear logs max", 1, 1, func(cmd *cobra.Command, args []string) error {
		events, err := c.Client().Logs(cmd.Context(), args[0], int(lines))
		if err != nil {
			return err
		}
		return show(&c.output, events, func() error { return c.print(c.history(events)...) })
	})
	cmd.Flags().Uint16VarP(&lines, "lines", "n", 100, "how many events to show")
	return c.named(c.reports(cmd), 1)
}

// history includes the screen of the last death only. JSON has them all.
func (c *cli) history(events []core.Event) (lines []string) {
	shown := false
	for _, e := range slices.Backward(events) {
		_, ink := c.Event(e.Type)
		entry := []string{c.Muted(e.Time.Local().Format(time.DateTime)) + "  " + ink(look.Fit(string(e.Type), 12)) + core.Line(string(e.Text))}
		for row := range strings.SplitSeq(core.Clean(e.Screen), "\n") {
			if row != "" && !shown {
				entry = append(entry, c.Muted("    | "+row))
			}
		}
		lines = append(entry, lines...)
		shown = shown || e.Screen != ""
	}
	return lines
}
