package claudecode

import (
	"context"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
)

// Post implements kind.Inbox.
func (*Kind) Post(ctx context.Context, address, text string, serial int) error {
	return claude.Post(ctx, address, text, serial)
}

// Listening implements kind.Inbox.
func (*Kind) Listening(ctx context.Context, address string) bool {
	return claude.Listening(ctx, address)
}

// Pulse implements kind.Inbox.
func (*Kind) Pulse(ctx context.Context, address string, wait time.Duration) core.Pulse {
	return claude.Pulse(ctx, address, wait)
}

// Inbound implements kind.Inbox.
func (*Kind) Inbound(a core.Agent) core.Inbound { return claude.SourcesOf(a).Inbound() }

// Dialog implements kind.Menus.
func (*Kind) Dialog(captured, salt string) (core.Dialog, bool) {
	return claude.ReadDialog(captured, salt)
}

// Interrupts implements kind.Menus.
func (*Kind) Interrupts(key string) bool { return claude.Interrupts(key) }

// CheckKey implements kind.Menus.
func (*Kind) CheckKey(key, screen string) error { return claude.CheckKey(key, screen) }
