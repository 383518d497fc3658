package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"filippo.io/age"

	"waterbear/core"
)

const (
	// sealedBranch is what is pushed. clearBranch is what the first version pushed, and is only compared with.
	sealedBranch = "refs/heads/encrypted"
	clearBranch  = "refs/heads/mirror"
	remoteBranch = "refs/heads/main"
	fetched      = "refs/remotes/mirror/main"
	networkTime  = 2 * time.Minute
)

// The layout of the mirror.
const (
	guideFile     = "HOW-TO-RESTORE.txt"
	lockedKey     = "key.age"
	sealedFiles   = "files/"
	sealedLinks   = "links/"
	sealedServers = "mcp-servers.json.age"
	sealedSuffix  = ".age"
)

const guide = `This is an encrypted backup of a Claude Code folder. Restore it with:

    waterbear restore --remote=URL

Or with git and age alone, in a clone. If there is no key.age, use your own key file as KEY.

    KEY=$(mktemp) && age -d key.age >"$KEY"
    find files -name '*.age' | while IFS= read -r f; do
      out=~/.claude/$(printf '%s\n' "${f%.age}" | sed 's|^files||; s|/%|/|g')
      mkdir -p "${out%/*}"
      case $out in */) continue ;; esac
      age -d -i "$KEY" "$f" >"$out"
      if [ -x "$f" ]; then chmod +x "$out"; fi
    done

Files that were behind links come back as ordinary files. Each file in links/ holds a link's target,
and mcp-servers.json.age has the MCP servers of ~/.claude.json.
`

// sealed is where the mirror holds a file, and with which mode.
func sealed(f File) (name, mode string) {
	switch {
	case f.Path == serversPath:
		return sealedServers, plainMode
	case f.Mode == linkMode:
		return sealedLinks + stored(f.Name()) + sealedSuffix, plainMode
	}
	return sealedFiles + stored(f.Name()) + sealedSuffix, f.Mode
}

// sealedPaths are those under which the mirror may hold a file or folder.
func sealedPaths(name string) []string {
	if name == serversPath {
		return []string{sealedServers}
	}
	name = stored(name)
	return []string{sealedFiles + name, sealedFiles + name + sealedSuffix, sealedLinks + name + sealedSuffix}
}

// unsealed is the reverse of sealed, for a file as git lists it.
func unsealed(f File) (File, bool) {
	name := strings.TrimSuffix(f.stored, sealedSuffix)
	if file, ok := strings.CutPrefix(name, sealedFiles); ok {
		f.Path = unstored(file)
		return f, true
	}
	if link, ok := strings.CutPrefix(name, sealedLinks); ok {
		f.Path = unstored(link)
		f.Mode = linkMode
		return f, true
	}
	f.Path = serversPath
	return f, f.stored == sealedServers
}

// Mirror pushes every file, encrypted. With adopt, it takes over a remote that another machine has been writing to.
func (r Repo) Mirror(ctx context.Context, t Tree, adopt bool) error {
	ctx, cancel := context.WithTimeout(ctx, networkTime)
	defer cancel()
	key, err := r.key()
	if err != nil {
		return err
	}
	unlock, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if r.whole() != "" {
		return errors.New("the mirror is left as it is until the mass deletion has been restored or accepted")
	}
	if adopt || r.head(ctx, sealedBranch) == "" {
		if err := r.join(ctx, adopt); err != nil {
			return err
		}
	}
	if err := r.seal(ctx, t, key); err != nil {
		return err
	}
	_, err = r.git(ctx, nil, "push", "--quiet", "--no-follow-tags", "--signed=false", "--recurse-submodules=no", "mirror", sealedBranch+":"+remoteBranch)
	if err != nil && strings.Contains(err.Error(), "rejected") {
		return fmt.Errorf("%w. If another machine wrote to it, continue from this one with: waterbear backup --accept", err)
	}
	return err
}

// join continues from what the remote holds. It never continues from the clear branch, which may have commits that were not pushed.
func (r Repo) join(ctx context.Context, adopt bool) error {
	theirs, err := r.fetch(ctx)
	if err != nil || theirs == "" {
		return err
	}
	if _, foreign := r.git(ctx, nil, "merge-base", "--is-ancestor", theirs, clearBranch); foreign != nil && !adopt {
		return errors.New("the remote already holds a backup. Take it with: waterbear restore --remote; or continue it from this machine's files with: waterbear backup --accept")
	}
	_, err = r.git(ctx, nil, "update-ref", sealedBranch, theirs)
	return err
}

// seal commits the files whose content has changed. Encrypting one again would give other bytes.
func (r Repo) seal(ctx context.Context, t Tree, key mirrorKey) error {
	recipient, err := age.ParseX25519Recipient(key.Recipient)
	if err != nil {
		return err
	}
	parent := r.head(ctx, sealedBranch)
	gone, err := r.listing(ctx, parent)
	if err != nil {
		return err
	}
	var e edits
	keep := func(name string, content []byte) {
		if gone[name].Blob != blobID(content) {
			e.write(name, plainMode, content)
		}
		delete(gone, name)
	}
	keep(guideFile, []byte(guide))
	if key.Locked != nil {
		keep(lockedKey, key.Locked)
	}
	pushed := map[string][2]string{}
	for _, f := range t.Files {
		name, mode := sealed(f)
		content, unreadable := t.read(f)
		if os.IsNotExist(unreadable) {
			continue
		}
		old := gone[name]
		delete(gone, name)
		pushed[name] = [2]string{blobID(content), old.Blob}
		unchanged := key.Pushed[name] == pushed[name] && old.Mode == mode
		if unreadable != nil || unchanged {
			continue
		}
		box, err := encrypt(recipient, content)
		if err != nil {
			return err
		}
		pushed[name] = [2]string{blobID(content), blobID(box)}
		e.write(name, mode, box)
	}
	for name, f := range gone {
		if plain, ours := unsealed(f); !ours || !t.hides(plain) {
			e.remove(name)
		}
	}
	if e.empty() {
		return nil
	}
	key.Pushed = pushed
	return errors.Join(r.saveKey(key), r.commit(ctx, sealedBranch, parent, core.Count(len(t.Files), "file")+": encrypted", &e))
}

// fetch returns the remote's newest commit, or "" if it has none.
func (r Repo) fetch(ctx context.Context) (string, error) {
	if out, err := r.git(ctx, nil, "ls-remote", "mirror", remoteBranch); err != nil || out == "" {
		return "", err
	}
	_, err := r.git(ctx, nil, "fetch", "--quiet", "--no-tags", "mirror", "+"+remoteBranch+":"+fetched)
	return r.head(ctx, fetched), err
}
