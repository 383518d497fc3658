package claudecode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/home"
)

// The names of a conversation's files. Those under session are its subagents' transcripts and its long tool results.
const (
	transcriptName = "transcript"
	sessionPrefix  = "session/"
	memoryPrefix   = "memory/"
)

// memoryOf is where Claude Code keeps a project's memory, which all of a repository shares.
func memoryOf(a core.Agent) string {
	project := cmp.Or(checkout.Find(a.Spec.Dir).Repository, a.Spec.Dir)
	return claude.DirFor(a).Path("projects", claude.ProjectName(project), "memory")
}

// Luggage implements kind.Portable.
func (*Kind) Luggage(a core.Agent) ([]kind.File, error) {
	memory, err := kind.FilesIn(memoryOf(a), memoryPrefix)
	if !a.Pin.Spoken || err != nil {
		return memory, err
	}
	path, found := claude.TranscriptOf(a, a.Pin)
	if !found {
		return nil, fmt.Errorf("the transcript of conversation %s is missing", a.Pin.ID)
	}
	session, err := kind.FilesIn(strings.TrimSuffix(path, ".jsonl"), sessionPrefix)
	// The transcript is last, since the others are found by where it is.
	return slices.Concat(memory, session, []kind.File{{Name: transcriptName, Path: path}}), err
}

// Unpack implements kind.Portable.
func (*Kind) Unpack(a core.Agent, files []kind.File, aside string) error {
	target := claude.DirFor(a).Transcript(a.Spec.Dir, a.Pin.ID)
	for _, f := range files {
		var err error
		if name, ok := strings.CutPrefix(f.Name, memoryPrefix); ok {
			err = placeMemory(f.Path, filepath.Join(memoryOf(a), name), filepath.Join(aside, f.Name))
		} else if name, ok := strings.CutPrefix(f.Name, sessionPrefix); ok && a.Pin.Spoken {
			err = place(f.Path, filepath.Join(strings.TrimSuffix(target, ".jsonl"), name), filepath.Join(aside, f.Name), nil)
		} else if f.Name == transcriptName && a.Pin.Spoken {
			err = placeTranscript(a, f.Path, target, aside)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// placeTranscript does as /cd would, and leaves no second copy, on which a resume can fail.
func placeTranscript(a core.Agent, from, to, aside string) error {
	row, err := codec.Marshal(struct {
		Type      string `json:"type"`
		SessionID string `json:"sessionId"`
		Dir       string `json:"relocatedCwd"`
	}{"relocated", a.Pin.ID, a.Spec.Dir})
	if err != nil {
		return err
	}
	if err := place(from, to, filepath.Join(aside, filepath.Base(to)), append(row, '\n')); err != nil {
		return err
	}
	for _, other := range claude.DirFor(a).Copies(a.Pin.ID) {
		if sameFile(other, to) {
			continue
		}
		if err := keepAside(other, to, filepath.Join(aside, filepath.Base(filepath.Dir(other))+".jsonl")); err != nil {
			return err
		}
		if err := os.Remove(other); err != nil {
			return err
		}
		if stale := strings.TrimSuffix(other, ".jsonl"); other == from {
			_ = os.RemoveAll(stale) // its files have been copied, and would only be counted twice
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return first != nil && second != nil && os.SameFile(first, second)
}

// placeMemory keeps the newer of two versions of a note, and both versions' lines of the index.
func placeMemory(from, to, aside string) error {
	incoming, err := os.Stat(from)
	present, missing := os.Stat(to)
	switch {
	case err != nil || sameFile(from, to):
		return err
	case missing == nil && filepath.Base(to) == "MEMORY.md":
		own, ownErr := os.ReadFile(to)
		other, err := os.ReadFile(from)
		if err := cmp.Or(ownErr, err); err != nil {
			return err
		}
		return home.Refresh(to, []byte(core.MergeIndex(string(own), string(other))))
	case missing == nil && present.ModTime().After(incoming.ModTime()):
		return keepAside(from, to, aside)
	}
	return place(from, to, aside, nil)
}

// place copies a file whole or not at all, with any last row added.
func place(from, to, aside string, row []byte) error {
	if err := keepAside(to, from, aside); err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	target, err := renameio.NewPendingFile(to, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(to)))
	if err != nil {
		return err
	}
	defer target.Cleanup() //nolint:errcheck // it only removes what a failure has left
	last := []byte{'\n'}
	_, _ = source.ReadAt(last, info.Size()-1) // an empty file needs no newline
	if row != nil && last[0] != '\n' {
		row = append([]byte{'\n'}, row...)
	}
	if _, err := io.Copy(target, io.MultiReader(source, bytes.NewReader(row))); err != nil {
		return err
	}
	return cmp.Or(os.Chtimes(target.Name(), info.ModTime(), info.ModTime()), target.CloseAtomicallyReplace())
}

// keepAside saves a file that is about to go, unless its successor begins with all of it.
func keepAside(old, successor, aside string) error {
	info, err := os.Stat(old)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	oldSum, err := home.Sum(old, info.Size())
	newSum, _ := home.Sum(successor, info.Size()) // one that cannot be read holds nothing
	if err != nil || oldSum == newSum {
		return err
	}
	return place(old, aside+"."+oldSum[:8], aside, nil)
}

// LoggedIn implements kind.Portable. No credential is read.
func (*Kind) LoggedIn(a core.Agent) bool {
	env := claude.Environ(a)
	keyed := slices.ContainsFunc(env, func(v core.Var) bool {
		key := slices.Contains([]string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}, v.Name)
		return key && v.Value != ""
	})
	return keyed || len(claude.Needs(a).Provider) > 0 || claude.HasAccount(claude.EnvOf(a)) || claude.SourcesOf(a).KeyHelper()
}

// Trusts implements kind.Portable.
func (*Kind) Trusts(a core.Agent) bool { return claude.Trusted(claude.EnvOf(a), a.Spec.Dir) }
