package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/install"
	"waterbear/core/machine/store"
	"waterbear/tmux"
)

func hookPayload() []byte {
	payload, _ := io.ReadAll(io.LimitReader(os.Stdin, claude.MaxHook))
	_, _ = io.Copy(io.Discard, os.Stdin)
	return payload
}

// hook never fails and never prints: Claude Code would take either as a decision.
func hook(ctx context.Context, h home.Home) {
	env := core.ParseEnv(os.Environ())
	leaveHook(ctx, store.Store{Home: h}, env, claude.ParseHook(hookPayload(), env, time.Now()))
}

// leaveHook stores a hook for the guard or, on a full disk, hands it over.
func leaveHook(ctx context.Context, s store.Store, env core.Env, h core.Hook) {
	token := env.Get(install.LaunchVariable)
	if token == "" || s.PutHook(token, h) == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := api.Hook.Call(ctx, api.Socket(s.Socket()), api.Hooked{Token: token, Hook: h}); err != nil {
		s.NoteLostHook(token)
	}
}

// statusLine notes the permission mode, which only the footer shows, and then runs the user's own status line.
func statusLine(ctx context.Context, h home.Home, tmuxProgram string) error {
	payload := hookPayload()
	env := core.ParseEnv(os.Environ())
	s := store.Store{Home: h}

	status := claude.ParseHook(payload, env, time.Now())
	status.Event = core.HookStatus
	client := tmux.Client{Program: tmuxProgram, Socket: tmux.SocketOf(env.Get("TMUX")), Env: env.Strings()}
	screens, _ := client.Capture(ctx, false, env.Get("TMUX_PANE"))
	// A teammate in another pane may have been handed the same settings.
	if len(screens) == 0 {
		leaveHook(ctx, s, env, status)
	} else if screens[0].Mark == env.Get(install.AgentVariable)+"/"+env.Get(install.LaunchVariable) {
		status.Mode = claude.ReadScreen(screens[0].Text).Mode
		leaveHook(ctx, s, env, status)
	}

	sources := claude.LoadSources(s.Files(env.Get(install.AgentVariable)))
	sources.Account = claude.DirOf(env)
	sources.Project = claude.ProjectOf(payload)
	command := sources.StatusLine()
	if command == "" {
		return nil
	}
	own := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	own.Stdin = bytes.NewReader(payload)
	own.Stdout = os.Stdout
	own.Stderr = os.Stderr
	return own.Run()
}
