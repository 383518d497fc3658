package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/tui/look"
)

func (c *cli) listCommand() *cobra.Command {
	var summary bool
	cmd := command("list", "List the agents", "waterbear list\nwaterbear list --json\ntmux set -g status-right '#(waterbear list --summary)'", 0, 0,
		func(cmd *cobra.Command, _ []string) error { return c.list(cmd.Context(), summary) })
	cmd.Aliases = []string{"ls"}
	cmd.Flags().BoolVar(&summary, "summary", false, "print one short line, for a status bar or a prompt")
	return c.reports(cmd)
}

func (c *cli) list(ctx context.Context, summary bool) error {
	s, err := c.Everything(ctx)
	if err != nil {
		return err
	}
	return show(&c.output, s, func() error {
		if summary {
			return c.print(summarize(s))
		}
		var rows [][]string
		for _, v := range s.Agents {
			rows = append(rows, c.row(v))
		}
		notes := s.Problems()
		if s.GuardDown() {
			notes = append(notes, "The guard is not running, so nothing is brought back. Start it with: waterbear guard start")
		}
		for _, note := range notes {
			fmt.Fprintln(os.Stderr, core.Line(note))
		}
		if len(s.Agents) == 0 {
			return c.print("There are no agents. Make one with: waterbear install NAME")
		}
		return c.table("NAME|STATE|FOR|PID|REMOTE|FOLDER|DETAIL", rows)
	})
}

func (c *cli) row(v core.AgentView) []string {
	state := string(v.State)
	age := "-"
	pid := "-"
	if c.terminal {
		state = c.Label(v.State)
	}
	if !v.Since.IsZero() {
		age = core.Span(time.Since(v.Since.Time))
	}
	if v.PID != 0 {
		pid = fmt.Sprint(v.PID)
	}
	return []string{c.Bold(v.Name), state, age, pid, string(v.Remote), look.Path(v.Dir, c.User), c.Marks(v) + string(v.Detail)}
}

func summarize(s core.Snapshot) string {
	var parts []string
	if s.GuardDown() {
		parts = append(parts, "guard down")
	}
	if n := s.Tally(core.State.NeedsPerson); n == 1 {
		parts = append(parts, "1 needs you")
	} else if n > 1 {
		parts = append(parts, fmt.Sprint(n, " need you"))
	}
	for _, state := range core.States {
		if n := s.Tally(func(is core.State) bool { return is == state }); n > 0 && !state.NeedsPerson() {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no agents")
}
