package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core"
)

// named completes a command's first arguments with the names of agents.
func (c *cli) named(cmd *cobra.Command, count int) *cobra.Command {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) < count && c.open() == nil {
			agents, _, _ := c.Select(nil)
			for _, a := range agents {
				names = append(names, a.Name)
			}
			for _, v := range (core.Snapshot{}).With(c.Hello().Machine, c.HostStates(cmd.Context())).Agents {
				names = append(names, v.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

// offer completes a flag's value.
func (c *cli) offer(cmd *cobra.Command, flag string, values func(typed string) []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, c.completing(values))
}

func (c *cli) completing(values func(typed string) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		if c.open() != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return values(typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// stateOffers completes the last state of a list.
func stateOffers(typed string) (offers []string) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	for _, state := range core.States {
		offers = append(offers, earlier+string(state))
	}
	return offers
}

// conversationOffers lists the latest conversations, each with what it is about.
func (c *cli) conversationOffers(typed string) []string {
	const most = 30
	offers := []string{core.NewSession + "\ta new conversation"}
	all, _ := c.Archive().Conversations() // an id can be typed without them
	for _, found := range all {
		if strings.HasPrefix(found.SessionID, typed) && len(offers) <= most {
			offers = append(offers, found.SessionID+"\t"+core.Excerpt(string(cmp.Or(found.Title, found.FirstMessage)), 60))
		}
	}
	return offers
}
