package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/transcript"
)

// Transport reaches one machine.
type Transport interface {
	Dialer
	// Attach returns the command that shows one of that machine's panes on this terminal.
	Attach(Pane) *exec.Cmd
	// Shell returns the command that opens a shell in one of its folders.
	Shell(folder string) *exec.Cmd
}

// Client is everything that the dashboard can ask of a machine.
type Client struct {
	Transport Transport
	// Version is the client's own.
	Version string
}

// Ask is Call, and says which side to upgrade if a request is not understood.
func Ask[P, R any](ctx context.Context, d Dialer, version string, m Method[P, R], params P) (R, error) {
	result, err := m.Call(ctx, d, params)
	if failed, ok := errors.AsType[*Error](err); !ok || failed.Code != BadRequest {
		return result, err
	}
	if health, unknown := Status.Call(ctx, d, None{}); unknown == nil {
		if advice := core.UpgradeAdvice(version, string(health.Version)); advice != "" {
			return result, Fail(BadRequest, fmt.Sprintf("%v. %s", err, advice))
		}
	}
	return result, err
}

func ask[P, R any](ctx context.Context, c Client, m Method[P, R], params P) (R, error) {
	return Ask(ctx, c.Transport, c.Version, m, params)
}

// Watch passes on a snapshot at every change until ctx ends, and reconnects whenever it must.
func (c Client) Watch(ctx context.Context, show func(core.Snapshot)) {
	const redial = 50 * time.Millisecond
	var last core.Snapshot
	for ctx.Err() == nil {
		agents := map[string]core.AgentView{}
		err := Watch.Stream(ctx, c.Transport, None{}, func(u Update) bool {
			for _, name := range u.Removed {
				delete(agents, name)
			}
			for _, v := range u.Changed {
				agents[v.Name] = v
			}
			last = core.Snapshot{Guard: u.Guard, Agents: slices.Collect(maps.Values(agents)), Sessions: u.Sessions}
			show(last)
			return true
		})
		if errors.Is(err, ErrGuardHung) {
			show(last.Silenced(err.Error()))
		}
		select {
		case <-ctx.Done():
		case <-time.After(redial):
		}
	}
}

// Screen follows an agent's pane until it closes or ctx ends.
func (c Client) Screen(ctx context.Context, name string, show func(core.Frame)) error {
	return Screen.Stream(ctx, c.Transport, Name{name}, func(f core.Frame) bool {
		show(f)
		return true
	})
}

// Checkout follows a folder's branch and changes until ctx ends.
func (c Client) Checkout(ctx context.Context, folder string, show func(core.Checkout)) error {
	return Checkout.Stream(ctx, c.Transport, Folder{folder}, func(now core.Checkout) bool {
		show(now)
		return true
	})
}

// Diff lists the files that differ from a checkout's last commit, with their changes.
func (c Client) Diff(ctx context.Context, folder string) ([]core.FileChange, error) {
	return ask(ctx, c, Diff, Folder{folder})
}

// Shell returns the command that opens a shell in a folder.
func (c Client) Shell(folder string) *exec.Cmd { return c.Transport.Shell(folder) }

// Turns reads a part of an agent's conversation.
func (c Client) Turns(ctx context.Context, p Paging) (transcript.Page, error) {
	return ask(ctx, c, Turns, p)
}

// Keys passes on what a person types.
func (c Client) Keys(ctx context.Context, in Input) error {
	_, err := ask(ctx, c, Keys, in)
	return err
}

// Interrupt ends an agent's turn.
func (c Client) Interrupt(ctx context.Context, name string) (Outcome, error) {
	return ask(ctx, c, EndTurn, Name{name})
}

// Queue lists the messages that wait for an agent.
func (c Client) Queue(ctx context.Context, name string) ([]core.Queued, error) {
	return ask(ctx, c, Queue, Name{name})
}

// Withdraw drops a message that waits.
func (c Client) Withdraw(ctx context.Context, m Message) error {
	_, err := ask(ctx, c, Withdraw, m)
	return err
}

// Welcome looks for what is missing, and for agents to take over.
func (c Client) Welcome(ctx context.Context) (Greeting, error) { return ask(ctx, c, Welcome, None{}) }

// Details gathers everything about an agent.
func (c Client) Details(ctx context.Context, name string) (Details, error) {
	return ask(ctx, c, Show, Name{name})
}

// Doctor checks the machine and the named agents, or all.
func (c Client) Doctor(ctx context.Context, names []string) ([]core.Finding, error) {
	return ask(ctx, c, Doctor, Names{Names: names})
}

// Conversations lists those that match every word of a query, the newest first.
func (c Client) Conversations(ctx context.Context, query string) ([]core.Conversation, error) {
	return ask(ctx, c, Conversations, Query{query})
}

// Usage counts tokens from a time on.
func (c Client) Usage(ctx context.Context, since time.Time) ([]usage.Row, error) {
	return ask(ctx, c, Usage, Period{since})
}

// Folders completes the start of a folder's path.
func (c Client) Folders(ctx context.Context, typed string) ([]string, error) {
	return ask(ctx, c, Folders, Query{typed})
}

// Dialog reads the question that an agent is asking.
func (c Client) Dialog(ctx context.Context, name string) (core.Dialog, error) {
	return ask(ctx, c, Dialog, Name{name})
}

// Attach returns the command that enters an agent's pane.
func (c Client) Attach(ctx context.Context, name string) (*exec.Cmd, error) {
	pane, err := ask(ctx, c, Locate, Name{name})
	if err != nil {
		return nil, err
	}
	return c.Transport.Attach(pane), nil
}

// Seen marks an agent's last turn as looked at. Without a guard there is nothing to tell.
func (c Client) Seen(ctx context.Context, name string) {
	_, _ = Seen.Call(ctx, c.Transport, Name{name})
}

// Install creates or repairs an agent.
func (c Client) Install(ctx context.Context, req core.Installation) (Outcome, error) {
	return ask(ctx, c, Install, req)
}

// Order starts, stops, restarts or converges agents.
func (c Client) Order(ctx context.Context, m Method[Names, []Outcome], n Names) ([]Outcome, error) {
	return ask(ctx, c, m, n)
}

// Rename renames an agent.
func (c Client) Rename(ctx context.Context, r Renaming) (Outcome, error) {
	return ask(ctx, c, Rename, r)
}

// Uninstall removes an agent.
func (c Client) Uninstall(ctx context.Context, r core.Removal) (Outcome, error) {
	return ask(ctx, c, Uninstall, r)
}

// Hold leaves a person's message with the guard, which gives it to the agent at its prompt.
func (c Client) Hold(ctx context.Context, m Message) (Outcome, error) { return ask(ctx, c, Hold, m) }

// Answer gives a person's choice to a dialog, if that one is still on the screen.
func (c Client) Answer(ctx context.Context, choice Choice) (Outcome, error) {
	return ask(ctx, c, Answer, choice)
}

// StartGuard starts the guard, or replaces the one that runs.
func (c Client) StartGuard(ctx context.Context) (Outcome, error) {
	return ask(ctx, c, StartGuard, None{})
}
