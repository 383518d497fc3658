package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	Changes []Change  `json:"changes"`
	Skipped []Skipped `json:"skipped"`
	// TooBig repeats those that are skipped for their size.
	TooBig []string `json:"too_big"`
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
	changes, unread, err := r.record(ctx, t)
	if err == nil && len(changes) > 0 {
		_, _ = r.git(ctx, nil, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet") // only tidiness depends on it
	}
	result := Result{Changes: append([]Change{}, changes...), Skipped: append([]Skipped{}, t.Skipped...), TooBig: []string{}, Lost: core.Text(r.Alarm())}
	result.Skipped = append(result.Skipped, unread...)
	for _, s := range result.Skipped {
		if s.Why == TooBig {
			result.TooBig = append(result.TooBig, s.Path)
		}
	}
	return result, err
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
	switch missing, mass := losses(files, t); {
	case missing == 0:
		return r.Accept()
	case mass:
		return home.Refresh(r.wholeFile(), []byte(base))
	}
	return nil
}

// tally counts files, and those of them that are gone.
type tally struct{ total, missing int }

func (t tally) mass() bool {
	most := t.missing >= 3 && t.missing*2 >= t.total
	all := t.missing > 0 && t.missing == t.total
	return most || all
}

// losses counts the files of a snapshot that are gone. What is behind a link that is still there is judged by itself too.
func losses(files map[string]File, t Tree) (missing int, mass bool) {
	type key struct {
		name string
		link bool
	}
	present := map[key]bool{}
	var links []string
	for _, f := range t.Files {
		present[key{f.Name(), f.Mode == linkMode}] = true
		if f.Mode == linkMode && !f.linked() {
			links = append(links, f.Path)
		}
	}
	var whole, linked tally
	for _, f := range files {
		// Claude Code removes old plans by itself.
		if f.internal() || f.Path == serversPath || under(f.Path, "plans") || t.hides(f) {
			continue
		}
		gone := !present[key{f.Name(), f.Mode == linkMode}]
		whole.add(gone)
		if f.linked() && slices.ContainsFunc(links, func(link string) bool { return under(f.Name(), link) }) {
			linked.add(gone)
		}
	}
	return whole.missing, whole.mass() || linked.mass()
}

func (t *tally) add(gone bool) {
	t.total++
	if gone {
		t.missing++
	}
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
		args = append(args, stored(path), stored(linkedMarker+"/"+path), stored(linkedMarker+"/"+linkedMarker+"/"+path))
		args = append(args, sealedPaths(path)...)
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
