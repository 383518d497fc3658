package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"waterbear/core/api"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func (c *cli) backupEncryptCommand() *cobra.Command {
	var key string
	cmd := command("encrypt", "Choose the mirror's passphrase or key, and push it", "waterbear backup encrypt\nwaterbear backup encrypt --key ~/keys/age.txt", 0, 0,
		func(cmd *cobra.Command, _ []string) error {
			if c.Settings().Backup.Remote == "" {
				return fmt.Errorf("there is no mirror yet. Set remote under [backup] in %s, and run this again", c.Config)
			}
			secret, err := chooseSecret(key)
			if err != nil {
				return err
			}
			if _, err := c.ask(cmd.Context(), api.SetKey, secret); err != nil {
				return err
			}
			return c.reportBackup(cmd.Context(), false)
		})
	cmd.Long = "Ask for a passphrase, or read one from standard input, and encrypt the mirror with age from now on.\n" +
		"Nothing can be restored from the mirror without it, so keep it somewhere else than this machine."
	cmd.Flags().StringVar(&key, "key", "", "encrypt to this age public `key`, or to that of this key file, in place of a passphrase")
	return c.reports(cmd)
}

func chooseSecret(key string) (api.MirrorKey, error) {
	if key != "" {
		return api.MirrorKey{Key: key}, nil
	}
	passphrase, err := askPassphrase("Choose a passphrase for the mirror")
	if err != nil {
		return api.MirrorKey{}, err
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		if again, err := askPassphrase("Type it again"); err != nil || again != passphrase {
			return api.MirrorKey{}, errors.Join(err, errors.New("nothing was changed, since the two differ"))
		}
	}
	return api.MirrorKey{Passphrase: []byte(passphrase)}, nil
}

// askPassphrase reads from the terminal without echo, or takes the first line of a pipe.
func askPassphrase(question string) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			return line, nil
		}
		return "", errors.New("a passphrase is needed, and there is no terminal to ask on. Give it on standard input")
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K"+question+": ")
	typed, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	return string(typed), err
}
