package main

import (
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core/api"
	"waterbear/core/archive/skill"
)

func (c *cli) skillCommand() *cobra.Command {
	var printOnly bool
	cmd := command("skill", `Teach Claude Code to "waterbear yourself"`, "waterbear skill", 0, 0, func(cmd *cobra.Command, _ []string) error {
		if printOnly {
			return c.print(strings.TrimSpace(string(skill.Text)))
		}
		return c.outcome(c.ask(cmd.Context(), api.InstallSkill, api.None{}))
	})
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the skill, and install nothing")
	return c.reports(cmd)
}
