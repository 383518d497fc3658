package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/move"
)

func (c *cli) moveCommand() *cobra.Command {
	var m move.Move
	var yes, dryRun, back bool
	cmd := command("move NAME", "Take an agent to another folder or machine, in the same conversation",
		"waterbear move max --dir ~/code/renamed\nwaterbear move max --to far\nwaterbear move far:max --to here", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			m.Agent = args[0]
			if going := m.To != "" || m.Dir != ""; going == back {
				return misuse(cmd, errors.New("give --dir, --to or both, or else --take-back"))
			}
			if back {
				return c.takeBack(cmd.Context(), m.Agent, yes, dryRun)
			}
			return c.move(cmd.Context(), &m, yes, dryRun)
		})
	f := cmd.Flags()
	f.StringVar(&m.Dir, "dir", "", "the `folder` to go on in (default: the same, counted from the home folder)")
	f.StringVar(&m.To, "to", "", "the `host` to go to, or \"here\"")
	f.BoolVar(&yes, "yes", false, "do not ask")
	f.BoolVar(&dryRun, "dry-run", false, "print the plan, and change nothing")
	f.BoolVar(&back, "take-back", false, "keep the agent as it left, when the machine that it went to is lost")
	_ = cmd.MarkFlagDirname("dir")
	c.offer(cmd, "to", func(string) []string { return append(c.Settings().Hosts, core.Here) })
	return c.named(c.reports(cmd), 1)
}

func (c *cli) move(ctx context.Context, m *move.Move, yes, dryRun bool) error {
	m.Client = c.Client()
	m.Self = c.Hello().Name
	if m.To == m.Self && !slices.Contains(c.Settings().Hosts, m.To) { // as a host's advice names this machine
		m.To = core.Here
	}
	if from, _ := core.SplitHost(m.Agent); cmp.Or(m.To, from, core.Here) == core.Here {
		here, _ := os.Getwd() // without it, the folder is not found
		m.Dir = c.Expand(m.Dir, here)
	} else {
		m.Dir = core.Abbreviate(m.Dir, c.User) // the shell has put this machine's home for a ~
	}
	plan, done, err := m.Plan(ctx)
	if dryRun && !done {
		plan = append(plan, "Nothing was changed.")
	}
	if err != nil || done || dryRun {
		return c.outcome(api.Outcome{Name: m.Agent, OK: true, Lines: plan}, err)
	}
	if err := c.agree(plan, yes); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return c.outcome(busy("Moving, once it is idle", func() (api.Outcome, error) { return m.Run(ctx) }))
}

// agree shows a plan, and asks unless that is not wanted.
func (c *cli) agree(plan []string, yes bool) error {
	if c.json && !yes {
		fmt.Fprintln(os.Stderr, core.Clean(strings.Join(plan, "\n")))
	}
	if err := c.say(api.Outcome{OK: true, Lines: plan}); err != nil || yes {
		return err
	}
	return confirm("Go ahead?")
}

func (c *cli) takeBack(ctx context.Context, ref string, yes, dryRun bool) error {
	plan := []string{"Take " + ref + " back, as it was when it left. If the other machine still runs it, the conversation will go on in two places."}
	if s, err := c.Everything(ctx); err == nil {
		_, name := core.SplitHost(ref)
		for _, v := range s.Agents {
			if _, bare := core.SplitHost(v.Name); bare == name && v.Name != ref && v.State != core.Unknown {
				return fmt.Errorf("%s is there and can be reached, so bring it back whole with: waterbear move %[1]s --to HOST", v.Name)
			}
		}
	}
	if dryRun {
		return c.outcome(api.Outcome{Name: ref, OK: true, Lines: append(plan, "Nothing was changed.")}, nil)
	}
	if err := c.agree(plan, yes); err != nil {
		return err
	}
	return c.outcome(api.About(ctx, c.Client(), ref, api.Stay, func(name string) api.Staying { return api.Staying{Name: name, Back: true} }))
}
