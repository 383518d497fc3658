package api

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/transcript"
)

// Transport reaches one machine.
type Transport interface {
	Dialer
	// Attach returns the command that shows one of that machine's panes on this terminal.
	Attach(name string, p Pane) *exec.Cmd
	// Shell returns the command that opens a shell in one of its folders.
	Shell(folder string) *exec.Cmd
}

// Client is everything that can be asked of this machine and its hosts. Wherever it takes the name of an
// agent or a folder, HOST: in front picks the machine.
type Client struct {
	Transport Transport
	Hosts     Hosts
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

func named(name string) Name { return Name{name} }

func (m Message) to(name string) Message {
	m.Name = name
	return m
}

// follow passes on a stream about an agent or a folder.
func follow[P, R any](ctx context.Context, c Client, ref string, m Method[P, R], params func(string) P, show func(R)) error {
	host, bare := core.SplitHost(ref)
	to, err := c.At(ctx, host)
	if err != nil {
		return err
	}
	return m.Stream(ctx, to, params(bare), func(r R) bool {
		show(r)
		return true
	})
}

// Screen follows an agent's pane until it closes or ctx ends.
func (c Client) Screen(ctx context.Context, name string, show func(core.Frame)) error {
	return follow(ctx, c, name, Screen, named, show)
}

func folderAt(path string) Folder { return Folder{path} }

// Checkout follows a folder's branch and changes until ctx ends.
func (c Client) Checkout(ctx context.Context, folder string, show func(core.Checkout)) error {
	host, _ := core.SplitHost(folder)
	return follow(ctx, c, folder, Checkout, folderAt, func(now core.Checkout) {
		if now.Repository != "" {
			now.Repository = core.OnHost(host, now.Repository)
		}
		show(now)
	})
}

// Diff lists the files that differ from a checkout's last commit, with their changes.
func (c Client) Diff(ctx context.Context, folder string) ([]core.FileChange, error) {
	return About(ctx, c, folder, Diff, folderAt)
}

// Shell returns the command that opens a shell in a folder.
func (c Client) Shell(ctx context.Context, folder string) (*exec.Cmd, error) {
	host, path := core.SplitHost(folder)
	to, err := c.At(ctx, host)
	if err != nil {
		return nil, err
	}
	return to.Shell(path), nil
}

// Attach returns the command that enters an agent's pane.
func (c Client) Attach(ctx context.Context, ref string) (*exec.Cmd, error) {
	host, name := core.SplitHost(ref)
	pane, err := AskAt(ctx, c, host, Locate, Name{name})
	if err != nil {
		return nil, err
	}
	to, err := c.At(ctx, host)
	if err != nil {
		return nil, err
	}
	return to.Attach(name, pane), nil
}

// Turns reads a part of an agent's conversation.
func (c Client) Turns(ctx context.Context, p Paging) (transcript.Page, error) {
	return About(ctx, c, p.Name, Turns, func(name string) Paging { return Paging{name, p.Conversation, p.Range} })
}

// Keys passes on what a person types.
func (c Client) Keys(ctx context.Context, in Input) error {
	_, err := About(ctx, c, in.Name, Keys, func(name string) Input { return Input{name, in.PID, in.Text, in.Paste} })
	return err
}

// Interrupt ends an agent's turn.
func (c Client) Interrupt(ctx context.Context, name string) (Outcome, error) {
	return About(ctx, c, name, EndTurn, named)
}

// Queue lists the messages that wait for an agent.
func (c Client) Queue(ctx context.Context, name string) ([]core.Queued, error) {
	return About(ctx, c, name, Queue, named)
}

// Withdraw drops a message that waits.
func (c Client) Withdraw(ctx context.Context, m Message) error {
	_, err := About(ctx, c, m.Name, Withdraw, m.to)
	return err
}

// Hold leaves a person's message with the guard, which gives it to the agent at its prompt.
func (c Client) Hold(ctx context.Context, m Message) (Outcome, error) {
	return About(ctx, c, m.Name, Hold, m.to)
}

// Send speaks to an agent as its user.
func (c Client) Send(ctx context.Context, m Message) (Reply, error) {
	return About(ctx, c, m.Name, Send, m.to)
}

// Ring queues a message.
func (c Client) Ring(ctx context.Context, m Message) (Reply, error) {
	return About(ctx, c, m.Name, Ring, m.to)
}

// Read returns an agent's last answer, or its screen.
func (c Client) Read(ctx context.Context, r Reading) (Reply, error) {
	return About(ctx, c, r.Name, Read, func(name string) Reading { return Reading{name, r.Screen} })
}

// Wait waits for one of some states.
func (c Client) Wait(ctx context.Context, w Waiting) (core.AgentView, error) {
	return About(ctx, c, w.Name, Wait, func(name string) Waiting { return Waiting{name, w.Until, w.Timeout} })
}

// Logs returns the end of an agent's history.
func (c Client) Logs(ctx context.Context, ref string, lines int) ([]core.Event, error) {
	return About(ctx, c, ref, Logs, func(name string) Tail { return Tail{name, lines} })
}

// Welcome looks for what is missing, and for agents to take over.
func (c Client) Welcome(ctx context.Context) (Greeting, error) {
	return AskAt(ctx, c, "", Welcome, None{})
}

// Details gathers everything about an agent.
func (c Client) Details(ctx context.Context, name string) (Details, error) {
	return About(ctx, c, name, Show, named)
}

// Doctor checks the named agents and their machines, or all of this machine.
func (c Client) Doctor(ctx context.Context, names []string) ([]core.Finding, error) {
	return Each(ctx, c, Doctor, Names{Names: names}, func(err error) core.Finding {
		return core.Finding{Level: core.Problem, Check: "host", Text: err.Error()}
	})
}

// Conversations lists those of a machine that match every word of a query, the newest first.
func (c Client) Conversations(ctx context.Context, host, query string) ([]core.Conversation, error) {
	return AskAt(ctx, c, host, Conversations, Query{query})
}

// Usage counts a machine's tokens from a time on.
func (c Client) Usage(ctx context.Context, host string, since time.Time) ([]usage.Row, error) {
	return AskAt(ctx, c, host, Usage, Period{since})
}

// Folders completes the start of a folder's path on a machine.
func (c Client) Folders(ctx context.Context, host, typed string) ([]string, error) {
	return AskAt(ctx, c, host, Folders, Query{typed})
}

// Dialog reads the question that an agent is asking.
func (c Client) Dialog(ctx context.Context, name string) (core.Dialog, error) {
	return About(ctx, c, name, Dialog, named)
}

// Answer gives a person's choice to a dialog, if that one is still on the screen.
func (c Client) Answer(ctx context.Context, choice Choice) (Outcome, error) {
	return About(ctx, c, choice.Name, Answer, func(name string) Choice { return Choice{name, choice.Dialog, choice.Choice} })
}

// Seen marks an agent's last turn as looked at. Without a guard there is nothing to tell.
func (c Client) Seen(ctx context.Context, name string) { _, _ = About(ctx, c, name, Seen, named) }

// Installing is an install as its machine is asked for it.
func Installing(req core.Installation) func(string) core.Installation {
	return func(name string) core.Installation {
		req.Name = name
		return req
	}
}

// Install creates or repairs an agent.
func (c Client) Install(ctx context.Context, req core.Installation) (Outcome, error) {
	return About(ctx, c, req.Name, Install, Installing(req))
}

// Order starts, stops, restarts or converges agents. All means those of this machine.
func (c Client) Order(ctx context.Context, m Method[Names, []Outcome], n Names) ([]Outcome, error) {
	return Each(ctx, c, m, n, func(err error) Outcome { return Outcome{Lines: []string{err.Error()}} })
}

// Rename renames an agent, on its own machine.
func (c Client) Rename(ctx context.Context, r Renaming) (Outcome, error) {
	from, _ := core.SplitHost(r.Old)
	to, name := core.SplitHost(r.New)
	if to != "" && to != from {
		return Outcome{}, Fail(BadRequest, "a rename does not change an agent's machine; `waterbear move` does")
	}
	return About(ctx, c, r.Old, Rename, func(old string) Renaming { return Renaming{old, name} })
}

// Uninstall removes an agent.
func (c Client) Uninstall(ctx context.Context, r core.Removal) (Outcome, error) {
	return About(ctx, c, r.Name, Uninstall, func(name string) core.Removal {
		r.Name = name
		return r
	})
}

// StartGuard starts a machine's guard, or replaces the one that runs.
func (c Client) StartGuard(ctx context.Context, host string) (Outcome, error) {
	return AskAt(ctx, c, host, StartGuard, None{})
}
