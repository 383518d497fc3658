package core

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Checkout is the git working tree that a folder is in. Outside one, it is empty.
type Checkout struct {
	// Root is its top, and Repository that of the main checkout, which its worktrees share.
	Root, Repository string
	// Branch is the start of a commit's id where no branch is checked out.
	Branch string
	// Files differ from the last commit, by these numbers of lines.
	Files, Added, Removed int
}

// Uncounted stands for the number of files until git has been asked.
const Uncounted = -1

// FileChange is how one file differs from the last commit.
type FileChange struct {
	Path           string
	New, Binary    bool
	Added, Removed int
	// Patch has its hunks. Cut is set if they were too long to be given whole.
	Patch string
	Cut   bool
}

// Worktree is an agent's own checkout.
type Worktree struct{ Repository, Dir, Branch string }

// Words tell a person of it.
func (w Worktree) Words() string {
	return fmt.Sprintf("Its worktree is %s, on the branch %s.", w.Dir, w.Branch)
}

// WorktreeOf is the worktree that was made for an agent, if it runs in one.
func WorktreeOf(a Agent) (w Worktree, has bool) {
	repository, has := strings.CutSuffix(filepath.Dir(a.Spec.Dir), worktreesSuffix)
	return Worktree{Repository: filepath.Clean(repository), Dir: a.Spec.Dir, Branch: "waterbear/" + filepath.Base(a.Spec.Dir)}, has
}

// PlanWorktree says where the worktree of an install is. from is the checkout of the folder that
// was asked for, and old the agent's record, if it has one.
func PlanWorktree(req Installation, name string, old Agent, from Checkout) (Worktree, error) {
	w := Worktree{Repository: from.Repository, Branch: "waterbear/" + name}
	w.Dir = filepath.Join(from.Repository+worktreesSuffix, name)
	if own, has := WorktreeOf(old); has {
		return own, nil
	}
	takesConversation := req.Session != "" && req.Session != NewSession
	switch {
	case old.ID != "":
		return w, fmt.Errorf("%s has a conversation in %s already, and a worktree is for a new agent", name, old.Spec.Dir)
	case takesConversation || req.Pin || req.Here || req.Persist != 0:
		return w, errors.New("a worktree is for a new conversation, since one that has begun belongs to its folder")
	case from.Root == "":
		return w, errors.New("a worktree needs a folder in a git repository")
	}
	return w, nil
}

// worktreesSuffix names the folder beside a repository that holds its agents' worktrees.
const worktreesSuffix = ".worktrees"

// warnOfSharing notes the other agents that would edit the same files.
func (r *resolver) warnOfSharing() error {
	dir := r.Agent.Spec.Dir
	if dir == r.Old.Spec.Dir || r.Traits.Shell {
		return nil
	}
	root := r.f.Machine.Checkout(dir)
	if root == "" {
		return nil
	}
	for _, other := range r.f.Records.Installed() {
		edits := other.ID != r.Agent.ID && other.Spec.Kind != KindCommand
		if edits && strings.HasPrefix(other.Spec.Dir, root) && r.f.Machine.Checkout(other.Spec.Dir) == root {
			r.Sharing = []string{other.Name + " works in the same checkout, so they can undo each other's edits. A worktree keeps them apart."}
			break
		}
	}
	return nil
}
