package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"waterbear/core"
)

// Git runs git in a person's environment.
type Git struct{ Env core.Env }

// command takes no lock that an agent's own git could trip over, and starts no monitor.
func (g Git) command(ctx context.Context, folder string, args ...string) *exec.Cmd {
	options := []string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-C", folder}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = g.Env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE").Strings()
	cmd.Err = cmp.Or(Installed(ctx), cmd.Err)
	return cmd
}

func (g Git) run(ctx context.Context, folder string, args ...string) (string, error) {
	out, err := g.command(ctx, folder, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git: %s", core.Excerpt(string(failed.Stderr), 300))
	}
	return string(out), err
}

// AddWorktree makes a worktree, unless it is there. One that was deleted comes back on its branch.
// The repository's hooks run only for a person.
func (g Git) AddWorktree(ctx context.Context, w core.Worktree, from string, hooks bool) error {
	if found := Find(w.Dir); found.Root == w.Dir && found.Repository == w.Repository {
		return nil
	}
	args := []string{"worktree", "add", "--quiet", "-b", w.Branch, w.Dir, "HEAD"}
	if _, err := g.run(ctx, w.Repository, "rev-parse", "--verify", "refs/heads/"+w.Branch); err == nil {
		args = []string{"worktree", "add", "--quiet", "--force", w.Dir, w.Branch}
	}
	if !hooks {
		args = append([]string{"-c", "core.hooksPath=/dev/null"}, args...)
	}
	if _, err := g.run(ctx, from, "rev-parse", "--verify", "HEAD"); err != nil {
		return fmt.Errorf("a worktree starts from a commit, and none could be found in %s: %w", from, err)
	}
	_, err := g.run(ctx, from, args...)
	return err
}
