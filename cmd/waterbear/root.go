package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/local"
	"waterbear/tui"
)

// cli is what every command shares.
type cli struct {
	*local.Machine
	output
}

// action is a command's work, with its arguments.
type action func(cmd *cobra.Command, args []string) error

func (c *cli) open() (err error) {
	c.output.open()
	c.Machine, err = local.New(core.ParseEnv(os.Environ()), release())
	c.Terminal = term.IsTerminal(int(os.Stdin.Fd()))
	return err
}

// ask makes a request of this machine. It is the only way in which a command changes anything.
func (c *cli) ask[P, R any](ctx context.Context, m api.Method[P, R], params P) (R, error) {
	return m.Call(ctx, c.Machine, params)
}

// failure is the error for a step that failed after others had been done, or nil.
func failure(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}

// prepare also replaces a guard whose program this one has replaced, as `make install` does.
func (c *cli) prepare(cmd *cobra.Command) error {
	if err := c.open(); err != nil {
		return err
	}
	managesGuard := cmd.HasParent() && cmd.Parent().Name() == "guard" && cmd.Name() != "status"
	changesNothing := cmd.Flags().Changed("dry-run") || cmd.Flags().Changed("print-config") || cmd.Flags().Changed("self-test")
	if managesGuard || changesNothing || cmd.Hidden {
		return nil
	}
	return c.Service().Upgrade(cmd.Context(), c.Version)
}

func newRoot(c *cli) *cobra.Command {
	cobra.EnableCommandSorting = false
	var twins bool
	root := &cobra.Command{
		Use:   "waterbear",
		Short: "Keep Claude Code agents alive, in the same conversation",
		Long: "waterbear keeps Claude Code agents alive. One that crashes, is patched, is quit or meets a reboot\n" +
			"comes back by itself in tmux, in the same conversation.\n\nWith no command it opens the dashboard, or prints the list if output is not a terminal.",
		Example: "  waterbear install max --wake \"read NOTES.md\"\n  waterbear\n  waterbear --twins",
		Version: release(), SilenceUsage: true, SilenceErrors: true, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if like := cmd.SuggestionsFor(args[0]); len(like) > 0 {
				return misuse(cmd, fmt.Errorf("there is no command %q; did you mean %s?", args[0], strings.Join(like, " or ")))
			}
			return misuse(cmd, fmt.Errorf("there is no command %q", args[0]))
		},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return c.prepare(cmd) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case twins:
				return c.twins(cmd.Context(), nil)
			case c.json || !c.terminal || !term.IsTerminal(int(os.Stdin.Fd())):
				return c.list(cmd.Context(), false)
			}
			c.Terminal = false // the dashboard has it, so ssh cannot ask there
			return tui.Run(cmd.Context(), c.Client(), c.Edit)
		},
	}
	root.Flags().BoolVar(&twins, "twins", false, "print the twin cards and exit")
	c.reports(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.Contains(cmd.Use, "[TEXT]") {
			err = fmt.Errorf("%w; put -- before text that starts with -", err)
		}
		return misuse(cmd, err)
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start here:", []*cobra.Command{c.installCommand(), c.listCommand(), c.attachCommand(), c.stopCommand(), c.doctorCommand()}},
		{"More about agents:", []*cobra.Command{c.showCommand(), c.logsCommand(), c.startCommand(), c.restartCommand(), c.convergeCommand(),
			c.renameCommand(), c.moveCommand(), c.uninstallCommand(), c.conversationsCommand()}},
		{"Talking to agents:", []*cobra.Command{c.sendCommand(), c.ringCommand(), c.readCommand(), c.waitCommand(), c.eventsCommand(), c.selfCommand(), c.reportCommand()}},
		{"Claude Code's folder:", []*cobra.Command{c.backupCommand(), c.restoreCommand(), c.auditCommand(), c.journalCommand(), c.usageCommand()}},
		{"Set-up:", []*cobra.Command{c.hostCommand(), c.skillCommand(), c.integrationCommand(), c.guardCommand(), manualCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID("Set-up:")
	root.SetCompletionCommandGroupID("Set-up:")
	return root
}

func misuse(cmd *cobra.Command, err error) error {
	return usageError{fmt.Errorf("%w\nSee: %s --help", err, cmd.CommandPath())}
}

// anyNumber is an upper bound on arguments that is no bound.
const anyNumber = 1 << 20

// command describes a command that takes between least and most arguments.
func command(use, short, example string, least, most int, run action) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), RunE: run,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return usageError{fmt.Errorf("usage: %s\nSee: %s --help", cmd.UseLine(), cmd.CommandPath())}
			}
			return nil
		},
	}
}

// family is a command that only holds others.
func family(use, short, example string, members ...*cobra.Command) *cobra.Command {
	cmd := command(use, short, example, 1, 0, func(*cobra.Command, []string) error { return nil })
	cmd.AddCommand(members...)
	return cmd
}

// reports gives a command --json.
func (c *cli) reports(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
	return cmd
}
