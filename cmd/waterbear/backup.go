package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/backup"
)

// backupReport is what `backup --json` prints.
type backupReport struct {
	backup.Result
	Mirrored bool `json:"mirrored"`
}

func (c *cli) backupCommand() *cobra.Command {
	var accept bool
	cmd := command("backup", "Snapshot what you wrote in Claude Code's folder", "waterbear backup\nwaterbear backup log\nwaterbear backup diff 2h", 0, 0,
		func(cmd *cobra.Command, _ []string) error { return c.reportBackup(cmd.Context(), accept) })
	cmd.Flags().BoolVar(&accept, "accept", false, "take the files as they are: end a mass-deletion alert, or continue another machine's mirror")
	cmd.AddCommand(c.backupLogCommand(), c.backupDiffCommand(), c.backupEncryptCommand())
	return c.reports(cmd)
}

func (c *cli) reportBackup(ctx context.Context, accept bool) error {
	method := api.Backup
	if accept {
		method = api.AcceptFiles
	}
	done, err := busy("Backing up", func() (api.BackedUp, error) { return c.ask(ctx, method, api.None{}) })
	if err != nil {
		return err
	}
	r := backupReport{Result: done.Result, Mirrored: done.Mirrored}
	err = errors.Join(failure(done.Failure), show(&c.output, r, func() error { return c.print(c.backupLines(r)...) }))
	if err == nil && r.Lost != "" {
		return errReported
	}
	return err
}

func (c *cli) backupLines(r backupReport) []string {
	lines := []string{"Nothing has changed since the last snapshot."}
	if len(r.Changes) > 0 {
		lines[0] = "Took a snapshot: " + backup.Summarize(r.Changes) + "."
	}
	names := map[backup.Why][]string{}
	for _, s := range r.Skipped {
		names[s.Why] = append(names[s.Why], core.Line(s.Path))
	}
	for _, why := range slices.Sorted(maps.Keys(names)) {
		lines = append(lines, fmt.Sprintf("Not backed up (%s): %s", why, strings.Join(names[why], ", ")))
	}
	if r.Mirrored {
		lines = append(lines, "The mirror is up to date.")
	}
	if r.Lost != "" {
		lines = append(lines, c.Bad(core.Line(string(r.Lost))))
	}
	return lines
}

func (c *cli) backupLogCommand() *cobra.Command {
	var count uint16
	cmd := command("log [PATH]", "List the snapshots, newest first", "waterbear backup log\nwaterbear backup log CLAUDE.md", 0, 1,
		func(cmd *cobra.Command, args []string) error {
			path, err := c.inClaude(args)
			if err != nil {
				return err
			}
			log, err := c.Archive().Repo().Log(cmd.Context(), int(count), path)
			if err != nil {
				return err
			}
			return show(&c.output, log, func() error {
				var rows [][]string
				for _, s := range log {
					rows = append(rows, []string{c.Accent(s.ID[:8]), s.Time.Format(time.DateTime), fmt.Sprint(s.Files), core.Line(s.Summary)})
				}
				return c.table("SNAPSHOT|TAKEN|FILES|CHANGE", rows)
			})
		})
	cmd.Flags().Uint16VarP(&count, "lines", "n", 50, "how many to list")
	return c.reports(cmd)
}

func (c *cli) backupDiffCommand() *cobra.Command {
	return c.reports(command("diff [SNAPSHOT]", "Show what a snapshot changed", "waterbear backup diff\nwaterbear backup diff 3f2a9c1e", 0, 1,
		func(cmd *cobra.Command, args []string) error {
			diff, err := c.Archive().Repo().Diff(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			lines := strings.Split(strings.TrimSuffix(core.Spelled(diff), "\n"), "\n")
			return show(&c.output, lines, func() error {
				for i, line := range lines {
					if strings.HasPrefix(line, "+") {
						lines[i] = c.Good(line)
					} else if strings.HasPrefix(line, "-") {
						lines[i] = c.Bad(line)
					}
				}
				return c.print(lines...)
			})
		}))
}

// inClaude reads an optional path, given in full or from Claude Code's folder.
func (c *cli) inClaude(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	dir := string(c.Archive().Folder())
	path, err := filepath.Rel(dir, c.Expand(args[0], dir))
	if err != nil || !filepath.IsLocal(path) {
		return "", fmt.Errorf("%s is not inside %s", args[0], dir)
	}
	if path == "." {
		return "", nil
	}
	return path, nil
}
