package main

import (
	"errors"

	"github.com/spf13/cobra"

	"waterbear/core/api"
	"waterbear/tui/look"
)

func (c *cli) journalCommand() *cobra.Command {
	cmd := command("journal [TRANSCRIPT...]", "Write a note for each conversation of some substance", "waterbear journal", 0, anyNumber,
		func(cmd *cobra.Command, paths []string) error {
			written, err := busy("Writing notes", func() (api.Journaled, error) { return c.ask(cmd.Context(), api.Journal, api.Transcripts{Paths: paths}) })
			if err != nil {
				return err
			}
			return errors.Join(failure(written.Failure), show(&c.output, written.Entries, func() error {
				var lines []string
				for _, e := range written.Entries {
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
