package main

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
)

func (c *cli) eventsCommand() *cobra.Command {
	cmd := command("events [NAME...]", "Stream events as JSON lines", "waterbear events\nwaterbear events max far:max | jq -r .state", 0, anyNumber,
		func(cmd *cobra.Command, names []string) error {
			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			lines := json.NewEncoder(c.out)
			lines.SetEscapeHTML(false)
			var writing sync.Mutex
			err := c.Events(ctx, names, func(e core.Event) {
				writing.Lock()
				defer writing.Unlock()
				if err := lines.Encode(e); err != nil {
					stop(err)
				}
			})
			if errors.Is(err, api.ErrGuardLost) {
				return errors.New("the guard went away; subscribe again to get each agent's present state")
			}
			return err
		})
	return c.named(c.reports(cmd), anyNumber)
}
