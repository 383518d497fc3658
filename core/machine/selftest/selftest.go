// Package selftest tries waterbear on this machine, apart from the user's own agents, tmux and settings.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/notify"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/tmux"
)

// Options say whose machine it is.
type Options struct {
	Home     home.Home
	Env      core.Env
	Settings config.Config
	Version  string
}

// trial is one run, with its own folder, guard and tmux server.
type trial struct {
	Options
	root    string
	state   home.Home
	service service.Service
	tmux    tmux.Client
	// bodies are all that it has seen, since they ignore the end of their panes.
	bodies []core.Process
}

// step is one thing to try. It says what it saw.
type step struct {
	name string
	try  func(context.Context) (string, error)
	// vital means that nothing after it can work without it.
	vital bool
}

// Run returns a report that names no folder of the user's.
func Run(ctx context.Context, o Options) ([]core.Finding, error) {
	t, err := newTrial(o)
	if err != nil {
		return nil, err
	}
	lock, err := proc.Lock(t.root + "/lock")
	if err != nil {
		return nil, fmt.Errorf("another self-test may be running: %w", err)
	}
	defer lock.Close()
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	f := &core.Findings{}
	f.Add(core.Fine, "system", t.system(ctx), "")
	for _, s := range t.steps() {
		began := time.Now()
		saw, err := s.try(ctx)
		if err == nil {
			f.Add(core.Fine, s.name, fmt.Sprintf("%s (%d ms)", saw, time.Since(began).Milliseconds()), "")
			continue
		}
		if ctx.Err() != nil {
			err = errors.New("the self-test was interrupted here")
		}
		f.Add(core.Problem, s.name, err.Error(), "")
		if s.vital || ctx.Err() != nil {
			break
		}
	}
	if ctx.Err() == nil {
		t.desktop(ctx, f)
	}
	if err := t.cleanUp(context.WithoutCancel(ctx)); err != nil {
		f.Add(core.Problem, "clean-up", err.Error(), "")
	} else {
		f.Add(core.Fine, "clean-up", "its service, processes and files are gone", "")
	}
	anonymous := strings.NewReplacer(t.root, "TRIAL", o.Home.User, "~")
	for i := range f.List {
		f.List[i].Text = anonymous.Replace(f.List[i].Text)
	}
	return f.List, nil
}

// newTrial gives the guard a home of its own, so that it reads neither Claude Code's folder nor tmux.conf.
// Only the service manager is the user's. The folder is always the same, and so is the service's name.
func newTrial(o Options) (*trial, error) {
	program, err := exec.LookPath("tmux")
	if err != nil {
		return nil, errors.New("tmux is not installed, so nothing can be tried")
	}
	root := filepath.Join(o.Home.User, ".cache", "waterbear-trial")
	if err := home.Private(root); err != nil {
		return nil, err
	}
	cache, err := filepath.EvalSymlinks(filepath.Dir(root))
	if err != nil {
		return nil, err
	}
	root = filepath.Join(cache, filepath.Base(root))
	env := service.Service{Env: o.Env}.Environ("").Without("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR").With(
		core.Var{Name: "HOME", Value: root}, core.Var{Name: "WATERBEAR_HOME", Value: root + "/state"}, core.Var{Name: "TMUX_TMPDIR", Value: root})
	t := &trial{Options: o, root: root, tmux: tmux.Client{Program: program, Env: env.Strings()}}
	t.state, _ = home.Find(env)                                             // both paths are absolute
	t.tmux.Socket = strings.TrimSuffix(t.state.Socket(), ".sock") + ".tmux" // which is short enough
	users := t.state
	users.User = o.Home.User
	t.service = service.Service{Home: users, Env: o.Env, Forced: o.Settings.Service.Name, Trial: env}
	return t, nil
}

// prepare first ends whatever a run that was killed has left.
func (t *trial) prepare(ctx context.Context) error {
	if err := errors.Join(t.stop(ctx), os.RemoveAll(t.state.State), os.RemoveAll(t.alerts())); err != nil {
		return err
	}
	return errors.Join(home.Private(t.state.State), t.configure(""), os.Symlink(t.linkedConfig(), t.state.Config))
}

func (t *trial) linkedConfig() string { return filepath.Join(t.root, "dotfiles", "config.toml") }
func (t *trial) alerts() string       { return filepath.Join(t.root, "alerts") }

// configure saves the settings as an editor would: by replacing the file behind their link.
func (t *trial) configure(more string) error {
	return home.Write(t.linkedConfig(), fmt.Appendf(nil, "tmux_socket = %q\nbackup.enabled = false\nnotify.desktop = false\nnotify.command = [\"tee\", %q]\n%s",
		t.tmux.Socket, t.alerts(), more))
}

func (t *trial) system(ctx context.Context) string {
	version, _ := t.tmux.Version(ctx)
	return fmt.Sprintf("waterbear %s on %s %s (%s), with tmux %s", t.Version, runtime.GOOS, proc.Release(), runtime.GOARCH, version)
}

// desktop cannot see whether a notification was shown, so it asks.
func (t *trial) desktop(ctx context.Context, f *core.Findings) {
	if !t.Settings.Notify.Desktop {
		return
	}
	fix := "check your desktop's settings for notifications"
	if runtime.GOOS == core.MacOS {
		fix = core.LetNotify
	}
	if err := notify.Show(ctx, core.Event{Text: "This is the self-test."}); err != nil {
		f.Add(core.Note, "desktop", "no notification could be sent: "+err.Error(), "where there is no desktop, set command under [notify]")
	} else {
		f.Add(core.Note, "desktop", "a notification was sent, and only you can tell if it was shown", "if it was not: "+fix)
	}
}

func (t *trial) cleanUp(ctx context.Context) error {
	if err := t.stop(ctx); err != nil {
		return fmt.Errorf("%w; run the self-test again to finish", err)
	}
	return errors.Join(os.RemoveAll(t.root), os.RemoveAll(t.tmux.Socket))
}

func (t *trial) stop(ctx context.Context) error {
	_, err := t.service.StopIf(ctx, func() bool { return true })
	left := slices.Clone(t.bodies)
	panes, _ := t.tmux.Panes(ctx) // a server that is gone has none
	for _, pane := range panes {
		server, _ := proc.Stat(pane.Server)
		left = append(left, server.Process)
		if info, err := proc.Stat(pane.PID); err == nil && !pane.Dead {
			left = append(left, info.Process)
		}
	}
	for _, p := range left {
		if proc.Signal(p, syscall.SIGKILL) == nil {
			err = errors.Join(err, until(ctx, "a process to end", func() bool { return !proc.Alive(p) }))
		}
	}
	return err
}
