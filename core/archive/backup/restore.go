package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Request says what to restore. Its zero value is the last whole state.
type Request struct {
	// Path is a file or folder in Claude Code's folder. At is a snapshot's id or a time.
	Path, At string
	Remote   bool
}

// Plan is what a restore would do.
type Plan struct {
	From Snapshot `json:"from"`
	// Missing are brought back. Replaced exist with other content, and Kept do too but are left alone.
	Missing  []string `json:"missing"`
	Replaced []string `json:"replaced"`
	Kept     []string `json:"kept"`

	request Request
	writes  []File
}

// Empty reports whether there is nothing to write.
func (p Plan) Empty() bool { return len(p.writes) == 0 }

func under(name, folder string) bool {
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}

// Plan works out a restore, and changes none of the user's files. A file that exists is
// replaced only when a path or a time was asked for.
func (r Repo) Plan(ctx context.Context, req Request) (Plan, error) {
	p := Plan{Missing: []string{}, Replaced: []string{}, Kept: []string{}, request: req}
	unlock, err := r.open(ctx)
	if err != nil {
		return p, err
	}
	defer unlock()
	t := Scan(r.Claude)
	now := map[string]File{}
	for _, f := range t.Files {
		content, _ := t.read(f)
		f.Blob = blobID(content)
		now[f.Path] = f
	}
	sources, err := r.sources(ctx, t, req)
	for _, source := range sources {
		files, err := r.files(ctx, source.ID)
		if err != nil {
			return p, err
		}
		p.From = source
		if p.compare(files, now) {
			return p, nil
		}
	}
	if err == nil && req.Path != "" {
		err = fmt.Errorf("no snapshot has a version of %s that differs from what is there. See: waterbear backup log", req.Path)
	}
	return p, err
}

// sources lists the snapshots to try, best first. For one path, that is each of its earlier versions.
func (r Repo) sources(ctx context.Context, t Tree, req Request) ([]Snapshot, error) {
	branch := localBranch
	at := req.At
	if req.Remote {
		if r.Remote == "" {
			return nil, errors.New("no remote is known. Give its address, as in --remote=URL, or set remote under [backup] in config.toml")
		}
		if theirs, err := r.fetch(ctx); err != nil || theirs == "" {
			return nil, cmp.Or(err, errors.New("the remote holds no backup"))
		}
		branch = fetched
	} else if err := r.checkLoss(ctx, t); err != nil {
		return nil, err
	} else if at == "" {
		at = r.whole()
	}
	if at == "" && req.Path != "" {
		return r.log(ctx, branch, 200, req.Path)
	}
	if at == "" && r.head(ctx, branch) == "" {
		return nil, nil
	}
	s, err := r.find(ctx, branch, at)
	if err != nil {
		return nil, err
	}
	return []Snapshot{s}, nil
}

// compare fills in the plan, and reports whether the snapshot has anything to offer.
func (p *Plan) compare(files, now map[string]File) bool {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		list := &p.Missing
		there, exists := now[name]
		same := there.Blob == f.Blob && there.Mode == f.Mode
		switch {
		case !under(name, p.request.Path) || same:
			continue
		case exists && p.request.Path == "" && p.request.At == "":
			list = &p.Kept
		case exists:
			list = &p.Replaced
		}
		if !f.internal() {
			*list = append(*list, name)
		}
		if list != &p.Kept {
			p.writes = append(p.writes, f)
		}
	}
	return !p.Empty()
}

// Restore carries out a plan, after a snapshot of what is there.
func (r Repo) Restore(ctx context.Context, p Plan) error {
	unlock, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := r.take(ctx, Scan(r.Claude)); err != nil {
		return fmt.Errorf("nothing was restored, since what is there could not be saved first: %w", err)
	}
	if err := os.MkdirAll(string(r.Claude), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(r.Claude)) // no path or link in a remote's tree can lead outside
	if err != nil {
		return err
	}
	defer root.Close()
	if err := r.contents(ctx, p.writes, func(f File, content []byte) error { return write(root, f, content) }); err != nil {
		return err
	}
	if p.request.Remote {
		if _, err := r.git(ctx, nil, "update-ref", mirrorBranch, fetched); err != nil {
			return err
		}
	}
	if _, err := r.take(ctx, Scan(r.Claude)); err != nil || p.request.Path != "" {
		return err
	}
	return r.Accept()
}

func write(root *os.Root, f File, content []byte) error {
	if err := root.MkdirAll(path.Dir(f.Path), 0o700); err != nil || path.Base(f.Path) == emptyMarker {
		return err
	}
	draft := path.Join(path.Dir(f.Path), ".waterbear-restore")
	_ = root.Remove(draft)
	var err error
	switch f.Mode {
	case linkMode:
		err = root.Symlink(string(content), draft)
	case execMode:
		err = root.WriteFile(draft, content, 0o700)
	default:
		err = root.WriteFile(draft, content, 0o600)
	}
	if err == nil {
		err = root.Rename(draft, f.Path)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}
