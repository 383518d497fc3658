package selftest

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

const agent = "trial"

// patience is shorter than the guard's tick, so that a step passes only if its event was heard.
const patience = 20 * time.Second

func until(ctx context.Context, what string, is func() bool) error {
	for deadline := time.Now().Add(patience); !is(); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil {
			return ctx.Err()
		} else if time.Now().After(deadline) {
			return fmt.Errorf("waited %s for %s", patience, what)
		}
	}
	return nil
}

func (t *trial) steps() []step {
	return []step{
		{"service", t.startGuard, true},
		{"start", t.startAgent, true},
		{"processes", t.inspect, false},
		{"kill", t.killBody, false},
		{"pane", t.closePane, false},
		{"server", t.killServer, false},
		{"guard", t.killGuard, false},
		{"file watch", t.saveSettings, false},
		{"alert", t.hearAlert, false},
	}
}

func (t *trial) socket() api.Socket { return api.Socket(t.state.Socket()) }

// snapshot is empty while no guard answers.
func (t *trial) snapshot(ctx context.Context) core.Snapshot {
	s, _ := api.List.Call(ctx, t.socket(), api.None{})
	return s
}

func (t *trial) view(ctx context.Context) core.AgentView {
	v, _ := t.snapshot(ctx).Find(agent)
	return v
}

func (t *trial) body() core.Process { return t.bodies[len(t.bodies)-1] }

// awaitBody waits for a body that is not one of those before, and forgives its crashes, so that the next does not back off.
func (t *trial) awaitBody(ctx context.Context) error {
	var v core.AgentView
	err := until(ctx, "a new body", func() bool {
		v = t.view(ctx)
		info, err := proc.Stat(int(v.PID))
		if err != nil || v.State == core.Starting || slices.Contains(t.bodies, info.Process) {
			return false
		}
		t.bodies = append(t.bodies, info.Process)
		return true
	})
	if err != nil {
		return fmt.Errorf("%w, and the agent is %s %s", err, v.State, v.Detail)
	}
	_, err = api.Start.Call(ctx, t.socket(), api.Names{All: true})
	return err
}

func (t *trial) startGuard(ctx context.Context) (string, error) {
	if _, err := t.service.Ensure(ctx, t.Version, true); err != nil {
		return "", err
	}
	name := t.snapshot(ctx).Guard.Service
	if t.service.Manager(name).Unattended(ctx) {
		return "the guard runs (" + name + "), and would survive a reboot", nil
	}
	return "the guard runs (" + name + "), and would not survive a reboot", nil
}

// startAgent keeps a program that ignores the end of its pane, which is the hardest end to notice.
func (t *trial) startAgent(ctx context.Context) (string, error) {
	args := []string{"/bin/sh", "-c", `trap "" HUP; exec sleep 600 3>open`}
	_, err := api.Install.Call(ctx, t.socket(), core.Installation{Name: agent, Kind: new(core.KindCommand), Args: &args, NoPin: true, Cwd: t.root, Environ: t.service.Trial})
	if err != nil {
		return "", err
	}
	return "a plain command runs in tmux", t.awaitBody(ctx)
}

func (t *trial) inspect(ctx context.Context) (string, error) {
	pid := t.body().PID
	args, _, _ := proc.Command(pid)
	folder, _ := proc.Cwd(pid)
	info, _ := proc.Stat(pid)
	var unread []string
	for _, fact := range []struct {
		name string
		read bool
	}{
		{"arguments", slices.Contains(args, "600")}, {"folder", folder == t.root}, {"memory", info.RSS > 0},
		{"terminal", proc.TerminalOf(pid) != ""}, {"open files", slices.Contains(proc.OpenFiles(ctx, pid), t.root+"/open")},
		{"parent", slices.Contains(proc.Children(info.Parent), pid)},
	} {
		if !fact.read {
			unread = append(unread, fact.name)
		}
	}
	if len(unread) > 0 {
		return "", errors.New("these cannot be read: " + strings.Join(unread, ", "))
	}
	return "its arguments, folder, memory, terminal, open files and parent can be read", nil
}

func (t *trial) killBody(ctx context.Context) (string, error) {
	return "the body was killed, and came back", t.replace(ctx, proc.Signal(t.body(), syscall.SIGKILL))
}

// replace waits, after an accident that was staged without error, for the body to give way to another.
func (t *trial) replace(ctx context.Context, staging error) error {
	old := t.body()
	if staging != nil {
		return staging
	}
	if err := t.awaitBody(ctx); err != nil {
		return err
	}
	if proc.Alive(old) {
		return errors.New("the old body runs beside the new one")
	}
	return nil
}

// closePane leaves the server another pane, so that it lives on.
func (t *trial) closePane(ctx context.Context) (string, error) {
	spare := t.tmux.NewSessions(ctx, tmux.Session{Name: "spare", Width: 80, Height: 24, First: tmux.NewPane{Process: tmux.Process{"sleep", "600"}}})
	time.Sleep(time.Second) // the guard records a layout once it has settled
	_, err := t.tmux.Kill(ctx, string(t.view(ctx).Pane), "")
	return "its pane was closed; the body, which ignored that, was ended and came back", t.replace(ctx, errors.Join(spare[0].Err, err))
}

func (t *trial) killServer(ctx context.Context) (string, error) {
	const saw = "tmux was killed, and came back with the body"
	pane, err := t.tmux.Pane(ctx, string(t.view(ctx).Pane))
	if err != nil {
		return saw, err
	}
	time.Sleep(time.Second)
	server, _ := proc.Stat(pane.Server)
	return saw, t.replace(ctx, proc.Signal(server.Process, syscall.SIGKILL))
}

func (t *trial) killGuard(ctx context.Context) (string, error) {
	old, _ := proc.Holder(t.state.GuardLock())
	if err := proc.Signal(old, syscall.SIGKILL); err != nil {
		return "", err
	}
	err := until(ctx, "a new guard", func() bool { return !slices.Contains([]int{0, old.PID}, int(t.snapshot(ctx).Guard.PID)) })
	if err == nil && int(t.view(ctx).PID) != t.body().PID {
		err = errors.New("the body did not outlive it")
	}
	return "the guard was killed and came back; the body outlived it", err
}

// saveSettings makes a mistake and mends it, twice, since a watch can be lost at the first save.
func (t *trial) saveSettings(ctx context.Context) (string, error) {
	for _, more := range []string{"mistake", "", "another mistake", ""} {
		if err := t.configure(more); err != nil {
			return "", err
		}
		noticed := func() bool {
			return (more != "") == slices.ContainsFunc(t.snapshot(ctx).Guard.Problems, func(p string) bool { return strings.Contains(p, "config.toml") })
		}
		if err := until(ctx, "a save to be noticed", noticed); err != nil {
			return "", err
		}
	}
	return "each save of a linked file was noticed", nil
}

func (t *trial) hearAlert(ctx context.Context) (string, error) {
	return "the guard ran the command for an alert", until(ctx, "an alert", func() bool {
		heard, _ := os.ReadFile(t.alerts())
		return jsontext.Value(heard).IsValid()
	})
}
