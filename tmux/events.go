package tmux

import (
	"context"
)

// hookSlot is our index in each hook's array, far from the ones that a user's own hooks take.
const hookSlot = "[7731]"

var changeHooks = []string{
	"window-layout-changed", "window-linked", "window-unlinked", "window-renamed", "window-pane-changed",
	"session-renamed", "session-closed", "session-window-changed", "pane-exited",
	"client-attached", "client-detached", "client-session-changed",
}

const changeChannel = "waterbear-changed"

// AnnounceChanges makes the server wake AwaitChange whenever panes, layouts or clients change.
func (c Client) AnnounceChanges(ctx context.Context) error {
	commands := make([]command, len(changeHooks))
	for i, hook := range changeHooks {
		commands[i] = command{"set-hook", "-g", hook + hookSlot, "wait-for -S " + changeChannel}
	}
	_, err := c.run(ctx, commands...)
	return err
}

// AwaitChange blocks until the next change, or until the server ends.
func (c Client) AwaitChange(ctx context.Context) error {
	return c.process(ctx, c.argv(command{"wait-for", changeChannel})).Run()
}
