// Package tui is the dashboard. It draws snapshots and turns keys into requests; every rule is the core's.
package tui

import (
	"context"
	"os/exec"
	"time"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/usage"
	"waterbear/transcript"
	"waterbear/tui/look"
)

// Core is what the dashboard asks for, which api.Client offers. Any call may be slow, so none is made while drawing.
type Core interface {
	Watch(ctx context.Context, show func(core.Snapshot))
	Screen(ctx context.Context, name string, show func(core.Frame)) error
	Checkout(ctx context.Context, folder string, show func(core.Checkout)) error
	Diff(ctx context.Context, folder string) ([]core.FileChange, error)
	Turns(ctx context.Context, p api.Paging) (transcript.Page, error)
	Queue(ctx context.Context, name string) ([]core.Queued, error)
	Welcome(ctx context.Context) (api.Greeting, error)
	Details(ctx context.Context, name string) (api.Details, error)
	Doctor(ctx context.Context, names []string) ([]core.Finding, error)
	Conversations(ctx context.Context, host, query string) ([]core.Conversation, error)
	Usage(ctx context.Context, host string, since time.Time) ([]usage.Row, error)
	Folders(ctx context.Context, host, typed string) ([]string, error)
	Dialog(ctx context.Context, name string) (core.Dialog, error)

	Attach(ctx context.Context, name string) (*exec.Cmd, error)
	Seen(ctx context.Context, name string)
	Install(ctx context.Context, req core.Installation) (api.Outcome, error)
	Order(ctx context.Context, m api.Method[api.Names, []api.Outcome], n api.Names) ([]api.Outcome, error)
	Rename(ctx context.Context, r api.Renaming) (api.Outcome, error)
	Uninstall(ctx context.Context, r core.Removal) (api.Outcome, error)
	Hold(ctx context.Context, m api.Message) (api.Outcome, error)
	Withdraw(ctx context.Context, m api.Message) error
	Keys(ctx context.Context, in api.Input) error
	Interrupt(ctx context.Context, name string) (api.Outcome, error)
	Shell(ctx context.Context, folder string) (*exec.Cmd, error)
	Answer(ctx context.Context, choice api.Choice) (api.Outcome, error)
	StartGuard(ctx context.Context, host string) (api.Outcome, error)
}

// Editor returns the command that opens a text in the person's own editor, and what reads it back.
type Editor func(text string) (cmd *exec.Cmd, result func() (string, error), err error)

// Run shows the dashboard until the user quits.
func Run(ctx context.Context, c Core, edit Editor) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	m := newModel(ctx, c, time.Now)
	m.editor = edit
	go c.Watch(ctx, m.snapshots.put)
	_, err := tea.NewProgram(m, tea.WithFPS(120)).Run()
	return err
}

// latest passes on only the newest value, so that its producer never waits for the screen.
type latest[T any] chan T

func (l latest[T]) put(value T) {
	select {
	case <-l:
	default:
	}
	l <- value
}

// next is the command that delivers the next value as a message.
func (l latest[T]) next(ctx context.Context) tea.Cmd {
	return func() tea.Msg {
		select {
		case value := <-l:
			return value
		case <-ctx.Done():
			return nil
		}
	}
}

// app is what every part of the dashboard needs.
type app struct {
	ctx    context.Context //nolint:containedctx // it ends when the dashboard does
	core   Core
	editor Editor
	now    func() time.Time
	look.Theme
	home string
}
