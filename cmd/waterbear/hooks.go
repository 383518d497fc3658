package main

import (
	"context"
	"errors"
	"os"

	"waterbear/core"
	"waterbear/core/kind/claudecode"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/local"
	"waterbear/core/machine/store"
)

// hook never fails, and prints only what routing has to say: Claude Code takes either as a decision.
func hook(ctx context.Context, s store.Store) {
	env := core.ParseEnv(os.Environ())
	call := claudecode.ReadCall(os.Stdin, env)
	if !call.Genuine() {
		return
	}
	leaveHook(ctx, s, env, call.Hook())
	route(call, env, true)
}

// routeElsewhere is the hook in the user's own settings. A body has its footer from its own hook.
func routeElsewhere() {
	env := core.ParseEnv(os.Environ())
	route(claudecode.ReadCall(os.Stdin, env), env, env.Get(core.LaunchVariable) == "")
}

func route(call claudecode.Call, env core.Env, withFooter bool) {
	h, err := home.Find(env)
	if err != nil || !call.Routable() {
		return
	}
	settings, _ := config.Load(h) // with a mistake, the last good settings
	answer := call.Route(settings.Routing.Routes())
	if answer == nil && withFooter && settings.Routing.Footer {
		answer = call.Footer()
	}
	_, _ = os.Stdout.Write(answer) // Claude Code may have stopped listening
}

func leaveHook(ctx context.Context, s store.Store, env core.Env, h core.Hook) {
	token := env.Get(core.LaunchVariable)
	teammate := env.Get(core.TeammateVariable) != "" // it was handed the body's settings
	if token != "" && !teammate {
		_ = local.LeaveHook(ctx, s, token, h) // Claude Code would take a failure as a decision
	}
}

// statusLine tells the guard what the footer shows, and then runs the user's own status line.
func statusLine(ctx context.Context, s store.Store, tmuxProgram string) error {
	env := core.ParseEnv(os.Environ())
	call := claudecode.ReadCall(os.Stdin, env)
	if !call.Genuine() {
		return errors.New("only Claude Code itself runs the status line")
	}
	leaveHook(ctx, s, env, call.Status(ctx, tmuxProgram))
	own := call.UsersStatusLine(ctx, s)
	if own == nil {
		return nil
	}
	own.Stdout = os.Stdout
	own.Stderr = os.Stderr
	return own.Run()
}
