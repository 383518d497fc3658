package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/proc"
)

// entry is a file in the registry, where each running Claude Code describes itself.
type entry struct {
	SessionID  string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	ProcStart  string `json:"procStart"`
	StartedAt  int64  `json:"startedAt"`
	Version    string `json:"version"`
	Entrypoint string `json:"entrypoint"`
	Name       string `json:"name"`
	NameSource string `json:"nameSource"`
	Socket     string `json:"messagingSocketPath"`
	Status     string `json:"status"`
	WaitingFor string `json:"waitingFor"`
	StatusAt   int64  `json:"statusUpdatedAt"`
	Bridge     string `json:"bridgeSessionId"`
}

// Registry is the folder of running sessions.
func (d Dir) Registry() string { return d.Path("sessions") }

// RegistryPID returns the process that a file in the registry belongs to, or 0.
func RegistryPID(path string) int {
	pid, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(path), ".json"))
	return pid
}

// ErrFormat means that a registry file is not in a form that this release understands.
var ErrFormat = errors.New("unknown registry format")

// Session reads what a process says of itself. A killed process leaves its last word behind.
func (d Dir) Session(p core.Process) (core.Session, error) {
	e, err := readEntry(d.entryPath(p))
	undated := e.ProcStart == "" && e.StartedAt == 0
	switch {
	case err != nil:
		return core.Session{}, err
	case e.SessionID == "" || undated:
		return core.Session{}, ErrFormat
	case !proc.Wrote(p, e.ProcStart, time.UnixMilli(e.StartedAt)):
		return core.Session{}, os.ErrNotExist
	}
	s := core.Session{Process: p, Entrypoint: e.Entrypoint, Report: e.report()}
	if e.NameSource != "derived" {
		s.Title = e.Name
	}
	return s, nil
}

// readEntry tries again on a parse error, since the file is written in place.
func readEntry(path string) (e entry, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would never answer
		return e, ErrFormat
	}
	for wait := 200 * time.Microsecond; wait < 20*time.Millisecond; wait *= 3 {
		var data []byte
		if data, err = os.ReadFile(path); err != nil {
			return e, err
		}
		if err = codec.Unmarshal(data, &e); err == nil {
			return e, nil
		}
		time.Sleep(wait)
	}
	return e, fmt.Errorf("%w: %w", ErrFormat, err)
}

func (e entry) report() core.Report {
	r := core.Report{Conversation: e.SessionID, Dir: e.Cwd, Version: e.Version, Inbox: e.Socket}
	if e.StatusAt > 0 {
		r.Since = time.UnixMilli(e.StatusAt)
	}
	if e.Bridge != "" {
		r.Link = "https://claude.ai/code/session_" + strings.TrimPrefix(strings.TrimPrefix(e.Bridge, "cse_"), "session_")
	}
	switch e.Status {
	case "":
	case "busy":
		r.State = core.Working
	case "waiting":
		r.State = core.Blocked
		r.Detail = e.WaitingFor
		r.Menu = e.WaitingFor == "dialog open"
	case "idle", "shell":
		r.State = core.Idle
		r.Shell = e.Status == "shell"
	default:
		r.State = core.Unknown
		r.Detail = fmt.Sprintf("Claude Code reports the status %q, which waterbear does not know", e.Status)
	}
	return r
}

// SessionsExcept lists the running Claude Code processes, without some whose files are not opened.
func (d Dir) SessionsExcept(pids map[int]bool) core.Fact[[]core.Session] {
	entries, err := os.ReadDir(d.Registry())
	var running []core.Process
	for _, file := range entries {
		pid := RegistryPID(file.Name())
		if pid <= 0 || pids[pid] {
			continue
		}
		if info, err := proc.Stat(pid); err == nil {
			running = append(running, info.Process)
		}
	}
	found := d.SessionsOf(running)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found.Doubted(fmt.Sprintf("Claude Code's list of sessions cannot be read (%v)", err))
	}
	return found
}

// SessionsOf finds the sessions among some running processes.
func (d Dir) SessionsOf(processes []core.Process) core.Fact[[]core.Session] {
	found := core.KnownAt([]core.Session(nil), time.Now())
	for _, p := range processes {
		s, err := d.Session(p)
		if err == nil {
			found.Value = append(found.Value, s)
		} else if !errors.Is(err, fs.ErrNotExist) && d.mayHaveWritten(p) {
			found = found.Doubted(fmt.Sprintf("the file %s, in which process %d names its conversation, cannot be read", d.entryPath(p), p.PID))
		}
	}
	return found
}

func (d Dir) entryPath(p core.Process) string {
	return filepath.Join(d.Registry(), strconv.Itoa(p.PID)+".json")
}

// mayHaveWritten rules out a file that is older than the process, such as one that a power cut left empty.
func (d Dir) mayHaveWritten(p core.Process) bool {
	info, err := os.Lstat(d.entryPath(p))
	return err == nil && !info.ModTime().Before(proc.Started(p).Add(-2*time.Second))
}

// FindWrapped looks for the session that a pane's process has become or started, in the folder
// that its own environment names. It is for a body whose hooks are switched off.
func FindWrapped(pid int) core.Wrapped {
	const most = 16
	for pids := []int{pid}; len(pids) > 0 && len(pids) < most; pids = pids[1:] {
		info, _ := proc.Stat(pids[0])
		pairs, _ := proc.Environ(pids[0])
		dir := DirOf(core.ParseEnv(pairs))
		if _, err := dir.Session(info.Process); err == nil {
			return core.Wrapped{PID: pids[0], Account: string(dir)}
		}
		pids = append(pids, proc.Children(pids[0])...)
	}
	return core.Wrapped{}
}
