// Package observe gathers the facts that core decides on, for the guard and for commands
// that run without it. It changes nothing.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/kind/kinds"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/netprobe"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/store"
)

// World holds the facts that agents share.
type World struct {
	Store store.Store
	Kinds kinds.Set
	Now   func() time.Time
	// Env is the environment for the programs that we run, such as tmux.
	Env core.Env
	// Net is nil where the network is not probed.
	Net *netprobe.Monitor
	// OwnBodies lists the bodies that are known to hold their own conversation, and so are neither
	// another's holders nor its leftovers.
	OwnBodies func() map[int]bool

	config atomic.Pointer[config.Config]

	mu       sync.Mutex
	sessions map[string]sessionList
	// registries, servers and processes are the costly looks, which those who need them at once share.
	registries map[string]*parallel.Shared[sessionList]
	servers    map[core.Tmux]*server
	processes  parallel.Shared[census]
	logins     map[string]time.Time
	quotas     map[string]core.Quota
	woke       netprobe.Status
	// wall and awake are the same moment on both clocks.
	wall, awake time.Time
	versions    map[string]func() string
}

type sessionList = core.Fact[[]core.Session]

// NewWorld returns the world of one user.
func NewWorld(h home.Home, env core.Env, c config.Config) *World {
	s := store.Store{Home: h}
	w := &World{
		Store: s, Kinds: kinds.New(s, env), Env: env,
		OwnBodies: func() map[int]bool { return nil },
		Now:       func() time.Time { return time.Now().Round(0) },
		sessions:  map[string]sessionList{}, logins: map[string]time.Time{}, versions: map[string]func() string{},
		quotas: map[string]core.Quota{}, registries: map[string]*parallel.Shared[sessionList]{}, servers: map[core.Tmux]*server{},
	}
	w.SetConfig(c)
	return w
}

// Config returns the settings in force.
func (w *World) Config() config.Config { return *w.config.Load() }

// SetConfig replaces the settings.
func (w *World) SetConfig(c config.Config) { w.config.Store(&c) }

// Kind returns an agent's kind. One that has left config.toml is observed as a plain command.
func (w *World) Kind(a core.Agent) kind.Kind {
	k, _ := w.Kinds.Find(a.Spec.Kind, w.Config())
	return k
}

// Read returns an agent's last answer, or its screen. A kind without transcripts has only a screen.
func (w *World) Read(ctx context.Context, a core.Agent, screen bool) (string, error) {
	if transcripts, ok := w.Kind(a).(kind.Transcripts); ok && !screen {
		return transcripts.LastAnswer(a)
	}
	if a.Run.Body.Exists() {
		if s := w.Screen(ctx, a); s.Read {
			return s.Text, nil
		}
	}
	return "", fmt.Errorf("%s has no screen to read. See why with: waterbear show %[1]s", a.Name)
}

// Sessions lists an account's running sessions, other than our own bodies. Only a fresh list is fit to act on.
func (w *World) Sessions(account string, fresh bool) core.Fact[[]core.Session] {
	w.mu.Lock()
	sessions, known := w.sessions[account]
	registry := cmp.Or(w.registries[account], &parallel.Shared[sessionList]{})
	w.registries[account] = registry
	w.mu.Unlock()
	if known && !fresh {
		return sessions
	}
	sessions = registry.Get(func() sessionList { return w.Kinds.Sessions().List(account, w.OwnBodies()) })
	w.mu.Lock()
	defer w.mu.Unlock()
	if before := w.sessions[account]; known && !before.Known && !sessions.Known {
		sessions.At = before.At
	}
	w.sessions[account] = sessions
	return sessions
}

// Unkept lists the sessions that are no installed agent's body, and that a person could persist.
func Unkept(sessions []core.Session, agents []core.Agent) []core.SessionView {
	ours := map[int]bool{}
	pinned := map[string]bool{}
	for _, a := range agents {
		ours[a.Run.Body.PID()] = true
		pinned[a.Pin.ID] = true
	}
	views := []core.SessionView{}
	for _, s := range sessions {
		if !ours[s.Process.PID] && !pinned[s.Conversation] && core.SurfaceOf(s.Entrypoint) != core.SurfaceOther {
			views = append(views, s.Summary())
		}
	}
	slices.SortFunc(views, func(a, b core.SessionView) int { return a.PID - b.PID })
	return views
}

// noteLogin records that a login worked. It returns the last time that it did, and whether that is news.
func (w *World) noteLogin(login string, at time.Time) (last time.Time, news bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	news = at.After(w.logins[login])
	if news {
		w.logins[login] = at
	}
	return w.logins[login], news
}

// lastSleep finds a sleep by the wall clock's running ahead of the one that stops.
func (w *World) lastSleep() netprobe.Status {
	const shortest = 20 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	wall := w.Now()
	if slept := wall.Sub(w.wall) - time.Since(w.awake); slept > shortest && !w.wall.IsZero() {
		w.woke = netprobe.Status{Back: wall, Outage: slept}
	}
	w.wall = wall
	w.awake = time.Now()
	return w.woke
}

// noteQuota returns the newest reading for a login.
func (w *World) noteQuota(login string, q core.Quota) core.Quota {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.quotas[login] = w.quotas[login].Newer(q)
	return w.quotas[login]
}

// Version asks a program for its version, once for each build of it.
func (w *World) Version(ctx context.Context, program string, env core.Env) string {
	key := program + home.Stamp(program)
	w.mu.Lock()
	if w.versions[key] == nil {
		w.versions[key] = sync.OnceValue(func() string { return askVersion(ctx, program, env) })
	}
	version := w.versions[key]
	w.mu.Unlock()
	return version()
}

func askVersion(ctx context.Context, program string, env core.Env) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env = env.Strings()
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	version, _, _ := strings.Cut(core.Line(string(out)), " ")
	return version
}
