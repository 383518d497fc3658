package main

import (
	"errors"

	"github.com/spf13/cobra"

	"waterbear/core/archive/journal"
	"waterbear/tui/look"
)

func (c *cli) journalCommand() *cobra.Command {
	cmd := command("journal [TRANSCRIPT...]", "Write a note for each conversation of some substance", "waterbear journal", 0, anyNumber,
		func(cmd *cobra.Command, paths []string) error {
			entries, err := busy("Writing notes", func() ([]journal.Entry, error) { return c.Archive().Journal(cmd.Context(), paths) })
			if entries == nil {
				return err
			}
			return errors.Join(err, show(&c.output, entries, func() error {
				var lines []string
				for _, e := range entries {
					lines = append(lines, map[bool]string{true: "wrote   ", false: "updated "}[e.New]+look.Path(e.Note, c.User))
				}
				if len(lines) == 0 {
					return c.print("The journal is up to date.")
				}
				return c.print(lines...)
			}))
		})
	cmd.ValidArgsFunction = nil
	return c.reports(cmd)
}
