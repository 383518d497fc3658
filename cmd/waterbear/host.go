package main

import (
	"cmp"
	"context"
	"encoding/hex"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/far"
	"waterbear/core/machine/local"
)

func (c *cli) hostCommand() *cobra.Command {
	add := command("add HOST", "Check an ssh destination, and show its agents here", "waterbear host add far\nwaterbear host add me@example.com", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			return c.outcome(c.ask(cmd.Context(), api.AddHost, api.Name{Name: args[0]}))
		})
	remove := command("remove HOST", "Forget a host; its agents carry on", "waterbear host remove far", 1, 1,
		func(cmd *cobra.Command, args []string) error {
			return c.outcome(c.ask(cmd.Context(), api.RemoveHost, api.Name{Name: args[0]}))
		})
	remove.ValidArgsFunction = c.completing(func(string) []string { return c.Settings().Hosts })
	list := command("list", "List the hosts", "waterbear host list", 0, 0, func(cmd *cobra.Command, _ []string) error { return c.listHosts(cmd.Context()) })
	return family("host add|list|remove", "Manage the other machines whose agents are shown here", "waterbear host add far", c.reports(add), c.reports(list), c.reports(remove))
}

func (c *cli) listHosts(ctx context.Context) error {
	s, err := c.Everything(ctx)
	if err != nil {
		return err
	}
	return show(&c.output, s.Hosts, func() error {
		if len(s.Hosts) == 0 {
			return c.print("There are no hosts. Add one with: waterbear host add HOST")
		}
		var rows [][]string
		for _, h := range s.Hosts {
			state := cmp.Or(string(h.Problem), "being dialled")
			if h.SameAs != "" {
				state = "the same machine as " + string(h.SameAs)
			} else if h.Linked {
				state = "linked"
			}
			rows = append(rows, []string{c.Bold(h.Name), cmp.Or(core.Line(string(h.Guard.Version)), "-"), state})
		}
		return c.table("HOST|GUARD|STATE", rows)
	})
}

// serve answers another machine, through ssh.
func serve(ctx context.Context) error {
	m, err := local.New(core.ParseEnv(os.Environ()), release())
	if err != nil {
		return err
	}
	m.Serving = true
	_ = m.Service().Upgrade(ctx, m.Version) // a guard that stays is still worth talking to
	return far.Serve(ctx, os.Stdin, os.Stdout, m.Hello(), m)
}

// farShell becomes a login shell in a folder, for another machine's dashboard.
func farShell(ctx context.Context, encoded string) error {
	m, err := local.New(core.ParseEnv(os.Environ()), release())
	if err != nil {
		return err
	}
	if _, err := api.MayOpenShell.Call(ctx, m, api.None{}); err != nil {
		return err
	}
	folder, err := hex.DecodeString(encoded)
	if err != nil {
		return err
	}
	if err := os.Chdir(core.Expand(string(folder), os.Getenv("HOME"), "")); err != nil {
		return err
	}
	shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh")
	return syscall.Exec(shell, []string{"-" + filepath.Base(shell)}, os.Environ())
}
