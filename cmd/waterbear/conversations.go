package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/tui/look"
)

func (c *cli) conversationsCommand() *cobra.Command {
	var tools bool
	cmd := command("conversations [QUERY]", "List this machine's conversations, or search all that was said in them",
		"waterbear conversations\nwaterbear conversations login bug\nwaterbear conversations '\"connection refused\"' --tools", 0, anyNumber,
		func(cmd *cobra.Command, words []string) error {
			// A later run is over before a collection would pay.
			usual := debug.SetGCPercent(-1)
			time.AfterFunc(20*time.Millisecond, func() { debug.SetGCPercent(usual) })
			var progress atomic.Pointer[string]
			progress.Store(new("Reading transcripts"))
			list, err := busyWith(func() string { return *progress.Load() }, func() ([]core.Conversation, error) {
				return c.Archive().Search(cmd.Context(), strings.Join(words, " "), tools, func(done, all int) {
					progress.Store(new(fmt.Sprintf("Reading transcripts: %d of %d", done, all)))
				})
			})
			if err != nil {
				return err
			}
			return show(&c.output, list, func() error { return c.printConversations(list) })
		})
	cmd.Long = "With a query, list the conversations in which people or the assistant said all of its words, in any case,\n" +
		"each with its passage. Double quotes make a phrase. Titles, folders, ids and agents' names count too."
	cmd.Flags().BoolVar(&tools, "tools", false, "also search tool calls and their output, which is slower")
	return c.reports(cmd)
}

func (c *cli) printConversations(list []core.Conversation) error {
	if len(list) == 0 {
		return c.print("No conversation was found.")
	}
	rows := make([][]string, len(list))
	for i, found := range list {
		rows[i] = c.conversationRow(found)
	}
	lines := c.tableLines("ID|UPDATED|AGENT|ORIGIN|FOLDER|ABOUT", rows)
	for i, found := range list {
		if found.Passage != nil {
			lines[i+1] += "\n    " + c.Passage(*found.Passage)
		}
	}
	return c.print(lines...)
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
	if found.Deleted {
		about = c.Warn("[deleted; our copy] ") + about
	}
	if found.Parent != "" {
		about = c.Other(fmt.Sprintf("[%s of %s] ", found.Relation, short(string(found.Parent)))) + about
	}
	return []string{
		short(found.SessionID), core.Stamp(found.Updated.Time), c.Accent(string(cmp.Or(found.Agent, "-"))), string(found.Origin),
		look.Tail(look.Path(string(cmp.Or(found.Dir, "-")), c.User), 36), about,
	}
}
