package guardtest

import (
	"context"
	"net"
	"strconv"
	"time"

	"waterbear/core"
	"waterbear/core/api"
)

// Dial implements api.Dialer, for a person.
func (w *World) Dial(ctx context.Context, method string) (net.Conn, error) {
	return caller{w, api.Peer{Complete: true}}.Dial(ctx, method)
}

// As is a dialer for a command that runs in an agent's body.
func (w *World) As(name string) api.Dialer {
	return caller{w, api.Peer{Processes: []core.Process{w.Record(name).Run.Body.Process}, Complete: true}}
}

// Untraced is a dialer for a process that has exited before it could be traced.
func (w *World) Untraced() api.Dialer { return caller{w: w} }

// Methods lists what the guard answers, with who may call each.
func (w *World) Methods() (methods map[string]api.Access) {
	w.Do(func() { methods = w.guard.server.Methods() })
	return methods
}

type caller struct {
	w    *World
	peer api.Peer
}

func (c caller) Dial(context.Context, string) (conn net.Conn, err error) {
	c.w.Do(func() {
		p := c.w.guard
		if p.dead() || p.server == nil {
			err = api.ErrNoGuard
			return
		}
		conn = p.server.Connect(p.ctx, c.peer)
		context.AfterFunc(p.ctx, func() { _ = conn.Close() })
	})
	return conn, err
}

// Installation is the request for a new agent.
func Installation(name string) core.Installation {
	return core.Installation{Name: name, Cwd: "/" + name, Environ: core.Env{{Name: "PATH", Value: "/bin"}}}
}

// Install gives the world an agent that has had one turn, and returns its conversation.
func (w *World) Install(name string) (conversation string) {
	w.t.Helper()
	if out, err := api.Install.Call(w.t.Context(), w, Installation(name)); err != nil || !out.OK {
		w.t.Fatal(out, err)
	}
	w.Do(func() {
		b := w.Body(name)
		b.ShiftTab(core.ModeAuto)
		b.Prompt("hello")
		conversation = b.Conversation
	})
	time.Sleep(10 * time.Second)
	return conversation
}

// View is an agent as the guard shows it.
func (w *World) View(name string) core.AgentView {
	w.t.Helper()
	all, err := api.List.Call(w.t.Context(), w, api.None{})
	if err != nil {
		w.t.Fatal(err)
	}
	v, _ := all.Find(name)
	return v
}

// Answer gives a person's choice through the guard. No other key may reach a dialog.
func (w *World) Answer(choice api.Choice) error {
	w.Do(func() { w.choice = strconv.Itoa(choice.Choice) })
	defer w.Do(func() { w.choice = "" })
	_, err := api.Answer.Call(w.t.Context(), w, choice)
	return err
}
