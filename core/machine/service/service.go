// Package service starts the guard and keeps it running: through launchd, systemd, or by itself.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
	"waterbear/launchd"
	"waterbear/systemd"
)

// Manager keeps one program running.
type Manager interface {
	Available(ctx context.Context) bool
	Installed() bool
	Install(ctx context.Context, argv, env []string) (advice []string, err error)
	Remove(ctx context.Context) error
	// Unattended reports whether the program comes back after a reboot.
	Unattended(ctx context.Context) bool
}

// Service is one Home's guard.
type Service struct {
	Home home.Home
	Env  core.Env
	// Forced is the manager that config.toml asks for, if any.
	Forced string
	// Trial is the environment of a guard that is only being tried, and must leave nothing behind.
	Trial core.Env
}

var names = []string{core.ServiceLaunchd, core.ServiceSystemd, core.ServiceEmbedded}

// Manager returns the named manager.
func (s Service) Manager(name string) Manager {
	label := "waterbear"
	if s.Home.Custom {
		label += "-" + s.Home.Tag()[:8]
	}
	switch name {
	case core.ServiceLaunchd:
		return launchd.Job{Label: "local." + label + ".guard", Home: s.Home.User, UID: os.Getuid(), Log: s.Home.GuardLog(), Env: s.Env.Strings()}
	case core.ServiceSystemd:
		dir := filepath.Join(cmp.Or(s.Env.Get("XDG_CONFIG_HOME"), filepath.Join(s.Home.User, ".config")), "systemd", "user")
		unit := systemd.Unit{Name: label + ".service", Dir: dir, UID: os.Getuid(), Env: s.Env.Strings(), KeepLinger: s.Trial != nil}
		if s.Env.Get("XDG_RUNTIME_DIR") == "" && unit.Installed() { // as under cron
			unit.Env = append(unit.Env, fmt.Sprint("XDG_RUNTIME_DIR=/run/user/", unit.UID))
		}
		return unit
	}
	return embedded{s.Home}
}

// Current names the manager that is set up, without asking any.
func (s Service) Current() string {
	return names[slices.IndexFunc(names, func(name string) bool { return s.Manager(name).Installed() })]
}

// choose keeps a manager that is set up unless afresh is set: a command from cron, which
// cannot see the manager, must not end the guard's survival of a reboot.
func (s Service) choose(ctx context.Context, afresh bool) (string, error) {
	if current := s.Current(); s.Forced == "" && current != core.ServiceEmbedded && !afresh {
		return current, nil
	}
	if s.Forced != "" && !s.Manager(s.Forced).Available(ctx) {
		return "", fmt.Errorf("%s asks for %s, which does not answer here", s.Home.Config, s.Forced)
	}
	if s.Forced != "" {
		return s.Forced, nil
	}
	return names[slices.IndexFunc(names, func(name string) bool { return s.Manager(name).Available(ctx) })], nil
}

// Executable is the path to run this program by. A link on the PATH is preferred to its
// target, which a package manager replaces with one under another version's name.
func Executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, name := range []string{os.Args[0], "waterbear"} {
		if link, err := exec.LookPath(name); err == nil && home.Stamp(link) == home.Stamp(self) {
			return filepath.Abs(link)
		}
	}
	return self, nil
}

// Environ is what the guard, and so a tmux server that it starts, inherits. It holds no secret.
func (s Service) Environ(manager string) core.Env {
	if s.Trial != nil {
		return s.Trial
	}
	keep := slices.Concat(home.Variables, []string{"PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "CLAUDE_CONFIG_DIR", "TMUX_TMPDIR"})
	if manager == core.ServiceEmbedded { // a service manager supplies these itself
		keep = append(keep, "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK", "GORACE")
	}
	return s.Env.Filter(func(name string) bool { return slices.Contains(keep, name) })
}

func (s Service) socket() api.Socket { return api.Socket(s.Home.Socket()) }

// Build identifies the executable at a path as it is now.
func Build(path string) string { return home.Tag(home.Stamp(path))[:12] }

// outdated reports whether this program should replace a guard.
func outdated(guard core.GuardView, version string, changes bool) bool {
	self, _ := os.Executable() // without it, only a higher release replaces a guard
	build := core.Build{Version: version, ID: Build(self)}
	args, _, err := proc.Command(int(guard.PID))
	known := err == nil && filepath.IsAbs(args[0])
	if moved := known && !home.Exists(args[0]); moved {
		return !core.Older(version, string(guard.Version))
	}
	inPlace := known && Build(args[0]) == build.ID
	return build.Replaces(guard, inPlace, changes)
}

// Upgrade replaces a running guard whose program has been replaced by this one.
func (s Service) Upgrade(ctx context.Context, version string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	health, err := api.Status.Call(ctx, s.socket(), api.None{})
	if err == nil && outdated(health.GuardView, version, false) {
		_, err = s.Ensure(context.WithoutCancel(ctx), version, false)
		return err
	}
	return nil
}

// Ensure starts the guard unless one that is not outdated is running.
// With replace, any running guard is replaced. Bodies are not touched.
func (s Service) Ensure(ctx context.Context, version string, replace bool) (advice []string, err error) {
	fine := func() bool {
		if replace {
			return false
		}
		health, err := api.Status.Call(ctx, s.socket(), api.None{})
		if errors.Is(err, api.ErrGuardHung) {
			killIfHung(ctx, s.Home, 0)
		}
		rightService := s.Forced == "" || s.Forced == health.Service
		return err == nil && rightService && !outdated(health.GuardView, version, true)
	}
	if fine() {
		return nil, nil
	}
	if (store.Store{Home: s.Home}).UsedElsewhere() {
		return nil, store.ErrOtherMachine
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if fine() {
		return nil, nil
	}
	name, err := s.choose(ctx, replace)
	if err != nil {
		return nil, err
	}
	self, err := Executable()
	if err != nil {
		return nil, err
	}
	if err := s.remove(ctx, name); err != nil {
		return nil, err
	}
	old, _ := proc.Holder(s.Home.GuardLock())
	if advice, err = s.Manager(name).Install(ctx, []string{self, "guard", "run", "--service", name}, s.Environ(name).Strings()); err != nil {
		return nil, err
	}
	end(ctx, old) // its manager then starts the new one
	return advice, s.await(ctx)
}

// lock lets one command at a time change the service.
func (s Service) lock(ctx context.Context) (unlock func(), err error) {
	if err := home.Private(s.Home.State); err != nil {
		return nil, err
	}
	f, err := proc.AwaitLock(ctx, s.Home.Path("service.lock"))
	return func() { _ = f.Close() }, err
}

func (s Service) await(ctx context.Context) error {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if _, err := api.Status.Call(ctx, s.socket(), api.None{}); err == nil {
			return nil
		}
	}
	log, _ := os.ReadFile(s.Home.GuardLog())
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Errorf("the guard did not start. The last line of %s is: %s", s.Home.GuardLog(), lines[len(lines)-1])
}

// remove takes the guard away from every manager but one.
func (s Service) remove(ctx context.Context, except string) error {
	for _, name := range names {
		if m := s.Manager(name); name != except && m.Installed() {
			if err := m.Remove(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// StopIf ends the guard and removes its service, if that is still wanted once no other
// command is changing it. Bodies are not touched.
func (s Service) StopIf(ctx context.Context, wanted func() bool) (stopped bool, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	if !wanted() {
		return false, nil
	}
	err = s.remove(ctx, "")
	return err == nil, err
}

// end asks one of our own processes to exit, and insists.
func end(ctx context.Context, p core.Process) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if proc.Signal(p, sig) == nil {
			_ = proc.Signal(p, syscall.SIGCONT)
			ctx, cancel := context.WithTimeout(ctx, 4*time.Second)
			_ = proc.Wait(ctx, p)
			cancel()
		}
	}
}
