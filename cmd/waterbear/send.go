package main

import (
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
)

func (c *cli) sendCommand() *cobra.Command {
	var m api.Message
	cmd := command("send NAME [TEXT]", "Speak to an agent as its user",
		"waterbear send max \"run the tests\" --wait\ngit diff | waterbear send max\nwaterbear send max /compact --command", 1, anyNumber,
		func(cmd *cobra.Command, args []string) (err error) {
			if m.Name, m.Text, err = addressed(cmd, args); err != nil {
				return err
			}
			return c.reply(busy("Waiting for "+m.Name, func() (api.Reply, error) { return c.Client().Send(cmd.Context(), m) }))
		})
	cmd.Long = "Type a message into an agent's empty composer, and confirm that it arrived. It waits for a turn to end.\n" +
		"A dialog or a draft makes it fail at once, unless --timeout is given. Without TEXT, standard input is sent."
	cmd.Flags().BoolVar(&m.Wait, "wait", false, "wait for the answer, and print it")
	cmd.Flags().BoolVar(&m.Command, "command", false, "let a leading / or ! act as a command")
	timeoutFlag(cmd, &m.Timeout)
	return c.named(c.reports(cmd), 1)
}

// addressed reads NAME and the text, which is the other arguments or else standard input.
func addressed(cmd *cobra.Command, args []string) (name, text string, err error) {
	text = strings.Join(args[1:], " ")
	if len(args) == 1 && term.IsTerminal(int(os.Stdin.Fd())) {
		return "", "", misuse(cmd, errors.New("give the text as an argument, or on standard input"))
	} else if len(args) == 1 || text == "-" {
		input, err := io.ReadAll(io.LimitReader(home.Text(os.Stdin), core.MaxText+1))
		text = string(input)
		if err != nil {
			return "", "", err
		}
	}
	return args[0], text, api.CheckText(text)
}

// timeout is a flag that takes 90s, 10m or a bare number of seconds.
type timeout struct{ *api.Seconds }

func timeoutFlag(cmd *cobra.Command, into *api.Seconds) {
	cmd.Flags().Var(timeout{into}, "timeout", "give up after this long, such as 90s or 10m")
}

func (timeout) String() string { return "" }
func (timeout) Type() string   { return "duration" }

func (t timeout) Set(text string) error {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	*t.Seconds = api.Seconds(d.Seconds())
	if err != nil || d < 0 {
		return errors.New("use a length of time, such as 90s or 10m")
	}
	return nil
}

func (c *cli) reply(r api.Reply, err error) error {
	if err != nil {
		return err
	}
	return show(&c.output, r, func() error {
		if r.Text == "" {
			return nil
		}
		return c.print(core.Clean(string(r.Text)))
	})
}
