package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Source is the top of the source tree.
func Source() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Tool finds a program that `make` has installed from npm. PATH is not searched, so the
// user's own Claude Code is never the one that runs.
func Tool(set, name string) (string, error) {
	path := filepath.Join(Source(), ".tools", set, "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is not installed; run: scripts/need %s", name, set)
	}
	return path, nil
}

// Build compiles one of the project's programs.
func Build(ctx context.Context, out, pkg string, flags ...string) error {
	cmd := exec.CommandContext(ctx, "go", append(append([]string{"build", "-o", out}, flags...), pkg)...)
	cmd.Dir = Source()
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}
