package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/backup"
	"waterbear/core/machine/home"
)

// restoreReport is what `restore --json` prints.
type restoreReport struct {
	backup.Plan
	// Transcripts names the agents whose conversations are put back.
	Transcripts []string      `json:"transcripts"`
	Outcomes    []api.Outcome `json:"outcomes"`
	Done        bool          `json:"done"`
	// writes is false if the plan has no file to write.
	writes bool
}

// configured stands for the remote in config.toml.
const configured = "configured"

func (c *cli) restoreCommand() *cobra.Command {
	var req api.Restoring
	var remote string
	var yes, dryRun bool
	cmd := command("restore [PATH]", "Bring back what was deleted from Claude Code's folder",
		"waterbear restore\nwaterbear restore skills/deploy\nwaterbear restore CLAUDE.md --at 2h\nwaterbear restore --remote=git@example.com:me/claude.git", 0, 1,
		func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			req.Mirror = remote != ""
			if req.Mirror && remote != configured {
				req.Remote = remote
				if _, err := os.Stat(remote); err == nil {
					req.Remote, _ = filepath.Abs(remote)
				}
			}
			r := restoreReport{Transcripts: []string{}, Outcomes: []api.Outcome{}}
			req.Path, err = c.inClaude(args)
			likeAnAddress := err != nil || strings.Contains(req.Path, ":")
			if remote == configured && likeAnAddress {
				return misuse(cmd, errors.New("join the remote's address to its flag, as in --remote=URL"))
			} else if err != nil {
				return err
			}
			if req.Servers && req.Path != "" {
				return misuse(cmd, errors.New("--mcp restores the MCP servers alone, so it takes no PATH"))
			}
			planned, err := c.planRestore(ctx, req, dryRun)
			if err != nil {
				return err
			}
			r.Plan = planned.Plan
			r.writes = planned.Writes
			if req.Path == "" && !req.Servers {
				r.Transcripts = append(r.Transcripts, c.Archive().Incomplete()...)
			}
			if !c.json {
				err = c.print(c.planLines(r)...)
			}
			anything := r.writes || len(r.Transcripts) > 0
			if err == nil && !dryRun && anything {
				err = c.restore(ctx, &r, yes)
			}
			return errors.Join(err, show(&c.output, r, func() error { return nil }))
		})
	cmd.Long = "Show a plan, and then restore the last whole state of what you wrote, and your agents' transcripts.\n" +
		"What is there is snapshotted first. A file that exists is replaced only when you give a PATH or --at."
	f := cmd.Flags()
	f.StringVar(&req.At, "at", "", "restore from this `snapshot`: its id, a time, or how long ago, such as 2h")
	f.StringVar(&remote, "remote", "", "restore from the mirror in config.toml, or the one at =`URL`")
	f.Lookup("remote").NoOptDefVal = configured
	f.StringVar(&req.KeyFile, "key", "", "open the mirror with this age key `file`, in place of a passphrase")
	f.BoolVar(&req.Servers, "mcp", false, "put back the MCP servers that ~/.claude.json has lost, and nothing else")
	f.BoolVarP(&yes, "yes", "y", false, "do not ask")
	f.BoolVar(&dryRun, "dry-run", false, "print the plan, and change nothing")
	return c.reports(cmd)
}

// planRestore shows no spinner for the mirror, since that may ask for its passphrase.
func (c *cli) planRestore(ctx context.Context, req api.Restoring, dryRun bool) (api.RestorePlan, error) {
	if !req.Mirror {
		method := api.PlanRestore
		if dryRun {
			method = api.PreviewRestore
		}
		return busy("Comparing", func() (api.RestorePlan, error) { return c.ask(ctx, method, req) })
	}
	plan, err := c.ask(ctx, api.PlanRestore, req)
	if failed, ok := errors.AsType[*api.Error](err); !ok || failed.Code != api.NeedsPassphrase {
		return plan, err
	}
	passphrase, err := askPassphrase("The mirror's passphrase")
	if err != nil {
		return plan, err
	}
	req.Passphrase = []byte(passphrase)
	return c.ask(ctx, api.PlanRestore, req)
}

func (c *cli) planLines(r restoreReport) (lines []string) {
	if !r.writes && len(r.Transcripts) == 0 {
		return []string{"Nothing is missing. For an earlier version, give a PATH or --at; see: waterbear backup log"}
	}
	if r.writes {
		lines = append(lines, fmt.Sprintf("From snapshot %.8s of %s, into %s:", r.From.ID, core.Stamp(r.From.Time), core.Line(string(c.Archive().Folder()))))
	}
	add := func(verb, after string, paths []string) {
		for _, path := range paths {
			lines = append(lines, "  "+verb+" "+core.Line(path)+after)
		}
	}
	add(c.Good("restore"), "", r.Missing)
	add(c.Warn("replace"), "", r.Replaced)
	add(c.Muted("keep   "), c.Muted(" (it is newer; name it to replace it)"), r.Kept)
	add(c.Good("restore"), "'s transcript", r.Transcripts)
	add(c.Good("restore"), ", an MCP server in .claude.json", r.Servers)
	for _, link := range r.Links {
		lines = append(lines, core.Line(fmt.Sprintf("%s is a link, so its files go to %s.", link.Path, link.Target)))
	}
	return lines
}

func (c *cli) restore(ctx context.Context, r *restoreReport, yes bool) (err error) {
	if !yes {
		if err := confirm("Restore these?"); err != nil {
			return err
		}
	}
	if r.writes {
		if _, err := c.ask(ctx, api.Restore, api.None{}); err != nil {
			return err
		}
		restored := core.Count(len(r.Missing)+len(r.Replaced), "file")
		if len(r.Servers) > 0 {
			restored = core.Count(len(r.Servers), "MCP server")
		}
		err = c.say(api.Outcome{OK: true, Lines: []string{"Restored " + restored + "."}})
		for _, path := range slices.Concat(r.Missing, r.Replaced) {
			if target, notLink := os.Readlink(c.Archive().Folder().Path(path)); notLink == nil && !home.Exists(c.Archive().Folder().Path(path)) {
				err = errors.Join(err, c.say(api.Outcome{Lines: []string{fmt.Sprintf("%s is a link to %s, which does not exist and is outside the backup.", path, target)}}))
			}
		}
	}
	outcomes, failed := busy("Restoring transcripts", func() ([]api.Outcome, error) {
		if len(r.Transcripts) == 0 {
			return nil, nil
		}
		return c.ask(ctx, api.Recover, api.Names{Names: r.Transcripts})
	})
	r.Outcomes = append(r.Outcomes, outcomes...)
	r.Done = failed == nil
	return errors.Join(err, failed, c.say(outcomes...))
}
