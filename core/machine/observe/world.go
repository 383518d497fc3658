// Package observe gathers the facts that core decides on, for the guard and for commands
// that run without it. It changes nothing.
package observe

import (
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/netprobe"
	"waterbear/core/machine/store"
	"waterbear/tmux"
)

// World holds the facts that agents share.
type World struct {
	Store store.Store
	Now   func() time.Time
	// Env is the environment for the programs that we run, such as tmux.
	Env core.Env
	// Net is nil where the network is not probed.
	Net *netprobe.Monitor
	// AtHome lists the bodies that are known to hold their own conversation, and so nobody else's.
	AtHome func() map[int]bool

	config  atomic.Pointer[config.Config]
	desktop claude.Desktop

	mu       sync.Mutex
	chats    []core.DesktopChat
	sessions map[claude.Dir][]core.Session
	logins   map[string]time.Time
	woke     netprobe.Status

	versionMu sync.Mutex
	versions  map[string]string
}

// NewWorld takes a first look at the machine.
func NewWorld(h home.Home, env core.Env, c config.Config) *World {
	w := &World{
		Store: store.Store{Home: h}, Env: env, AtHome: func() map[int]bool { return nil }, Now: func() time.Time { return time.Now().Round(0) },
		sessions: map[claude.Dir][]core.Session{}, logins: map[string]time.Time{}, versions: map[string]string{},
	}
	w.desktop.Home = h.User
	w.SetConfig(c)
	w.RefreshChats()
	return w
}

// Config returns the settings in force.
func (w *World) Config() config.Config { return *w.config.Load() }

// SetConfig replaces the settings.
func (w *World) SetConfig(c config.Config) { w.config.Store(&c) }

// Tmux returns a client for a server.
func (w *World) Tmux(t core.Tmux) tmux.Client {
	return tmux.Client{Program: t.Program, Socket: t.Socket, Env: w.Env.Without("TMUX", "TMUX_PANE").Strings()}
}

// RefreshChats reads Claude Desktop's records again.
func (w *World) RefreshChats() {
	chats := w.desktop.Chats()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.chats = chats
}

// Chats returns Claude Desktop's records as last read.
func (w *World) Chats() []core.DesktopChat {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.chats
}

// Sessions lists the running Claude Code processes. Only a fresh list is fit to act on.
func (w *World) Sessions(dir claude.Dir, fresh bool) []core.Session {
	w.mu.Lock()
	sessions, known := w.sessions[dir]
	w.mu.Unlock()
	if fresh || !known {
		sessions = dir.SessionsExcept(w.AtHome())
		w.mu.Lock()
		w.sessions[dir] = sessions
		w.mu.Unlock()
	}
	return sessions
}

// Strays lists the sessions that are no installed agent's body, and that a person could persist.
func Strays(sessions []core.Session, agents []core.Agent) []core.SessionView {
	ours := map[int]bool{}
	pinned := map[string]bool{}
	for _, a := range agents {
		ours[a.Run.Body.PID()] = true
		pinned[a.Pin.ID] = true
	}
	strays := []core.SessionView{}
	for _, s := range sessions {
		if !ours[s.Process.PID] && !pinned[s.Conversation] && core.SurfaceOf(s.Entrypoint) != core.SurfaceOther {
			strays = append(strays, s.View())
		}
	}
	slices.SortFunc(strays, func(a, b core.SessionView) int { return a.PID - b.PID })
	return strays
}

// NoteLogin records that a login worked, and reports whether that is news.
func (w *World) NoteLogin(account string, at time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	news := at.After(w.logins[account])
	if news {
		w.logins[account] = at
	}
	return news
}

// NoteSleep records that the machine has just woken after this long.
func (w *World) NoteSleep(slept time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.woke = netprobe.Status{Back: w.Now(), Outage: slept}
}

// Version asks a program for its version, once for each build of it.
func (w *World) Version(ctx context.Context, program string, env core.Env) string {
	w.versionMu.Lock()
	defer w.versionMu.Unlock()
	key := program + home.Stamp(program)
	version, known := w.versions[key]
	if !known {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, "--version")
		cmd.Env = env.Strings()
		cmd.Dir = "/"
		cmd.WaitDelay = time.Second
		out, _ := cmd.Output()
		version, _, _ = strings.Cut(core.Line(string(out)), " ")
		w.versions[key] = version
	}
	return version
}

// Protected reports whether macOS guards a folder with a privacy dialog.
func (w *World) Protected(dir string) bool {
	return runtime.GOOS == "darwin" && slices.ContainsFunc([]string{"Documents", "Desktop", "Downloads"}, func(name string) bool {
		return strings.HasPrefix(dir+"/", w.Store.User+"/"+name+"/")
	})
}
