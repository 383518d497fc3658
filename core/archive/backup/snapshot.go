package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// Snapshot is one state of the authored files.
type Snapshot struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Files   int       `json:"files"`
	Summary string    `json:"summary"`
}

// Result is what taking a snapshot found.
type Result struct {
	Changes []Change `json:"changes"`
	TooBig  []string `json:"too_big"`
	// Lost is set while a mass deletion has been neither restored nor accepted.
	Lost core.Text `json:"mass_deletion"`
}

// Take records the files as they are.
func (r Repo) Take(ctx context.Context, t Tree) (Result, error) {
	unlock, err := r.open(ctx)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	return r.take(ctx, t)
}

func (r Repo) take(ctx context.Context, t Tree) (Result, error) {
	// The alarm is stored before the snapshot that would hide the deletion.
	if err := r.checkLoss(ctx, t); err != nil {
		return Result{}, err
	}
	changes, err := r.commit(ctx, localBranch, t, func(File, []byte) bool { return true })
	if err == nil && len(changes) > 0 {
		_, _ = r.git(ctx, nil, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet") // only tidiness depends on it
	}
	return Result{Changes: append([]Change{}, changes...), TooBig: append([]string{}, t.TooBig...), Lost: core.Text(r.Alarm())}, err
}

// wholeFile names the last snapshot before a mass deletion.
func (r Repo) wholeFile() string { return filepath.Join(r.Dir(), "waterbear-whole") }

func (r Repo) whole() string {
	commit, _ := os.ReadFile(r.wholeFile())
	return string(commit)
}

// Alarm describes a mass deletion, or returns "".
func (r Repo) Alarm() string {
	if r.whole() == "" {
		return ""
	}
	return fmt.Sprintf("Most of %s has been deleted. Bring it back with: waterbear restore (or, if you meant it: waterbear backup --accept)", r.Claude)
}

// Accept ends the alarm. The files stay in the history.
func (r Repo) Accept() error {
	if err := os.Remove(r.wholeFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// checkLoss compares the disk with the fullest recent snapshot, since one may have been taken
// in the middle of a deletion.
func (r Repo) checkLoss(ctx context.Context, t Tree) error {
	const recent = time.Minute
	base := r.whole()
	if base == "" {
		log, _ := r.Log(ctx, 10, "")
		most := 0
		for _, s := range log {
			if s.Files > most {
				base = s.ID
				most = s.Files
			}
			if time.Since(s.Time) > recent || !strings.HasPrefix(s.Summary, Removed) {
				break
			}
		}
	}
	files, err := r.files(ctx, base)
	if err != nil {
		return err
	}
	total := 0
	missing := 0
	present := map[string]bool{}
	for _, f := range t.Files {
		present[f.Path] = true
	}
	for _, f := range files {
		if f.internal() {
			continue
		}
		total++
		if !present[f.Path] {
			missing++
		}
	}
	most := missing >= 3 && missing*2 >= total
	switch {
	case missing == 0:
		return r.Accept()
	case missing == total || most:
		return home.Refresh(r.wholeFile(), []byte(base))
	}
	return nil
}

// Log lists up to n snapshots, the newest first; with a path, only those that changed it.
func (r Repo) Log(ctx context.Context, n int, path string) ([]Snapshot, error) {
	return r.log(ctx, localBranch, n, path)
}

func (r Repo) log(ctx context.Context, branch string, n int, path string) ([]Snapshot, error) {
	log := []Snapshot{}
	if r.head(ctx, branch) == "" {
		return log, nil
	}
	args := []string{"log", "--format=%H %ct %s", "-n", strconv.Itoa(n), branch, "--"}
	if path != "" {
		args = append(args, stored(path))
	}
	out, err := r.git(ctx, nil, args...)
	for row := range strings.Lines(out) {
		var s Snapshot
		var seconds int64
		_, _ = fmt.Sscan(row, &s.ID, &seconds, &s.Files) // a commit made by hand has no count
		_, s.Summary, _ = strings.Cut(strings.TrimSpace(row), ": ")
		s.Time = time.Unix(seconds, 0)
		log = append(log, s)
	}
	return log, err
}

// Diff shows what a snapshot changed. "" is the newest.
func (r Repo) Diff(ctx context.Context, at string) (string, error) {
	s, err := r.find(ctx, localBranch, at)
	if err != nil {
		return "", err
	}
	return r.git(ctx, nil, "-c", "core.quotePath=false", "show", "--format=", "--no-color", "--no-ext-diff", s.ID)
}

// find picks a snapshot by the start of its id, or as the one in force at a time or so long ago.
func (r Repo) find(ctx context.Context, branch, at string) (Snapshot, error) {
	log, err := r.log(ctx, branch, -1, "")
	if err != nil {
		return Snapshot{}, err
	}
	if len(log) == 0 {
		return Snapshot{}, errors.New("there is no snapshot yet. Take one with: waterbear backup")
	}
	when, isTime := core.ParseWhen(at, time.Now())
	for _, s := range log {
		byTime := isTime && !s.Time.After(when)
		byID := !isTime && len(at) >= 4 && strings.HasPrefix(s.ID, at)
		if at == "" || byTime || byID {
			return s, nil
		}
	}
	if isTime {
		return Snapshot{}, fmt.Errorf("there is no snapshot from before %s; the first is from %s", core.Stamp(when), core.Stamp(log[len(log)-1].Time))
	}
	return Snapshot{}, fmt.Errorf("%q is neither a snapshot's id nor a time such as 2h, 3d or \"2027-01-02 15:04\". See: waterbear backup log", at)
}
