package main

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
)

func (c *cli) eventsCommand() *cobra.Command {
	cmd := command("events [NAME...]", "Stream events as JSON lines", "waterbear events\nwaterbear events max far:max | jq -r .state", 0, anyNumber,
		func(cmd *cobra.Command, names []string) error {
			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			var writing sync.Mutex
			err := c.Events(ctx, names, func(e core.Event) {
				writing.Lock()
				defer writing.Unlock()
				if err := codec.WriteLine(c.out, e); err != nil {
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
