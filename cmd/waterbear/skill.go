package main

import (
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core/api"
	"waterbear/core/archive/skill"
)

func (c *cli) skillCommand() *cobra.Command {
	var printOnly bool
	cmd := command("skill", `Teach Claude Code to "waterbear yourself"`, "waterbear skill", 0, 0, func(*cobra.Command, []string) error {
		if printOnly {
			return c.print(strings.TrimSpace(string(skill.Text)))
		}
		path, changed, err := skill.Install(c.Archive().Folder())
		line := "The skill is already up to date: " + path
		if changed {
			line = "Installed the skill: " + path + `. Now tell any Claude Code session: "waterbear yourself".`
		}
		return c.outcome(api.Outcome{OK: true, Lines: []string{line}}, err)
	})
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the skill, and install nothing")
	return c.reports(cmd)
}
