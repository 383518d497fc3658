// Package launchd installs and queries one LaunchAgent.
package launchd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"howett.net/plist"
)

// launchctl's exit codes.
const (
	notLoaded  = 3
	busy       = 5
	leaving    = 36
	inProgress = 37
	notFound   = 113
	disabled   = 119
)

// background is the only session type of a job in the user domain. With Aqua too, it would run twice.
const background = "Background"

// SwitchedOff is the fix for a job that the user has disabled.
const SwitchedOff = "switch waterbear on under General, Login Items, in System Settings, and run: waterbear guard start"

// Job is a LaunchAgent.
type Job struct {
	Label string
	// Home is the user's home folder.
	Home string
	UID  int
	// Log receives what the program prints.
	Log string
	// Env is the environment for launchctl itself.
	Env []string
}

// Plist is a job's definition.
type Plist struct {
	Label                string
	ProgramArguments     []string
	EnvironmentVariables map[string]string `plist:",omitempty"`
	RunAtLoad            bool
	KeepAlive            bool
	// AbandonProcessGroup lets what the job started outlive it.
	AbandonProcessGroup bool
	// ProcessType is inherited by tmux and every pane. Any value but Interactive throttles them.
	ProcessType            string
	ThrottleInterval       int
	LimitLoadToSessionType []string `plist:",omitempty"`
	SoftResourceLimits     Limits
	StandardErrorPath      string
}

// Limits are resource limits.
type Limits struct{ NumberOfFiles int }

// Path is the job's plist.
func (j Job) Path() string { return filepath.Join(j.Home, "Library", "LaunchAgents", j.Label+".plist") }

func (j Job) gui() string  { return fmt.Sprint("gui/", j.UID) }
func (j Job) user() string { return fmt.Sprint("user/", j.UID) }

// failure is a launchctl call that did not succeed.
type failure struct {
	code int
	text string
}

func (f failure) Error() string { return f.text }

func exited(err error, codes ...int) bool {
	f, ok := errors.AsType[failure](err)
	return ok && slices.Contains(codes, f.code)
}

func (j Job) launchctl(ctx context.Context, args ...string) error {
	_, err := j.ask(ctx, args...)
	return err
}

func (j Job) ask(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "launchctl", args...)
	cmd.Env = j.Env
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", failure{exit.ExitCode(), fmt.Sprintf("launchctl %s failed with status %d: %s", strings.Join(args, " "), exit.ExitCode(), bytes.TrimSpace(out))}
	}
	return string(out), err
}

// Available reports whether launchd answers.
func (j Job) Available(ctx context.Context) bool { return j.launchctl(ctx, "print", j.user()) == nil }

// Installed reports whether the job will be loaded at the next login.
func (j Job) Installed() bool {
	_, err := os.Stat(j.Path())
	return err == nil
}

// Install makes the job run this command. An unchanged job that is loaded is not reloaded.
// The advice is what its user should know.
func (j Job) Install(ctx context.Context, argv, env []string) (advice []string, err error) {
	p := Plist{
		Label: j.Label, ProgramArguments: argv, EnvironmentVariables: map[string]string{}, RunAtLoad: true, KeepAlive: true,
		AbandonProcessGroup: true, ProcessType: "Interactive", ThrottleInterval: 1, SoftResourceLimits: Limits{8192}, StandardErrorPath: j.Log,
	}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		p.EnvironmentVariables[name] = value
	}
	domain := j.gui()
	advice = []string{"launchd starts the guard when you log in. After a reboot with nobody there, that needs automatic login."}
	if j.launchctl(ctx, "print", domain) != nil {
		domain = j.user()
		p.LimitLoadToSessionType = []string{background}
		advice = append(advice, "Nobody is logged in at this Mac's screen, so the guard runs without the login keychain. "+
			"If an agent says needs-login, attach and run /login, or log in at the screen and run: waterbear guard start")
	}
	data, err := plist.MarshalIndent(p, plist.XMLFormat, "\t")
	if err != nil {
		return nil, err
	}
	target := domain + "/" + j.Label
	old, _ := os.ReadFile(j.Path())
	if domain == j.gui() && bytes.Contains(old, []byte("<string>"+background+"</string>")) {
		advice = append(advice, "The agents' tmux server was started without the login keychain, and its panes still lack it. "+
			"When they are idle, run `tmux kill-server`; they come back in one that has it.")
	}
	if !bytes.Equal(old, data) || j.launchctl(ctx, "print", target) != nil {
		err = j.load(ctx, domain, data)
	}
	if exited(err, disabled) {
		return nil, fmt.Errorf("macOS does not let the guard run in the background; %s", SwitchedOff)
	} else if err != nil {
		return nil, err
	}
	// bootstrap can succeed without starting the job.
	return advice, j.launchctl(ctx, "kickstart", target)
}

func (j Job) load(ctx context.Context, domain string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(j.Path()), 0o755); err != nil {
		return err
	}
	if err := renameio.WriteFile(j.Path(), data, 0o644); err != nil {
		return err
	}
	if err := j.launchctl(ctx, "enable", domain+"/"+j.Label); err != nil {
		return err
	}
	if err := j.Unload(ctx); err != nil {
		return err
	}
	return retry(ctx, func() (bool, error) {
		err := j.launchctl(ctx, "bootstrap", domain, j.Path())
		return exited(err, busy, inProgress), err
	})
}

// Unload stops the job in both domains, and waits: bootout returns before the job is gone.
func (j Job) Unload(ctx context.Context) error {
	for _, domain := range []string{j.gui(), j.user()} {
		target := domain + "/" + j.Label
		if j.launchctl(ctx, "print", target) != nil {
			continue
		}
		if err := j.launchctl(ctx, "bootout", target); err != nil && !exited(err, notLoaded, leaving, inProgress) {
			return err
		}
		if err := retry(ctx, func() (bool, error) {
			if exited(j.launchctl(ctx, "print", target), notFound) {
				return false, nil
			}
			return true, fmt.Errorf("launchd has not finished unloading %s", target)
		}); err != nil {
			return err
		}
	}
	return nil
}

// Remove stops the job and deletes its plist.
func (j Job) Remove(ctx context.Context) error {
	if err := os.Remove(j.Path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return j.Unload(ctx)
}

// Unattended reports whether the job comes back after a reboot, once its user has logged in.
// One that is switched off in Login Items does not.
func (j Job) Unattended(ctx context.Context) bool {
	for _, domain := range []string{j.gui(), j.user()} {
		list, _ := j.ask(ctx, "print-disabled", domain) // a domain that is not there disables nothing
		if strings.Contains(list, `"`+j.Label+`" => disabled`) || strings.Contains(list, `"`+j.Label+`" => true`) {
			return false
		}
	}
	return j.Installed()
}

func retry(ctx context.Context, try func() (again bool, err error)) error {
	deadline := time.Now().Add(30 * time.Second)
	for wait := 20 * time.Millisecond; ; wait = min(wait*2, time.Second) {
		if again, err := try(); !again || time.Now().After(deadline) || ctx.Err() != nil {
			return err
		}
		time.Sleep(wait)
	}
}
