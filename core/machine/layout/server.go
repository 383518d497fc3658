package layout

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// Server keeps track of one tmux server, across its deaths.
type Server struct {
	Client tmux.Client
	File   string
	// One of Scopes goes in front of the call that starts the server.
	Scopes [][]string
	// Wanted reports whether an agent should have a pane.
	Wanted func(agent string) bool
	// Looked is called with each pane that a person has just begun to look at.
	Looked func(pane string)

	// Closed is called with each body's pane that a running server has closed.
	Closed func(tmux.Pane)
	// Ended is called when the server has gone.
	Ended func()

	// changed is set while the stored layout may be behind tmux's.
	watching, due, changed atomic.Bool
	viewed                 atomic.Pointer[[]string]

	launches parallel.Batch[tmux.Launch, tmux.Made]
	// took is how long the last recording did.
	took atomic.Int64
	// work queues the jobs that read or change the rest, which run one at a time.
	work  chan func()
	begin sync.Once

	loaded  bool
	layout  Layout
	process core.Process
	// marked are the bodies' panes at the last recording.
	marked []tmux.Pane
}

// settle is the least that a change is left alone before it is recorded. A server that is going down
// closes its panes first, and must be gone by then so as not to spoil the last good layout.
const settle = 300 * time.Millisecond

// settleTime keeps the recording of a large layout to a small share of the server's time.
func (s *Server) settleTime() time.Duration {
	const share, longest = 20, 3 * time.Second
	return min(max(settle, share*time.Duration(s.took.Load())), longest)
}

// do runs a job in its turn, on the server's own goroutine. A caller whose ctx ends does not wait for that turn.
func (s *Server) do(ctx context.Context, job func() error) error {
	s.begin.Do(func() {
		s.work = make(chan func())
		go func() {
			for next := range s.work {
				next()
			}
		}()
	})
	done := make(chan error)
	select {
	case s.work <- func() { done <- parallel.Try("a job in tmux", job) }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) load() {
	if !s.loaded {
		data, _ := os.ReadFile(s.File)
		s.loaded = true
		if codec.Unmarshal(data, &s.layout) != nil {
			s.layout = Layout{}
		}
	}
}

func (s *Server) save() {
	data, err := codec.Marshal(s.layout)
	if err == nil {
		err = home.Refresh(s.File, data)
	}
	if err != nil {
		slog.Warn("the tmux layout was not saved", "err", err)
	}
}

// Watch records the layout as it changes, until the server or ctx ends. It is safe to repeat.
func (s *Server) Watch(ctx context.Context) {
	if s.watching.Swap(true) {
		return
	}
	go func() {
		defer s.watching.Store(false)
		for ctx.Err() == nil && s.Client.AnnounceChanges(ctx) == nil {
			for known := s.server(ctx); ; {
				// Waiting begins before the look, so that no change falls between the two.
				changed := make(chan error, 1)
				go func() { changed <- s.Client.AwaitChange(ctx) }()
				s.changed.Store(true)
				time.Sleep(s.settleTime())
				s.Remember(ctx)
				s.changed.Store(false)
				if s.server(ctx) != known {
					known = s.server(ctx)
					_ = s.Client.AnnounceChanges(ctx)
				}
				if <-changed != nil {
					break
				}
			}
			time.AfterFunc(settle, s.Ended)
		}
	}()
}

// Soon records the layout once it has settled. A new pane's mark fires no hook.
func (s *Server) Soon(ctx context.Context) {
	if !s.due.Swap(true) {
		time.AfterFunc(s.settleTime(), func() {
			s.due.Store(false)
			s.Remember(ctx)
		})
	}
}

func (s *Server) server(ctx context.Context) (p core.Process) {
	_ = s.do(ctx, func() error {
		p = s.process
		return nil
	})
	return p
}

// Remember records the layout now.
func (s *Server) Remember(ctx context.Context) {
	var viewed []string
	_ = s.do(ctx, func() error { // a look that fails leaves the last good layout
		began := time.Now()
		defer func() { s.took.Store(int64(time.Since(began))) }()
		panes, err := s.panes(ctx)
		if err != nil {
			return err
		}
		viewed, err = s.Client.Viewed(ctx)
		if err == nil && len(panes) > 0 {
			s.layout = s.layout.next(s.process, panes, s.Wanted)
			s.save()
			s.noteClosed(panes)
		}
		return err
	})
	before := s.viewed.Swap(&viewed)
	for _, pane := range viewed {
		if before == nil || !slices.Contains(*before, pane) {
			s.Looked(pane)
		}
	}
}

func (s *Server) noteClosed(panes []tmux.Pane) {
	open := map[string]bool{}
	for _, p := range panes {
		open[p.ID] = true
	}
	for _, p := range s.marked {
		if p.Server == s.process.PID && !open[p.ID] {
			s.Closed(p)
		}
	}
	s.marked = s.marked[:0]
	for _, p := range where(panes, func(p tmux.Pane) bool { return p.Mark != "" }) {
		s.marked = append(s.marked, tmux.Pane{ID: strings.Clone(p.ID), Server: p.Server})
	}
}

func (s *Server) panes(ctx context.Context) ([]tmux.Pane, error) {
	s.load()
	s.mendSocket()
	panes, err := s.Client.Panes(ctx)
	s.process = (core.Process{})
	if len(panes) > 0 {
		info, _ := proc.Stat(panes[0].Server)
		s.process = info.Process
	}
	return panes, err
}

// mendSocket has a live server make its socket again. Without one it looks dead, and a
// second server would strand the bodies in the first.
func (s *Server) mendSocket() {
	gone := func() bool { return !home.Exists(s.Client.Socket) }
	server := s.process
	if server.PID == 0 && len(s.layout.Sessions) > 0 {
		server = s.layout.Sessions[0].Server
	}
	if gone() && proc.Alive(server) && os.MkdirAll(filepath.Dir(s.Client.Socket), 0o700) == nil && proc.Signal(server, syscall.SIGUSR1) == nil {
		for wait := time.Millisecond; gone() && wait < time.Second; wait *= 2 {
			time.Sleep(wait)
		}
	}
}

// Viewed reports whether a person's terminal shows a pane.
func (s *Server) Viewed(pane string) bool {
	viewed := s.viewed.Load()
	return viewed != nil && slices.Contains(*viewed, pane)
}

// Tick notices what fires no hook, without starting a process: a shell's change of
// folder, and a socket that a cleaner of /tmp has deleted.
func (s *Server) Tick(ctx context.Context) {
	_ = s.do(ctx, func() error {
		s.tick()
		return nil
	})
}

func (s *Server) tick() {
	if !proc.Alive(s.process) {
		return
	}
	s.mendSocket()
	moved := false
	for _, session := range s.layout.Sessions {
		for _, w := range session.Windows {
			for i, p := range w.Panes {
				if p.PID == 0 || session.Server != s.process {
					continue
				}
				if dir, err := proc.Cwd(p.PID); err == nil && dir != p.Dir {
					w.Panes[i].Dir = dir
					moved = true
				}
			}
		}
	}
	if moved {
		s.save()
	}
}
