package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"filippo.io/age"

	"strings"

	"waterbear/core/kind/claude"
)

// Request says what to restore. Its zero value is the last whole state.
type Request struct {
	// Path is a file or folder in Claude Code's folder. At is a snapshot's id or a time.
	Path, At string
	Remote   bool
	// Servers asks for the MCP servers of .claude.json, and nothing else.
	Servers bool
	Secret  Secret
}

// Plan is what a restore would do.
type Plan struct {
	From Snapshot `json:"from"`
	// Missing are brought back. Replaced exist with other content, and Kept do too but are left alone.
	Missing  []string `json:"missing"`
	Replaced []string `json:"replaced"`
	Kept     []string `json:"kept"`
	// Links are those through which files are written outside the folder, each with its target.
	Links []Link `json:"through_links"`
	// Servers names the MCP servers that are put back.
	Servers []string `json:"mcp_servers"`

	request Request
	source  source
	writes  []File
}

// Link is a link in Claude Code's folder.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Empty reports whether there is nothing to write.
func (p Plan) Empty() bool { return len(p.writes) == 0 }

func under(name, folder string) bool {
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}

// Plan works out a restore, and changes none of the user's files. A file that exists is
// replaced only when a path or a time was asked for.
func (r Repo) Plan(ctx context.Context, req Request) (Plan, error) {
	if req.Servers {
		req.Path = serversPath
	}
	p := Plan{Missing: []string{}, Replaced: []string{}, Kept: []string{}, Links: []Link{}, Servers: []string{}, request: req}
	unlock, err := r.open(ctx)
	if err != nil {
		return p, err
	}
	defer unlock()
	t := r.Scan()
	snapshots, err := r.sources(ctx, t, req)
	if err != nil {
		return p, err
	}
	o := opener{r, req.Secret, map[string]*age.X25519Identity{}}
	for _, snapshot := range snapshots {
		p.From = snapshot
		if p.source, err = o.open(ctx, snapshot.ID, req.Remote); err != nil {
			return p, err
		}
		if err := p.fill(ctx, r, t); err != nil || !p.Empty() {
			return p, err
		}
	}
	switch {
	case req.Servers:
		return p, errors.New("no snapshot has an MCP server that is missing")
	case req.Path != "":
		return p, fmt.Errorf("no snapshot has a version of %s that differs from what is there. See: waterbear backup log", req.Path)
	}
	return p, nil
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

// fill compares the plan's source with the disk. Links come first, the nearest first, so that files can be written through them.
func (p *Plan) fill(ctx context.Context, r Repo, t Tree) error {
	files := p.source.files
	order := func(f File) string { return fmt.Sprint(f.Mode != linkMode, f.Name()) }
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(order(a), order(b)) })
	for _, f := range files {
		switch {
		case f.Path == serversPath && p.request.Servers:
			return p.fillServers(ctx, r, f)
		case f.Path == serversPath:
		case under(f.Name(), p.request.Path), f.Mode == linkMode && under(p.request.Path, f.Name()) && !exists(r.Claude.Path(f.Name())):
			p.compare(f, t)
		}
	}
	slices.Sort(p.Missing)
	p.Missing = slices.Compact(p.Missing)
	return p.fillLinks(ctx, r)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (p *Plan) compare(f File, t Tree) {
	name := t.dir.Path(f.Name())
	content, err := t.read(f)
	info, absent := os.Stat(name)
	there := absent == nil
	same := err == nil && blobID(content) == f.Blob
	switch {
	case path.Base(name) == emptyMarker:
		same = exists(filepath.Dir(name))
	case f.Mode == linkMode:
		there = exists(name)
		same = same || isFolder(name) // which is never replaced by a link
	case there:
		same = same && modeOf(info) == f.Mode
	}
	list := &p.Missing
	switch {
	case same:
		return
	case there && p.request.Path == "" && p.request.At == "":
		list = &p.Kept
	case there:
		list = &p.Replaced
	}
	if !f.internal() {
		*list = append(*list, f.Name())
	}
	if list != &p.Kept {
		p.writes = append(p.writes, f)
	}
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// fillLinks finds the links through which files will be written, so that a person can see where to.
func (p *Plan) fillLinks(ctx context.Context, r Repo) error {
	links := slices.DeleteFunc(slices.Clone(p.source.files), func(link File) bool {
		return link.Mode != linkMode || !slices.ContainsFunc(p.writes, func(f File) bool { return f.Mode != linkMode && under(f.Name(), link.Name()) })
	})
	if len(links) == 0 {
		return nil
	}
	return p.source.each(ctx, r, links, func(f File, target []byte) error {
		name := r.Claude.Path(f.Name())
		if now, err := os.Readlink(name); err == nil && !slices.Contains(p.writes, f) {
			p.Links = append(p.Links, Link{f.Name(), now})
		} else if !isFolder(name) {
			p.Links = append(p.Links, Link{f.Name(), string(target)})
		}
		return nil
	})
}

func (p *Plan) fillServers(ctx context.Context, r Repo, f File) error {
	return p.source.each(ctx, r, []File{f}, func(_ File, kept []byte) error {
		lost, _, err := claude.LostServers(r.stateFile(), kept)
		if len(lost) > 0 {
			p.Servers = lost
			p.writes = []File{f}
		}
		return err
	})
}

// Restore carries out a plan, after a snapshot of what is there.
func (r Repo) Restore(ctx context.Context, p Plan) error {
	unlock, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := r.take(ctx, r.Scan()); err != nil {
		return fmt.Errorf("nothing was restored, since what is there could not be saved first: %w", err)
	}
	// Anybody who can push can write what is not encrypted.
	trusted := !p.request.Remote || p.source.opened != nil
	err = p.source.each(ctx, r, p.writes, func(f File, content []byte) error {
		if f.Path == serversPath {
			return claude.RestoreServers(r.stateFile(), content)
		}
		return r.write(f, content, trusted)
	})
	if err == nil && p.request.Remote {
		err = r.adopt(ctx, p)
	}
	if err != nil {
		return err
	}
	if _, err := r.take(ctx, r.Scan()); err != nil || p.request.Path != "" {
		return err
	}
	return r.Accept()
}

// adopt lets this machine go on with the mirror that it was restored from, under the same key.
func (r Repo) adopt(ctx context.Context, p Plan) error {
	if _, err := r.git(ctx, nil, "update-ref", sealedBranch, fetched); err != nil {
		return err
	}
	if _, err := r.key(); errors.Is(err, ErrNoKey) && p.source.opened != nil && p.From.ID == r.head(ctx, fetched) {
		return r.saveKey(p.source.key)
	}
	return nil
}
