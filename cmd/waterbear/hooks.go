package main

import (
	"context"
	"os"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claudecode"
	"waterbear/core/machine/store"
)

// hook never fails and never prints: Claude Code would take either as a decision.
func hook(ctx context.Context, s store.Store) {
	env := core.ParseEnv(os.Environ())
	leaveHook(ctx, s, env, claudecode.ReadCall(os.Stdin, env).Hook())
}

// leaveHook stores a hook for the guard or, on a full disk, hands it over.
func leaveHook(ctx context.Context, s store.Store, env core.Env, h core.Hook) {
	token := env.Get(core.LaunchVariable)
	teammate := env.Get(core.TeammateVariable) != "" // it was handed the body's settings
	if token == "" || teammate || s.PutHook(token, h) == nil {
		return
	}
	if _, err := api.Hook.Within(time.Second).Call(ctx, api.Socket(s.Socket()), api.Hooked{Token: token, Hook: h}); err != nil {
		s.NoteLostHook(token)
	}
}

// statusLine tells the guard what the footer shows, and then runs the user's own status line.
func statusLine(ctx context.Context, s store.Store, tmuxProgram string) error {
	env := core.ParseEnv(os.Environ())
	call := claudecode.ReadCall(os.Stdin, env)
	leaveHook(ctx, s, env, call.Status(ctx, tmuxProgram))
	own := call.UsersStatusLine(ctx, s)
	if own == nil {
		return nil
	}
	own.Stdout = os.Stdout
	own.Stderr = os.Stderr
	return own.Run()
}
