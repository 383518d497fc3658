package store

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

// HookDir holds one file for each hook that the guard has yet to store. A hook is a file and
// not a request, so that it neither waits for the guard nor is lost while the guard is down.
func (s Store) HookDir() string { return s.Path("hooks") }

// HookToken returns the launch that a file in HookDir came from.
func HookToken(path string) string {
	token, _, _ := strings.Cut(filepath.Base(path), "_")
	return token
}

func (s Store) hookPath(token string, h core.Hook) string {
	return filepath.Join(s.HookDir(), fmt.Sprintf("%s_%019d_%d", filepath.Base(token), h.At.UnixNano(), os.Getpid()))
}

// PutHook leaves a hook from the body with this launch token.
func (s Store) PutHook(token string, h core.Hook) error {
	data, err := codec.Marshal(h)
	if err != nil {
		return err
	}
	path := s.hookPath(token, h)
	guarded := home.Exists(s.Socket())
	// A body can run for months after its guard was stopped, and must not leave a file for each step.
	switch {
	case guarded:
		return home.WriteQuickly(path, data)
	case h.Event == core.HookTool:
		return nil
	case h.Event != core.HookStatus:
		return home.WriteQuickly(path, data)
	}
	earlier := s.Hooks(token)
	if err := home.Write(path+statusSuffix, data); err != nil {
		return err
	}
	for _, old := range earlier {
		if strings.HasSuffix(old, statusSuffix) {
			_ = os.Remove(old)
		}
	}
	return nil
}

const (
	statusSuffix = "_status"
	lostSuffix   = "_lost"
	switchMark   = "_switch="
)

// NoteLostHook leaves an empty file, for which even a full disk has room.
func (s Store) NoteLostHook(token string) {
	_ = os.WriteFile(filepath.Join(s.HookDir(), filepath.Base(token)+lostSuffix), nil, 0o600)
}

// NoteSwitch leaves a change of conversation as the name of an empty file.
func (s Store) NoteSwitch(token string, h core.Hook) error {
	words := fmt.Sprintf("%d %d %s %q %q", h.At.UnixNano(), h.PID, h.Event, h.Reason, h.Conversation)
	return os.WriteFile(s.hookPath(token, h)+switchMark+url.QueryEscape(words), nil, 0o600)
}

func readSwitch(escaped string) (h core.Hook, err error) {
	words, err := url.QueryUnescape(escaped)
	if err != nil {
		return h, err
	}
	var at int64
	_, err = fmt.Sscanf(words, "%d %d %s %q %q", &at, &h.PID, &h.Event, &h.Reason, &h.Conversation)
	h.At = time.Unix(0, at)
	return h, err
}

// Hooks lists a launch's waiting hooks, oldest first. Of a launch on a full disk, only the token's start may be known.
func (s Store) Hooks(token string) (paths []string) {
	entries, _ := os.ReadDir(s.HookDir())
	for _, entry := range entries {
		if token != "" && strings.HasPrefix(entry.Name(), token) {
			paths = append(paths, filepath.Join(s.HookDir(), entry.Name()))
		}
	}
	return paths
}

// ReadHook reads one waiting hook, unless it is gone. A file that is empty, torn or unreadable
// stands for a hook that was lost when the file was written.
func ReadHook(path string) (h core.Hook, found bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return h, false
	}
	if _, escaped, isSwitch := strings.Cut(filepath.Base(path), switchMark); isSwitch {
		h, err = readSwitch(escaped)
	} else {
		data, _ := os.ReadFile(path) // with nothing read, nothing parses
		err = codec.Unmarshal(data, &h)
	}
	if err != nil || h.Event == "" {
		// A file's time is kept more coarsely than a hook's, and must not sort before the hook that it follows.
		return core.Hook{Event: core.HookLost, At: info.ModTime().Add(fileTimeStep)}, true
	}
	return h, true
}

const fileTimeStep = 10 * time.Millisecond

// SweepHooks removes old hooks from bodies that no agent has any more.
func (s Store) SweepHooks(known func(token string) bool) {
	entries, _ := os.ReadDir(s.HookDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour && !known(HookToken(entry.Name())) {
			_ = os.Remove(filepath.Join(s.HookDir(), entry.Name()))
		}
	}
}
