package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) reportCommand() *cobra.Command {
	h := core.Hook{Event: core.HookReport}
	cmd := command("report", "Let a program that waterbear keeps state its own id and state",
		"waterbear report --state working --detail \"indexing\"\nwaterbear report --id 42 --state idle", 0, 0, func(cmd *cobra.Command, _ []string) error {
			empty := h.State == "" && h.Conversation == ""
			if empty || !slices.Contains([]core.State{"", core.Working, core.Blocked, core.Idle}, h.State) {
				return misuse(cmd, errors.New("give --id, or --state working, blocked or idle"))
			}
			_, err := c.ask(cmd.Context(), api.Report, h)
			return err
		})
	cmd.Flags().StringVar(&h.Conversation, "id", "", "the `id` of its conversation")
	cmd.Flags().StringVar((*string)(&h.State), "state", "", "its `state`: working, blocked or idle")
	cmd.Flags().StringVar(&h.Text, "detail", "", "a line of `text` about it")
	return cmd
}
