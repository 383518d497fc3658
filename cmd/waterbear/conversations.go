package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/tui/look"
)

func (c *cli) conversationsCommand() *cobra.Command {
	return c.reports(command("conversations [QUERY]", "List every conversation on this machine, newest first",
		"waterbear conversations\nwaterbear conversations login bug", 0, anyNumber, func(_ *cobra.Command, words []string) error {
			list, err := busy("Reading transcripts", func() ([]core.Conversation, error) { return c.Archive().Conversations(strings.Join(words, " ")) })
			if err != nil {
				return err
			}
			return show(&c.output, list, func() error {
				if len(list) == 0 {
					return c.print("No conversation was found.")
				}
				rows := make([][]string, len(list))
				for i, found := range list {
					rows[i] = c.conversationRow(found)
				}
				return c.table("ID|UPDATED|AGENT|ORIGIN|FOLDER|ABOUT", rows)
			})
		}))
}

func (c *cli) conversationRow(found core.Conversation) []string {
	short := func(id string) string {
		if c.terminal { // --session takes the start of an id
			id = id[:min(len(id), 8)]
		}
		return core.Line(id)
	}
	about := core.Excerpt(string(found.FirstMessage), 100)
	if found.Title != "" {
		about = c.Bold(string(found.Title)) + "  " + about
	}
	if found.Parent != "" {
		about = c.Other(fmt.Sprintf("[%s of %s] ", found.Relation, short(string(found.Parent)))) + about
	}
	return []string{
		short(found.SessionID), core.Stamp(found.Updated.Time), c.Accent(string(cmp.Or(found.Agent, "-"))), string(found.Origin),
		look.Tail(look.Path(string(cmp.Or(found.Dir, "-")), c.User), 36), about,
	}
}
