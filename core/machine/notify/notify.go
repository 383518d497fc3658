// Package notify tells a person that something needs them.
package notify

import (
	"bytes"
	"cmp"
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/config"
	"waterbear/core/machine/parallel"
)

const patience = 30 * time.Second

// Send starts each notifier and returns. The user's command, which may be their only way of
// hearing, passes its result to done. A desktop is often absent, and fails quietly.
func Send(ctx context.Context, c config.Notify, e core.Event, done func(error)) {
	if c.Desktop {
		parallel.Go("a desktop notification", func() { _ = Show(ctx, e) })
	}
	if input, err := codec.Marshal(e); err == nil && len(c.Command) > 0 {
		parallel.Go("a notification", func() { done(run(ctx, c.Command, append(input, '\n'))) })
	}
}

// Desktop is the command for the desktop's own notification. The text is only ever an argument.
func Desktop(system string, e core.Event) []string {
	title := "waterbear"
	if e.Agent != "" {
		title += ": " + string(e.Agent) + " " + cmp.Or(string(e.State), "needs you")
	}
	if system == core.MacOS {
		return []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", title, string(e.Text)}
	}
	return []string{"notify-send", "--app-name=waterbear", "--", title, html.EscapeString(string(e.Text))}
}

func run(ctx context.Context, argv []string, input []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := Command(ctx, argv)
	cmd.Stdin = bytes.NewReader(input)
	return cmd.Run()
}

// Command prepares one of the user's own commands. When ctx ends, so does all that it started.
func Command(ctx context.Context, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// ScriptEditorKnown reports whether macOS has settings for the notifications of Script Editor.
// Until it does, osascript succeeds and shows nothing.
func ScriptEditorKnown(home string) bool {
	settings, _ := os.ReadFile(filepath.Join(home, "Library", "Preferences", "com.apple.ncprefs.plist"))
	return bytes.Contains(settings, []byte("com.apple.ScriptEditor2"))
}

// Show sends a notification to the desktop, and waits for its program.
func Show(ctx context.Context, e core.Event) error { return run(ctx, Desktop(runtime.GOOS, e), nil) }
