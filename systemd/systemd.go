// Package systemd installs and queries one user unit.
package systemd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// Scopes are what can go in front of a command whose children must outlive the unit that runs it,
// the best first. From systemd 253, one out-of-memory kill ends a whole scope unless it says
// otherwise. Earlier versions refuse that property.
var Scopes = [][]string{
	{"systemd-run", "--user", "--scope", "--quiet", "--collect", "--property=OOMPolicy=continue", "--"},
	{"systemd-run", "--user", "--scope", "--quiet", "--collect", "--"},
}

// Unit is a user service.
type Unit struct {
	// Name ends in .service.
	Name string
	// Dir is the user's folder of units.
	Dir string
	UID int
	// Env is the environment for systemctl itself.
	Env []string
	// KeepLinger leaves linger as it is.
	KeepLinger bool
}

// Path is the unit's file.
func (u Unit) Path() string { return filepath.Join(u.Dir, u.Name) }

func (u Unit) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = u.Env
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(out))
	}
	return string(bytes.TrimSpace(out)), nil
}

func (u Unit) systemctl(ctx context.Context, calls ...string) error {
	for _, call := range calls {
		if _, err := u.run(ctx, "systemctl", append([]string{"--user"}, strings.Fields(call)...)...); err != nil {
			return err
		}
	}
	return nil
}

// Available reports whether the user's manager answers. systemctl is often installed where it does not.
func (u Unit) Available(ctx context.Context) bool { return u.systemctl(ctx, "show-environment") == nil }

// Installed reports whether the unit's file exists.
func (u Unit) Installed() bool {
	_, err := os.Stat(u.Path())
	return err == nil
}

// Text is the unit that runs a command with an environment.
func Text(argv, env []string) string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`)
	var text strings.Builder
	text.WriteString("[Unit]\nDescription=waterbear guard\nStartLimitIntervalSec=0\n\n[Service]\nType=exec\nExecStart=")
	for i, word := range argv {
		// $ is expanded in arguments, but not in the program's path or in Environment.
		word = quoted.Replace(word)
		if i > 0 {
			text.WriteByte(' ')
			word = strings.ReplaceAll(word, "$", "$$")
		}
		text.WriteString(`"` + word + `"`)
	}
	for _, pair := range env {
		text.WriteString("\nEnvironment=\"" + quoted.Replace(pair) + `"`)
	}
	// KillMode spares a tmux server that could not be given a scope of its own.
	text.WriteString("\nRestart=always\nRestartSec=200ms\nKillMode=process\nOOMPolicy=continue\nLimitNOFILE=8192:524288\n\n[Install]\nWantedBy=default.target\n")
	return text.String()
}

// Install makes the unit run this command, now and at boot. An unchanged unit is not restarted.
// The advice is what its user should know.
func (u Unit) Install(ctx context.Context, argv, env []string) (advice []string, err error) {
	text := []byte(Text(argv, env))
	start := "start "
	if old, _ := os.ReadFile(u.Path()); !bytes.Equal(old, text) {
		if err := os.MkdirAll(u.Dir, 0o755); err != nil {
			return nil, err
		}
		if err := errors.Join(renameio.WriteFile(u.Path(), text, 0o644), u.systemctl(ctx, "daemon-reload")); err != nil {
			return nil, err
		}
		start = "restart "
	}
	if err := u.systemctl(ctx, "enable "+u.Name, start+u.Name); err != nil {
		return nil, err
	}
	advice = u.linger(ctx)
	// systemd leaves its links in the page cache, where an early power cut would lose them.
	for _, dir := range []string{u.Dir, filepath.Join(u.Dir, "default.target.wants"), "/var/lib/systemd/linger"} {
		if f, err := os.Open(dir); err == nil {
			_ = f.Sync()
			_ = f.Close()
		}
	}
	return advice, nil
}

func (u Unit) linger(ctx context.Context) []string {
	if u.KeepLinger || u.Unattended(ctx) {
		return nil
	}
	if _, err := u.run(ctx, "loginctl", "--no-ask-password", "enable-linger", strconv.Itoa(u.UID)); err != nil {
		return []string{"Linger is off, so your agents end when you log out and do not start at boot. Turn it on with: " + u.LingerCommand()}
	}
	return []string{"Turned on linger for your user, so that agents run at boot with nobody logged in."}
}

// LingerCommand is what a person runs when linger is refused.
func (u Unit) LingerCommand() string { return fmt.Sprint("sudo loginctl enable-linger ", u.UID) }

// Unattended reports whether the unit runs with nobody logged in.
func (u Unit) Unattended(ctx context.Context) bool {
	out, _ := u.run(ctx, "loginctl", "show-user", strconv.Itoa(u.UID), "--property=Linger", "--value")
	return out == "yes"
}

// Remove stops the unit and deletes it. Linger stays, since other services may rely on it.
func (u Unit) Remove(ctx context.Context) error {
	if !u.Installed() {
		return nil
	}
	if err := u.systemctl(ctx, "disable --now "+u.Name); err != nil {
		return err
	}
	return errors.Join(os.Remove(u.Path()), u.systemctl(ctx, "daemon-reload"))
}
