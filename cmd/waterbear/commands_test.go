package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
	"waterbear/core/guard/daemon"
	"waterbear/core/machine/local"
	"waterbear/e2e/rig"
)

// These tests run the commands and the guard in this process, over a private tmux and the stand-in for Claude Code.

var standin string

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "waterbear" { // a launcher or a hook
		main()
	}
	builds, err := os.MkdirTemp("", "waterbear-cmd")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(builds)
	standin = filepath.Join(builds, "standin")
	if err := rig.Build(context.Background(), standin, "./e2e/standin"); err != nil {
		panic(err)
	}
	m.Run()
}

// user is a throw-away user, whose environment replaces this process's own.
type user struct {
	*rig.Rig
	t *testing.T
}

func newUser(t *testing.T) user {
	self, _ := os.Executable()
	r, err := rig.New(rig.Programs{Waterbear: self, Claude: standin})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	for _, v := range core.ParseEnv(os.Environ()) {
		t.Setenv(v.Name, "") // which puts it back afterwards
	}
	os.Clearenv()
	for _, v := range r.Env {
		t.Setenv(v.Name, v.Value)
	}
	t.Chdir(r.Proj)
	return user{r, t}
}

// guard runs one until the test ends, or until stop is called.
func (u user) guard() (stop func()) {
	ctx, cancel := context.WithCancel(u.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := daemon.Run(ctx, daemon.Options{Home: u.State(), Env: u.Env, Self: u.Bin("waterbear"), Version: release(), Service: core.ServiceEmbedded})
		if err != nil {
			u.t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	u.t.Cleanup(stop)
	u.until("the guard", func() bool {
		_, err := api.Status.Call(ctx, u.Socket(), api.None{})
		return err == nil
	})
	return stop
}

func (u user) until(what string, is func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); !is(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatal("timed out waiting for " + what)
		}
	}
}

// run returns a command line's status, and all that it prints.
func (u user) run(line string) (status int, said string) {
	args, _ := shellquote.Split(line)
	out, err := os.CreateTemp(u.Root, "out")
	if err != nil {
		u.t.Fatal(err)
	}
	defer out.Close()
	status = run(u.t.Context(), args, out, out)
	data, _ := os.ReadFile(out.Name())
	return status, string(data)
}

func (u user) expect(status int, line string, wants ...string) string {
	u.t.Helper()
	got, said := u.run(line)
	for _, want := range wants {
		if got != status || !strings.Contains(said, want) {
			u.t.Fatalf("%s: want status %d and %q, got status %d:\n%s", line, status, want, got, said)
		}
	}
	return said
}

func (u user) ok(line string, wants ...string) string {
	u.t.Helper()
	return u.expect(0, line, wants...)
}

func (u user) details(name string) (d api.Details) {
	u.t.Helper()
	if err := codec.Unmarshal([]byte(u.ok("show --json "+name, name)), &d); err != nil {
		u.t.Fatal(err)
	}
	return d
}

func (u user) withMax() (stop func()) {
	stop = u.guard()
	u.ok("install max --title Max --wake 'remember PLUM' -- --permission-mode manual", "FRESH", "max is running")
	u.ok("wait max --until done", "done")
	return stop
}

func TestWrongUsageChangesNothing(t *testing.T) {
	u := newUser(t)
	u.expect(2, "lsit", "did you mean list")
	u.expect(2, "show", "usage: waterbear show NAME")
	u.expect(2, "send max -x", "put -- before text")
	u.expect(1, "start nobody", `no agent named "nobody"`)
	u.expect(1, "install max --dir gone", "gone")
	u.expect(1, "guard status", "not running")
	u.ok("install max --dry-run", "FRESH", "Nothing was changed")
	u.ok("install max --print-config --title Max", "Max")
	u.ok("stop --all", "There are no agents")
	u.ok("list --json", `"agents":[]`)
	u.ok("skill --print", "waterbear install")
	u.ok("_manual commands", "## `waterbear install")
	u.ok("_manual keys", "attach")
	if _, err := os.Stat(u.State().Path("agents")); err == nil {
		t.Error("a record was written")
	}
}

func TestAnAgentsLife(t *testing.T) {
	u := newUser(t)
	u.withMax()
	u.ok("install docs --kind command -- sleep 1000", "docs is running")
	before := u.details("max")
	u.ok("install max", "nothing was restarted")
	u.ok("converge --dry-run", "nothing would be restarted")
	if err := syscall.Kill(int(before.PID), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	u.until("a new body", func() bool {
		d := u.details("max")
		return d.PID != before.PID && d.State.AtPrompt()
	})
	u.ok("logs max", "signal 9", "resuming "+string(before.SessionID))
	u.ok("send max 'what now' --wait", "Reply to: what now")
	u.ok("ring max knock", "")
	u.until("the ring's answer", func() bool { return strings.Contains(u.ok("read max", "Reply"), "knock") })
	u.ok("read max --screen", "mode on")
	u.ok("rename max moritz", "moritz")
	u.ok("restart moritz", "moritz is running")
	u.ok("stop moritz", "is stopped")
	u.ok("start moritz", "is running")
	u.ok("show moritz", string(before.SessionID), "manual")
	u.ok("guard status", "keeps 2 agents")
	u.ok("uninstall moritz --dry-run", "moritz")
	u.ok("uninstall moritz --stop --forget", "moritz")
	u.expect(1, "show moritz", "no agent")
}

func TestReadingNeedsNoGuard(t *testing.T) {
	u := newUser(t)
	stop := u.withMax()
	id := string(u.details("max").SessionID)
	stop()
	u.ok("list", "max", "done")
	u.ok("list --summary", "1")
	u.ok("show max", id)
	u.ok("read max", "Reply to: remember PLUM")
	u.ok("conversations plum", id[:8])
	u.ok("usage", "max", "standin")
	u.ok("--twins", "max")
	u.ok("audit", "")
	u.expect(1, "doctor", "guard", "tmux")
	if _, err := api.Status.Call(t.Context(), u.Socket(), api.None{}); err == nil {
		t.Error("a guard was started")
	}
}

func TestWhatWasDeletedComesBack(t *testing.T) {
	u := newUser(t)
	u.withMax()
	if err := u.Write(".claude/CLAUDE.md", "be brief\n"); err != nil {
		t.Fatal(err)
	}
	u.ok("backup", "")
	u.ok("stop max", "stopped")
	u.ok("backup", "")
	transcript := string(u.details("max").Transcript)
	for _, path := range []string{u.Path(".claude/CLAUDE.md"), transcript} {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	u.ok("backup log --json", `"id"`)
	u.ok("backup diff", "CLAUDE.md")
	u.ok("restore ~/.claude/CLAUDE.md --yes", "CLAUDE.md")
	u.ok("start max", "is running")
	for path, want := range map[string]string{u.Path(".claude/CLAUDE.md"): "be brief", transcript: "remember PLUM"} {
		if data, _ := os.ReadFile(path); !strings.Contains(string(data), want) {
			t.Errorf("%s holds %q", path, data)
		}
	}
}

func TestSetUpCommandsUndoThemselves(t *testing.T) {
	u := newUser(t)
	u.ok("skill", "SKILL.md")
	u.ok("integration install", "settings.json")
	u.ok("integration status --json", `"status":"installed"`)
	u.ok("integration uninstall", "settings.json")
	if data, _ := os.ReadFile(u.Path(".claude/settings.json")); strings.Contains(string(data), "waterbear") {
		t.Errorf("it left %s", data)
	}
}

// The dashboard has nothing but api.Client, so this is all that it can show.
func TestTheDashboardsClientWithAndWithoutAGuard(t *testing.T) {
	u := newUser(t)
	stop := u.withMax()
	machine, err := local.New(u.Env, release())
	if err != nil {
		t.Fatal(err)
	}
	client := machine.Client()
	ctx := t.Context()
	watch, done := context.WithCancel(ctx)
	var screen string
	_ = client.Screen(watch, "max", func(f core.Frame) { // it ends with the context
		screen = f.Text
		done()
	})
	if !strings.Contains(screen, "mode on") {
		t.Errorf("the screen is %q", screen)
	}
	for _, guarded := range []bool{true, false} {
		if !guarded {
			stop()
		}
		watch, done := context.WithCancel(ctx)
		client.Watch(watch, func(s core.Snapshot) {
			if len(s.Agents) != 1 || s.Guard.Running != guarded {
				t.Errorf("got %+v", s)
			}
			done()
		})
		details, _ := client.Details(ctx, "max")
		page, _ := client.Turns(ctx, api.Paging{Name: "max"})
		greeting, _ := client.Welcome(ctx)
		past, _ := client.Conversations(ctx, "", "")
		usage, _ := client.Usage(ctx, "", time.Time{})
		folders, _ := client.Folders(ctx, "", "~/pr")
		findings, _ := client.Doctor(ctx, nil)
		attach, _ := client.Attach(ctx, "max")
		for what, right := range map[string]bool{
			"details": details.Title == "Max" && len(page.Messages) == 2, "greeting": greeting.Home == u.Home,
			"conversations": len(past) == 1, "usage": len(usage) == 1, "folders": len(folders) == 1, "doctor": len(findings) > 3,
			"attach": attach != nil && strings.Contains(attach.String(), "attach"),
		} {
			if !right {
				t.Errorf("%s is wrong; with a guard: %t", what, guarded)
			}
		}
	}
}
