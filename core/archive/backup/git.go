package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // it is how git names a blob
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/checkout"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// Repo is the history of one Claude Code folder. It is a bare git directory of ours, filled
// with fast-import, so no attribute, filter or hook of the user's can alter a byte.
type Repo struct {
	Home   home.Home
	Claude claude.Dir
	Env    core.Env
	// Remote is the address of the opt-in mirror.
	Remote string
}

const localBranch = "refs/heads/main"

// Dir is the git directory.
func (r Repo) Dir() string { return r.Home.Path("backup", home.Tag(string(r.Claude))+".git") }

func (r Repo) stateFile() string {
	if r.Claude == claude.DirOf(r.Env) {
		return claude.StateFile(r.Env)
	}
	return r.Claude.Path(".claude.json")
}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	env := r.Env.Filter(func(name string) bool { return !strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "GIT_SSH") })
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = append(env.Strings(), "GIT_DIR="+r.Dir(), "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1")
	// The address may hold a token, so it is never an argument. Only the network needs the user's own settings.
	if args[0] == "push" || args[0] == "fetch" || args[0] == "ls-remote" {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=remote.mirror.url", "GIT_CONFIG_VALUE_0="+r.Remote,
			"GIT_CONFIG_KEY_1=core.hooksPath", "GIT_CONFIG_VALUE_1=/dev/null")
	} else {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	}
	cmd.Err = cmp.Or(checkout.Installed(ctx), cmd.Err)
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	return cmd
}

func (r Repo) git(ctx context.Context, input io.Reader, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	var said bytes.Buffer
	cmd.Stdin = input
	cmd.Stderr = &said
	out, err := cmd.Output()
	switch {
	case errors.Is(err, checkout.ErrNoGit):
		return "", errors.New("git is not installed, so what you wrote in Claude Code's folder is not backed up. Install it with your package manager")
	case err != nil && otherHash(said.String()):
		return "", errors.New("the mirror must be a SHA-1 repository. Make it with: git init --bare --object-format=sha1")
	case err != nil:
		return "", fmt.Errorf("git %s: %s", args[0], core.Env{{Name: "remote", Value: r.Remote}}.Redact(core.Excerpt(said.String(), 400)))
	}
	return string(out), nil
}

func otherHash(said string) bool {
	return strings.Contains(said, "hash algorithm") || strings.Contains(said, "mismatched algorithms")
}

// open creates the repository if need be, and waits until nobody else is using it.
func (r Repo) open(ctx context.Context) (unlock func(), err error) {
	if err := errors.Join(home.Private(r.Home.State), os.MkdirAll(r.Dir(), 0o700)); err != nil {
		return nil, err
	}
	lock, err := proc.AwaitLock(ctx, filepath.Join(r.Dir(), "waterbear.lock"))
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Close() }
	if !home.Exists(filepath.Join(r.Dir(), "HEAD")) {
		if _, err := r.git(ctx, nil, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", "--object-format=sha1"); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

// head returns a branch's commit, or "".
func (r Repo) head(ctx context.Context, branch string) string {
	out, _ := r.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", branch+"^{commit}")
	return strings.TrimSpace(out)
}

// listing has a commit's files by the paths that git holds. "" has none.
func (r Repo) listing(ctx context.Context, commit string) (map[string]File, error) {
	files := map[string]File{}
	if commit == "" {
		return files, nil
	}
	out, err := r.git(ctx, nil, "ls-tree", "-r", "-z", commit)
	for row := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(row, "\t")
		if f := strings.Fields(about); len(f) == 3 && f[1] == "blob" {
			files[name] = File{Path: unstored(name), Mode: f[0], Blob: f[2], stored: name}
		}
	}
	return files, err
}

// files lists a snapshot's files by path.
func (r Repo) files(ctx context.Context, commit string) (map[string]File, error) {
	listed, err := r.listing(ctx, commit)
	files := make(map[string]File, len(listed))
	for _, f := range listed {
		files[f.Path] = f
	}
	return files, err
}

func blobID(content []byte) string {
	sum := sha1.New() //nolint:gosec // as above
	_, _ = fmt.Fprintf(sum, "blob %d\x00%s", len(content), content)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// contents passes each file's content on, from one git process.
func (r Repo) contents(ctx context.Context, files []File, each func(File, []byte) error) error {
	var wanted strings.Builder
	for _, f := range files {
		wanted.WriteString(f.Blob + "\n")
	}
	out, err := r.git(ctx, strings.NewReader(wanted.String()), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	blobs := bufio.NewReader(strings.NewReader(out))
	for _, f := range files {
		var size int
		if _, err := fmt.Fscanln(blobs, &size); err != nil {
			return fmt.Errorf("the backup of %s is damaged: %w", f.Path, err)
		}
		content := make([]byte, size+len("\n"))
		if _, failed := io.ReadFull(blobs, content); failed != nil {
			return failed
		}
		err = errors.Join(err, each(f, content[:size]))
	}
	return err
}

// edits is one commit in the making. Its paths are as git holds them.
type edits struct{ removals, writes bytes.Buffer }

func quote(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}

func (e *edits) write(name, mode string, content []byte) {
	fmt.Fprintf(&e.writes, "M %s inline %s\ndata %d\n%s\n", mode, quote(name), len(content), content)
}

func (e *edits) remove(name string) { fmt.Fprintf(&e.removals, "D %s\n", quote(name)) }

func (e *edits) empty() bool { return e.writes.Len()+e.removals.Len() == 0 }

func (r Repo) commit(ctx context.Context, branch, parent, message string, e *edits) error {
	header := fmt.Sprintf("commit %s\ncommitter waterbear <waterbear@localhost> %d +0000\ndata %d\n%s\n", branch, time.Now().Unix(), len(message), message)
	if parent != "" {
		header += "from " + parent + "\n"
	}
	// With --done, input that is cut short commits nothing.
	_, err := r.git(ctx, io.MultiReader(strings.NewReader(header), &e.removals, &e.writes, strings.NewReader("done\n")), "fast-import", "--quiet", "--done")
	return err
}
