// Package checkout reads the git working tree that an agent is in, and adds worktrees. It removes nothing.
package checkout

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"waterbear/core"
)

// Found is a checkout, as far as it is known without running git.
type Found struct {
	core.Checkout
	// GitDir holds its HEAD and its index.
	GitDir string
}

// Find looks for the checkout that a folder is in.
func Find(folder string) Found {
	for {
		if gitDir := gitDirOf(folder); gitDir != "" {
			return Found{core.Checkout{Root: folder, Repository: repositoryOf(folder, gitDir), Branch: branchOf(gitDir)}, gitDir}
		}
		if folder == filepath.Dir(folder) {
			return Found{}
		}
		folder = filepath.Dir(folder)
	}
}

func firstLine(path string) string {
	text, _ := os.ReadFile(path) // one that cannot be read says nothing
	return strings.TrimSpace(string(text))
}

func gitDirOf(folder string) string {
	dotGit := filepath.Join(folder, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return ""
	}
	if info.IsDir() {
		return dotGit
	}
	return core.Expand(strings.TrimPrefix(firstLine(dotGit), "gitdir: "), "", folder)
}

func repositoryOf(root, gitDir string) string {
	common := core.Expand(firstLine(filepath.Join(gitDir, "commondir")), "", gitDir)
	return cmp.Or(strings.TrimSuffix(common, "/.git"), root)
}

func branchOf(gitDir string) string {
	head := firstLine(filepath.Join(gitDir, "HEAD"))
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
		return strings.TrimPrefix(core.Line(branch), reftableHead)
	}
	return core.Line(head[:min(len(head), 7)])
}

// reftableHead stands in HEAD where the real one is in a table that only git reads.
const reftableHead = ".invalid"
