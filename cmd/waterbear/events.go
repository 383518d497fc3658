package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) eventsCommand() *cobra.Command {
	cmd := command("events [NAME...]", "Stream events as JSON lines", "waterbear events\nwaterbear events max | jq -r .state", 0, anyNumber,
		func(cmd *cobra.Command, names []string) (err error) {
			lines := json.NewEncoder(c.out)
			lines.SetEscapeHTML(false)
			ended := api.Events.Stream(cmd.Context(), c.Guard(), api.Names{Names: names}, func(e core.Event) bool {
				err = lines.Encode(e)
				return err == nil
			})
			if errors.Is(ended, api.ErrGuardLost) {
				return errors.New("the guard went away; subscribe again to get each agent's present state")
			}
			return errors.Join(err, ended)
		})
	return c.named(c.reports(cmd), anyNumber)
}
