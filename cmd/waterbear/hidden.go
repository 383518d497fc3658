package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/integration"
	"waterbear/core/kind/claudecode"
	"waterbear/core/machine/far"
	"waterbear/core/machine/home"
	"waterbear/core/machine/host"
	"waterbear/core/machine/local"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
)

// runHidden runs the commands that only waterbear itself calls.
func runHidden(ctx context.Context, args []string) (handled bool, err error) {
	switch {
	case filepath.Base(os.Args[0]) == host.TeammateProgram:
		return true, teammate(filepath.Dir(os.Args[0]), args)
	case len(args) == 2 && args[0] == host.HookCommand:
		hook(ctx, storeAt(args[1]))
		return true, nil
	case len(args) == 3 && args[0] == host.StatusCommand:
		return true, statusLine(ctx, storeAt(args[1]), args[2])
	case len(args) == 3 && args[0] == host.LaunchCommand:
		return true, launch(ctx, home.Home{State: args[1]}, args[2])
	case len(args) == 1 && args[0] == far.ServeCommand:
		return true, serve(ctx)
	case len(args) == 2 && args[0] == far.ShellCommand:
		return true, farShell(ctx, args[1])
	case len(args) == 1 && args[0] == integration.Command:
		journalLater()
		return true, nil
	case len(args) == 1 && args[0] == integration.RouteCommand:
		routeElsewhere()
		return true, nil
	case len(args) == 2 && args[0] == service.WatchdogCommand:
		service.Watchdog(ctx, home.Home{State: args[1]})
		return true, nil
	case len(args) == 1 && args[0] == service.ParentCommand:
		return true, parent(ctx)
	}
	return false, nil
}

func storeAt(state string) store.Store { return store.Store{State: state} }

// launch turns a pane's process into the body. Folder, environment and arguments come over
// the socket, so they pass through neither tmux nor a shell, and need no room on the disk.
func launch(ctx context.Context, h home.Home, token string) error {
	body, err := api.Claim.Call(ctx, api.Socket(h.Socket()), api.Name{Name: token})
	if err != nil {
		return err
	}
	if err := os.Chdir(body.Dir); err != nil {
		return err
	}
	terminal := core.ParseEnv(os.Environ()).Filter(func(name string) bool {
		return slices.Contains([]string{"TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"}, name)
	})
	env := terminal.With(body.Env...).With(core.Var{Name: "PWD", Value: body.Dir}, core.Var{Name: core.PIDVariable, Value: strconv.Itoa(os.Getpid())})
	proc.Mark(body.Env.Get("HOME"))
	release := store.Store{Home: h}.HoldBodyLock()
	defer release()
	return fmt.Errorf("%s cannot be run: %w", body.Argv[0], syscall.Exec(body.Argv[0], body.Argv, env.Strings()))
}

// teammate becomes the lead's program, with the lead's environment. files is the lead's folder in the state folder.
func teammate(files string, args []string) error {
	all, err := storeAt(filepath.Dir(filepath.Dir(files))).LoadAll()
	i := slices.IndexFunc(all.Agents, func(a core.Agent) bool { return a.ID == filepath.Base(files) })
	if i < 0 {
		return errors.Join(errors.New("the record of this teammate's lead is gone"), err)
	}
	a := all.Agents[i]
	lead := a.Environ(home.Exists).With(core.Var{Name: core.AgentVariable, Value: a.ID}, core.Var{Name: core.LaunchVariable, Value: a.Run.Body.Token})
	env := claudecode.TeammateEnviron(core.ParseEnv(os.Environ()), lead)
	return fmt.Errorf("%s cannot be run: %w", a.Spec.Program, syscall.Exec(a.Spec.Program, append([]string{a.Spec.Program}, args...), env.Strings()))
}

// journalLater leaves the note to a process of its own, so that Claude Code's exit is not delayed.
func journalLater() {
	path := claudecode.ReadCall(os.Stdin, nil).Transcript()
	c, err := local.New(core.ParseEnv(os.Environ()), "")
	self, selfErr := os.Executable()
	if errors.Join(err, selfErr) == nil && path != "" && c.Settings().Journal.Folder != "" {
		cmd := exec.Command(self, "journal", "--", path) //nolint:noctx // it outlives us
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		_ = cmd.Start()
	}
}

func parent(ctx context.Context) error {
	h, err := home.Find(core.ParseEnv(os.Environ()))
	if err != nil {
		return err
	}
	self, err := service.Executable()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	return service.Parent(ctx, h, self)
}
