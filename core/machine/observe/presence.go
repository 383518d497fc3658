package observe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// Mark is the pane option on an agent's current body. A pane that is only reserved for the
// agent has no token after the slash.
func Mark(a core.Agent) string { return a.ID + "/" + a.Run.Body.Token }

// Marked splits a pane's mark into the agent's id and the launch token.
func Marked(p tmux.Pane) (id, token string) {
	id, token, _ = strings.Cut(p.Mark, "/")
	return id, token
}

// presence asks the kernel whether the body runs, and tmux only when it does not.
func (ob *Observer) presence(ctx context.Context, a core.Agent, k kind.Kind, o *core.Observation) {
	b := a.Run.Body
	info, err := proc.Check(b.Process)
	switch {
	case err == nil:
		o.Presence = core.Alive
		o.RSS = info.RSS
		if !info.Terminal && o.Now.Sub(b.Started) > time.Second {
			o.Presence = core.Orphaned
		}
		if inner, err := proc.Stat(b.Inner); b.Inner != 0 && err == nil {
			o.RSS = inner.RSS
		}
		return
	case !errors.Is(err, proc.ErrGone):
		o.Presence = core.Doubtful
		o.Doubt = err.Error()
		return
	case !b.Exists() && a.Want != core.WantRunning:
		return
	}
	client := ob.Tmux(a.Spec.Tmux)
	panes, err := client.Marked(ctx, a.ID+"/")
	if err != nil {
		// Even with the recorded process gone, a pane might hold a launch that was never stored.
		o.Presence = core.Doubtful
		o.Doubt = err.Error()
		return
	}
	var own tmux.Pane
	for _, p := range panes {
		_, token := Marked(p)
		if p.Dead || token == "" {
			o.Vacant = p.ID
		}
		if token == "" {
			continue
		}
		if token == b.Token {
			own = p
		}
		// A pane that a person respawned keeps its mark, but a stored pid is the only body of its launch.
		if info, err := proc.Stat(p.PID); err == nil && !p.Dead && (token != b.Token || b.Process.PID == 0) && launched(p.PID, token) {
			o.Presence = core.Alive
			o.Found = core.Body{Token: token, Pane: p.ID, Process: info.Process}
			return
		}
	}
	if b.Exists() {
		o.Presence = core.Dead
		o.Exit.Rebooted = b.Process.PID != 0 && b.Process.Boot != proc.Boot()
		remains(ctx, client, own, k, o)
	}
}

// launched reports whether a process came from the launch with this token. Its launcher has
// the token as an argument, and passes it on in the environment.
func launched(pid int, token string) bool {
	args, env, err := proc.Command(pid)
	return err != nil || len(env) <= 1 || strings.Contains(strings.Join(append(args, env...), " "), token)
}

// remains reads the exit status and last screen from a dead pane.
func remains(ctx context.Context, client tmux.Client, pane tmux.Pane, k kind.Kind, o *core.Observation) {
	// The kernel tells us and tmux at the same moment, and tmux can miss its SIGCHLD.
	for wait := time.Millisecond; pane.ID != "" && !pane.Reaped() && wait < 200*time.Millisecond; wait *= 2 {
		_ = syscall.Kill(pane.Server, syscall.SIGCHLD)
		time.Sleep(wait)
		pane, _ = client.Pane(ctx, pane.ID)
	}
	if !pane.Reaped() {
		return
	}
	o.Exit.Pane = true
	o.Exit.Status = max(pane.Status, 0)
	o.Exit.Signal = max(pane.Signal, 0)
	if screens, _ := client.Capture(ctx, true, pane.ID); len(screens) == 1 {
		o.Screen = k.Screen(screens[0])
		o.Screen.LoggedOut = false
	}
}

// folderTime is how long a look at a folder may take. macOS can hold one up behind a
// privacy dialog, and so can a dead network mount.
const folderTime = 3 * time.Second

// CheckFolder says why a body cannot run in a folder.
func CheckFolder(dir string) error {
	result := make(chan error, 1)
	go func() {
		f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err == nil {
			err = f.Close()
		}
		result <- err
	}()
	select {
	case err := <-result:
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the folder %s does not exist", dir)
		} else if err != nil {
			return fmt.Errorf("the folder %s cannot be opened: %w", dir, errors.Unwrap(err))
		}
		return nil
	case <-time.After(folderTime):
		return fmt.Errorf("the folder %s does not answer; a privacy dialog or a network mount may be holding it", dir)
	}
}

func (ob *Observer) lacks(a core.Agent, kindErr error, now time.Time) core.Missing {
	var m core.Missing
	if err := CheckFolder(a.Spec.Dir); err != nil {
		m.Why = err.Error() + "; put it back, since an agent is never moved"
	} else if kindErr != nil {
		m.Why = kindErr.Error()
	} else if _, err := exec.LookPath(a.Spec.Program); err != nil {
		m.Why = fmt.Sprintf("the program %s is missing; put it back, or run: waterbear install %s", a.Spec.Program, a.Name)
		m.Program = true
	} else if _, err := claude.UserSettings(a.Spec); err != nil && a.Spec.Kind == core.KindClaude {
		m.Why = err.Error()
	}
	m.Since = now
	if m.Why == ob.missing.Why {
		m.Since = ob.missing.Since
	}
	ob.missing = m
	return m
}
