package requests

import (
	"context"
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/guard"
	"waterbear/core/guard/courier"
)

// keys does not wait for the keeper or the keyboard: it is the same as typing while attached.
func (h *handler) keys(ctx context.Context, _ api.Peer, in api.Input) (api.None, error) {
	k, err := h.g.Named(in.Name)
	if err != nil {
		return api.None{}, err
	}
	a := k.Sight().Agent
	if !a.Run.Body.Exists() || a.Run.Body.PID() != in.PID {
		return api.None{}, fmt.Errorf("the body of %s has been replaced", in.Name)
	}
	return api.None{}, h.machine.Relay(ctx, a, in.Text, in.Paste)
}

func (h *handler) interrupt(ctx context.Context, _ api.Peer, n api.Name) (api.Outcome, error) {
	k, err := h.g.Named(n.Name)
	if err != nil {
		return api.Outcome{}, err
	}
	working := func(*guard.Loop) error {
		if state := k.Sight().View.State; state != core.Working {
			return fmt.Errorf("%s is %s, so there is no turn to interrupt", n.Name, state)
		}
		return nil
	}
	err = k.Type(ctx, working, (*courier.Typist).Interrupt)
	return api.Outcome{Name: n.Name, OK: true, Lines: []string{"Interrupted " + n.Name + "."}}, err
}
