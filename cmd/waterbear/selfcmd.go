package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core/api"
)

// selfStatus holds the bash waterbear's exit statuses.
var selfStatus = map[api.Code]int{api.NotABody: 3, api.Occupied: 4, api.Modal: 5, api.Interrupt: 6}

func (c *cli) selfCommand() *cobra.Command {
	var req api.SelfCommand
	var keys, screen bool
	cmd := command("selfcmd [TEXT | --keys KEY... | --screen | --where]", "Let an agent open and drive its own menus",
		"waterbear selfcmd /hooks\nwaterbear selfcmd --keys Down Enter\nwaterbear selfcmd --force --keys Escape", 0, anyNumber,
		func(cmd *cobra.Command, args []string) error {
			if (screen || req.Where) == (len(args) > 0) {
				return statusError{misuse(cmd, errors.New("give TEXT, --keys KEY..., --screen or --where")), 1}
			}
			if keys {
				req.Keys = args
			} else {
				req.Text = strings.Join(args, " ")
			}
			reply, err := api.Self.Call(cmd.Context(), c.Guard(), req)
			if failed, ok := errors.AsType[*api.Error](err); ok {
				return statusError{err, max(selfStatus[failed.Code], 1)}
			} else if err != nil && c.Env.Get("TMUX") == "" {
				return statusError{errors.New("selfcmd works only inside tmux"), selfStatus[api.NotABody]}
			}
			return c.reply(reply, err)
		})
	cmd.Long = "Type a command into the calling agent's own composer, or press keys in the menu that it opened, and print the screen.\n" +
		"It cannot answer a permission prompt or change permissions.\n\n" +
		"Exit status: 1 usage or refused, 3 not in an agent's pane, 4 the composer holds a draft, 5 a dialog is open, 6 an interrupting key."
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return statusError{misuse(cmd, err), 1} })
	f := cmd.Flags()
	f.BoolVar(&keys, "keys", false, "the arguments are keys, as tmux names them")
	f.BoolVar(&screen, "screen", false, "only print the screen")
	f.BoolVar(&req.Where, "where", false, "only print the pane's id")
	f.BoolVar(&req.Force, "force", false, "allow Escape, to close a menu")
	return c.reports(cmd)
}
