package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/archive/audit"
	"waterbear/core/machine/observe"
	"waterbear/tui/look"
)

func (c *cli) auditCommand() *cobra.Command {
	cmd := command("audit [PROJECT]", "Find rot in your Claude Code set-up", "waterbear audit\nwaterbear audit ~/code/shop", 0, 1, func(_ *cobra.Command, args []string) error {
		cwd, _ := os.Getwd()
		project := c.Expand(cmp.Or(strings.Join(args, ""), "."), cwd)
		if err := observe.CheckFolder(project); err != nil {
			return err
		}
		report := audit.Run(c.Home, c.Archive().Folder(), project)
		err := show(&c.output, report, func() error { return c.print(c.auditLines(report)...) })
		if err == nil && len(report.Findings) > 0 {
			return errReported
		}
		return err
	})
	cmd.ValidArgsFunction = nil
	return c.reports(cmd)
}

func (c *cli) auditLines(r audit.Report) (lines []string) {
	add := func(findings []audit.Finding) {
		for _, f := range findings {
			lines = append(lines, c.Bold(fmt.Sprintf("%s:%d:", look.Path(f.File, c.User), f.Line))+" "+core.Line(f.Text))
		}
	}
	add(r.Findings)
	switch {
	case len(r.Likely) > 0 && len(lines) > 0:
		lines = append(lines, "", "Likely, but not certain:")
	case len(r.Likely) > 0:
		lines = append(lines, "Nothing is certainly wrong. Likely:")
	case len(lines) == 0:
		lines = append(lines, "No problems found.")
	}
	add(r.Likely)
	total := 0
	var rows [][]string
	for _, load := range r.Loaded {
		part := map[string]string{"description": c.Muted(" (description)")}[load.Part]
		total += load.Bytes
		rows = append(rows, []string{look.Right(fmt.Sprint(load.Bytes), 9), look.Path(load.File, c.User) + part})
	}
	if total > 0 {
		lines = append(lines, "", fmt.Sprintf("Loaded into every conversation here: %d bytes, about %s tokens", total, core.Compact(int64(total/4))))
	}
	return append(lines, look.Table(rows)...)
}
