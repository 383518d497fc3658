package service

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"waterbear/core/api"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// WatchdogCommand is the hidden command that watches over a guard which has no parent of ours.
const WatchdogCommand = "_watchdog"

const (
	checkEvery = 15 * time.Second
	// misses is how many unanswered requests in a row prove a guard hung.
	misses = 3
)

// Watchdog kills a hung guard, which whatever runs it then replaces. It ends with its parent.
func Watchdog(ctx context.Context, h home.Home) {
	parent, err := proc.Stat(os.Getppid())
	if err != nil {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go watchOver(ctx, h)
	_ = proc.Wait(ctx, parent.Process)
}

// StartWatchdog runs one until ctx ends. A service manager restarts only a guard that has died.
func StartWatchdog(ctx context.Context, h home.Home, self string) error {
	cmd := exec.CommandContext(ctx, self, WatchdogCommand, h.State)
	cmd.Dir = "/"
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

func watchOver(ctx context.Context, h home.Home) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkEvery):
		}
		killIfHung(ctx, h, misses)
	}
}

// killIfHung kills a guard that leaves this many requests unanswered. It could not act on a polite signal.
func killIfHung(ctx context.Context, h home.Home, requests int) {
	guard, _ := proc.Holder(h.GuardLock())
	for range requests {
		if _, err := api.Status.Call(ctx, api.Socket(h.Socket()), api.None{}); !errors.Is(err, api.ErrGuardHung) {
			return
		}
	}
	_ = proc.Signal(guard, syscall.SIGKILL)
}
