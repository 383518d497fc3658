package service

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// embedded needs no service manager: the guard and a minimal parent restart each other for as
// long as a marker file exists.
type embedded struct{ home home.Home }

// ParentCommand is the hidden command that runs the parent.
const ParentCommand = "_parent"

func (e embedded) marker() string     { return e.home.Path("embedded") }
func (e embedded) parentLock() string { return e.home.Path("parent.lock") }

func (embedded) Available(context.Context) bool  { return true }
func (embedded) Installed() bool                 { return true }
func (embedded) Unattended(context.Context) bool { return false }

func (e embedded) Install(ctx context.Context, argv, env []string) ([]string, error) {
	// The old pair goes first, or it would bring back the old program.
	if err := e.Remove(ctx); err != nil {
		return nil, err
	}
	if err := Mark(e.home); err != nil {
		return nil, err
	}
	cmd, err := e.start([]string{argv[0], ParentCommand}, env)
	if err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return nil, nil
}

func (e embedded) Remove(ctx context.Context) error {
	err := os.Remove(e.marker())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	parent, _ := proc.Holder(e.parentLock())
	end(ctx, parent)
	guard, _ := proc.Holder(e.home.GuardLock())
	end(ctx, guard)
	return err
}

// start runs a process that is free of our terminal, folder and descriptors.
func (e embedded) start(argv, env []string) (*exec.Cmd, error) {
	program := argv[0]
	if !home.Exists(program) {
		program = e.home.ProgramLink()
	}
	cmd := exec.Command(program, argv[1:]...) //nolint:noctx // it outlives us
	cmd.Env = env
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if log, err := os.OpenFile(e.home.GuardLog(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	return cmd, cmd.Start()
}

// keep runs argv whenever nothing holds the lock.
func (e embedded) keep(ctx context.Context, lock string, argv ...string) {
	const brief = time.Second
	var pause time.Duration
	// A marker that has been made anew belongs to another pair.
	for marker := home.Stamp(e.marker()); ctx.Err() == nil && marker != "" && home.Stamp(e.marker()) == marker; {
		began := time.Now()
		if p, held := proc.Holder(lock); held {
			_ = proc.Wait(ctx, p)
		} else if cmd, err := e.start(argv, os.Environ()); err == nil {
			if info, err := proc.Stat(cmd.Process.Pid); err == nil && proc.Wait(ctx, info.Process) != nil && ctx.Err() != nil {
				return
			}
			// A kill says nothing about the program, so only its own exits slow it down.
			_ = cmd.Wait()
			if !cmd.ProcessState.Exited() {
				began = time.Time{}
			}
		}
		pause = min(pause*2+10*time.Millisecond, 5*time.Second)
		if time.Since(began) > brief {
			pause = 0
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Parent is the embedded guard's parent. It returns at once if there is one already.
func Parent(ctx context.Context, h home.Home, self string) error {
	e := embedded{h}
	lock, err := proc.Lock(e.parentLock())
	if err != nil {
		return err
	}
	defer lock.Close()
	go watchOver(ctx, h)
	e.keep(ctx, h.GuardLock(), self, "guard", "run", "--service", core.ServiceEmbedded)
	return nil
}

// KeepParent is the guard's half of the bargain.
func KeepParent(ctx context.Context, h home.Home, self string) {
	e := embedded{h}
	e.keep(ctx, e.parentLock(), self, ParentCommand)
}

// Mark has the embedded guard kept again, after its state folder was deleted.
func Mark(h home.Home) error { return os.WriteFile(embedded{h}.marker(), nil, 0o600) }
